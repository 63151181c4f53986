import { execFile } from 'node:child_process';
import { createServer } from 'node:net';
import { systemClock } from '@tocsin/system';
import { AnswerReader } from './answer-reader';
import { isSuccess } from './failures';
import { closeOf, Rig } from './testing/rig';
import { UNTIDY_ANSWERS } from './testing/untidy-answers';

/** No row has this status, so it can be told from anything that a row leaves behind. */
const TEAPOT = 'HTTP/1.1 418 Teapot\r\nContent-Length: 0\r\n\r\n';

let rig;
beforeEach(() => (rig = new Rig(systemClock, { connectionsInAll: 1 })));
afterEach(() => rig.stop());

/** It answers a request for `/next` tidily, and any other with the bytes. */
const serving = (bytes, ends) =>
  rig.listen(
    createServer((socket) =>
      socket.on('data', (request) => {
        if (request.includes('/next')) socket.write(TEAPOT);
        else socket[ends ? 'end' : 'write'](bytes, 'latin1');
      }),
    ),
  );

/** The status that curl reports, even if it then fails over the rest of the answer. */
const statusByCurl = (url) =>
  new Promise((resolve, reject) => {
    const flags = ['-q', '-s', '--noproxy', '*', '-o', '/dev/null', '-w', '%{http_code}', '-d', ''];
    execFile('curl', [...flags, url], (error, stdout) =>
      /^\d{3}$/.test(stdout) ? resolve(Number(stdout)) : reject(error),
    );
  });

describe.each(UNTIDY_ANSWERS)('an answer with $name', ({ bytes, status, socket }) => {
  it("is a success if it is for curl, and is not taken for the next request's", async () => {
    const byCurl = await statusByCurl((await serving(bytes, true)).url);
    const { url, sockets } = await serving(bytes, socket === 'ended');
    // There is one connection, so the second request leaves the moment that the first has ended.
    const [first, next] = await Promise.all([rig.send(url), rig.send(`${url}/next`)]);

    expect(first.result.statusCode).toBe(status);
    expect(first.result.error === null).toBe(isSuccess(status));
    expect(isSuccess(byCurl) ? first.result.error : null).toBeNull();
    expect(next.result.statusCode).toBe(418);
    expect(sockets).toHaveLength(socket === 'kept' ? 1 : 2);
  });

  it('has the same status if it comes a byte at a time', () => {
    const statuses = new Set();
    const reader = new AnswerReader();
    reader.expect({ onStatus: (code) => statuses.add(code), onHeaders() {}, onBody() {} });
    for (const byte of Buffer.from(bytes.slice(0, 1000), 'latin1')) {
      if (reader.read(Buffer.of(byte), 1) !== 'more') break;
    }
    expect([...statuses]).toEqual(status === null ? [] : [status]);
  });
});

it.each([
  ['a whole answer', 'HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n'],
  ['the start of one', 'HTTP/1.1 200 '],
  ['a body', 'hello'],
  ['a line end', '\r\n'],
])('closes an idle socket on which %s comes late', async (_name, late) => {
  const { url, sockets } = await serving('HTTP/1.1 204 No Content\r\n\r\n', false);
  await rig.send(url);
  sockets[0].write(late);
  await closeOf(sockets[0]);
  expect((await rig.send(`${url}/next`)).result.statusCode).toBe(418);
});

it('counts a 2xx whose headers have not ended when the time is up', async () => {
  const { url } = await serving('HTTP/1.1 200 OK\r\nServer: a\r\n', false);
  expect((await rig.send(url, { timeoutMs: 300 })).result).toMatchObject({ error: null });
});

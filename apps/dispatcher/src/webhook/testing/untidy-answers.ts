import { gzipSync } from 'node:zlib';

/** What a receiver writes for each request, with a character for each byte. */
export interface UntidyAnswer {
  readonly name: string;
  readonly bytes: string;
  /** What Tocsin takes it for. Null is no answer. */
  readonly status: number | null;
  /** What becomes of the socket: Tocsin keeps or drops it, or the receiver ends it. */
  readonly socket: 'kept' | 'dropped' | 'ended';
}

const OK = 'HTTP/1.1 200 OK\r\n';
const NO = 'HTTP/1.1 500 No\r\n';
const EMPTY = 'Content-Length: 0\r\n\r\n';
const CHUNKS = 'Transfer-Encoding: chunked\r\n\r\n';
const NO_CONTENT = 'HTTP/1.1 204 No Content\r\n';
const CONTINUE = 'HTTP/1.1 100 Continue\r\n';
const GZIPPED = gzipSync('ok').toString('latin1');

type Row = readonly [name: string, bytes: string, status?: number | null];

const KEPT: readonly Row[] = [
  ['a length', `${OK}Content-Length: 2\r\n\r\nok`],
  ['chunks and a trailer', `${OK}${CHUNKS}2;a=b\r\nok\r\n0\r\nX-Sum: 1\r\n\r\n`],
  ['a 204', `${NO_CONTENT}\r\n`, 204],
  ['a 299', `HTTP/1.1 299 Fine\r\n${EMPTY}`, 299],
  ['a 304', 'HTTP/1.1 304 Not Modified\r\n\r\n', 304],
  ['no reason', `HTTP/1.1 200\r\n${EMPTY}`],
  ['bare line feeds', 'HTTP/1.1 200 OK\nContent-Length: 0\n\n'],
  ['17 KB of headers', `${OK}Set-Cookie: ${'x'.repeat(17_000)}\r\n${EMPTY}`],
  ['byte 1 in a cookie', `${OK}Set-Cookie: a=\x01\r\n${EMPTY}`],
  ['a zero byte in a header', `${OK}Server: a\0b\r\n${EMPTY}`],
  ['UTF-8 in its head', `HTTP/1.1 200 \xe6\x88\x90\r\nServer: \xc4\x8d\xe4\xb8\x8a\r\n${EMPTY}`],
  ['a carriage return in its reason', `HTTP/1.1 200 O\rK\r\n${EMPTY}`],
  ['an empty line first', `\r\n${OK}${EMPTY}`],
  ['an unasked 100', `${CONTINUE}\r\n${OK}${EMPTY}`],
  ['a 102 and a 103', `HTTP/1.1 102 A\r\n\r\nHTTP/1.1 103 B\r\nLink: </>\r\n\r\n${OK}${EMPTY}`],
  ['a 100 before a 500', `${CONTINUE}\r\n${NO}${EMPTY}`, 500],
  ['HTTP/1.0 with keep-alive', `HTTP/1.0 200 OK\r\nConnection: keep-alive\r\n${EMPTY}`],
  [
    'gzip that was not asked for',
    `${OK}Content-Encoding: gzip\r\nContent-Length: ${GZIPPED.length}\r\n\r\n${GZIPPED}`,
  ],
  ['a 200 as the body of a 500', `${NO}Content-Length: ${OK.length + 2}\r\n\r\n${OK}\r\n`, 500],
];

const DROPPED: readonly Row[] = [
  ['a request to close', `${OK}Connection: close\r\n${EMPTY}`],
  ['no idle time', `${OK}Keep-Alive: timeout=0\r\n${EMPTY}`],
  ['HTTP/1.0', `HTTP/1.0 200 OK\r\n${EMPTY}`],
  ['HTTP/1.0 with chunks', `HTTP/1.0 200 OK\r\nConnection: keep-alive\r\n${CHUNKS}0\r\n\r\n`],
  ['HTTP/1.0 100 Continue', `HTTP/1.0 100 Continue\r\n\r\n${OK}${EMPTY}`],
  ['a 100 with a length', `${CONTINUE}Content-Length: 5\r\n\r\n${OK}${EMPTY}`],
  ['a 100 with chunks', `${CONTINUE}${CHUNKS}${OK}${EMPTY}`],
  ['doubled carriage returns', `${CONTINUE}\r\n${OK}${EMPTY}`.replaceAll('\r', '\r\r')],
  ['HTTP/2 as its version', `HTTP/2 200\r\n${EMPTY}`],
  ['HTTP/1.2 as its version', `HTTP/1.2 200 OK\r\n${EMPTY}`],
  ['no version', `HTTP 200 OK\r\n${EMPTY}`],
  ['a version in lower case', `http/1.1 200 OK\r\n${EMPTY}`],
  ['a space before its version', ` ${OK}${EMPTY}`],
  ['two spaces before its code', `HTTP/1.1  200 OK\r\n${EMPTY}`],
  ['a tab before its code', `HTTP/1.1\t200\tOK\r\n${EMPTY}`],
  ['no space after its code', `HTTP/1.1 200OK\r\n${EMPTY}`],
  ['200 KB of headers', `${OK}${`Set-Cookie: ${'x'.repeat(1000)}\r\n`.repeat(200)}${EMPTY}`],
  ['a carriage return in a header', `${OK}Server: a\rb\r\n${EMPTY}`],
  ['a header with no colon', `${OK}Warning from line 7\r\n${EMPTY}`],
  ['a folded header', `${OK}Server: a\r\n b\r\n${EMPTY}`],
  ['a long line of spaces', `${OK}Server: a\r\n${' '.repeat(70_000)}\r\n${EMPTY}`],
  ['a second status among its headers', `${NO}${OK}${EMPTY}`, 500],
  ['a space before a colon', `${OK}Transfer-Encoding : chunked\r\n${EMPTY}`],
  ['more bytes than its length', `${OK}Content-Length: 1\r\n\r\nabc`],
  ['a line end after its body', `${OK}Content-Length: 2\r\n\r\nok\r\n`],
  ['a 500 after it', `${OK}${EMPTY}${NO}${EMPTY}`],
  ['a 200 after its 500', `${NO}${EMPTY}${OK}${EMPTY}`, 500],
  ['the start of a second answer', `${OK}${EMPTY}HTTP/1.1 500 N`],
  ['a 100 after it', `${OK}${EMPTY}${CONTINUE}\r\n`],
  ['one length twice', `${OK}Content-Length: 0\r\n${EMPTY}`],
  ['two lengths', `${OK}Content-Length: 1\r\nContent-Length: 2\r\n\r\nok`],
  ['a list of lengths', `${OK}Content-Length: 2, 2\r\n\r\nok`],
  ['a negative length', `${OK}Content-Length: -19\r\n\r\nabc`],
  ['a length that is no number', `${OK}Content-Length: two\r\n\r\nok`],
  ['an empty length', `${OK}Content-Length:\r\n\r\n`],
  ['a length of 30 digits', `${OK}Content-Length: ${'9'.repeat(30)}\r\n\r\nok`],
  ['a length and chunks', `${OK}Content-Length: 9\r\n${CHUNKS}0\r\n\r\n`],
  ['an unknown transfer coding', `${OK}Transfer-Encoding: identity\r\n${EMPTY}`],
  ['a chunk of negative size', `${OK}${CHUNKS}-6\r\nabc`],
  ['a chunk of no size', `${OK}${CHUNKS}zz\r\n\r\n`],
  ['a chunk that is longer than it says', `${OK}${CHUNKS}1\r\nabc\r\n0\r\n\r\n`],
  ['a second answer among its trailers', `${OK}${CHUNKS}0\r\n${NO}\r\n`],
  ['a 204 with a length', `${NO_CONTENT}Content-Length: 5\r\n\r\n`, 204],
  ['a 204 with chunks', `${NO_CONTENT}${CHUNKS}`, 204],
  ['a 204 with a body', `${NO_CONTENT}\r\nhello`, 204],
  ['a 304 with a 200 as its body', `HTTP/1.1 304 Same\r\n\r\n${OK}${EMPTY}`, 304],
  ['a 101', 'HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: chat\r\n\r\n', 101],
  ['another protocol', 'SSH-2.0-OpenSSH\r\n', null],
  ['text before its status', `Notice: line 7\r\n${OK}${EMPTY}`, null],
];

const ENDED: readonly Row[] = [
  ['no length', `${OK}\r\nabc`],
  ['HTTP/1.0 with no length', 'HTTP/1.0 200 OK\r\n\r\nabc'],
  ['fewer bytes than its length', `${OK}Content-Length: 9\r\n\r\nabc`],
  ['no last chunk', `${OK}${CHUNKS}2\r\nok\r\n`],
  ['no end to its headers', `${OK}Server: a\r\n`],
  ['only a status line', OK],
  ['no end to its status line', 'HTTP/1.1 200 OK'],
  ['bare carriage returns', 'HTTP/1.1 200 OK\rContent-Length: 0\r\r'],
  ['half a code', 'HTTP/1.1 20', null],
  ['only a 100', `${CONTINUE}\r\n`, null],
];

const answersOf = (rows: readonly Row[], socket: UntidyAnswer['socket']): UntidyAnswer[] =>
  rows.map(([name, bytes, status = 200]) => ({ name, bytes, status, socket }));

export const UNTIDY_ANSWERS: readonly UntidyAnswer[] = [
  ...answersOf(KEPT, 'kept'),
  ...answersOf(DROPPED, 'dropped'),
  ...answersOf(ENDED, 'ended'),
];

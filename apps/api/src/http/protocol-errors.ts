import { type IncomingMessage, maxHeaderSize, type ServerResponse, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import { type Problem, PROBLEM_CONTENT_TYPE, problemOf } from '@tocsin/contracts';
import { codeOf } from '@tocsin/system';
import type { FastifyReply } from 'fastify';
import { TOO_SLOW } from './raw-body';
import { sendProblem } from './replies';

/* Faults that Node or the router finds before a request reaches Nest. */

export function answerBadUrl(_error: unknown, _request: unknown, reply: FastifyReply): void {
  const detail = 'The path is not a valid URL path. Check its percent-encoding.';
  sendProblem(reply, problemOf('bad_request', detail));
}

export function answerExpectation(_request: IncomingMessage, response: ServerResponse): void {
  const detail = 'The only expectation that is met is 100-continue. Leave out the Expect header.';
  response.writeHead(417, { 'content-type': PROBLEM_CONTENT_TYPE });
  response.end(JSON.stringify({ ...problemOf('bad_request', detail, 'Expect'), status: 417 }));
}

export function answerClientError(error: Error, socket: Socket): void {
  if (socket.writable) {
    const problem = problemOfClientError(error);
    const body = JSON.stringify(problem);
    const head = [
      `HTTP/1.1 ${problem.status} ${STATUS_CODES[problem.status] ?? ''}`,
      `content-type: ${PROBLEM_CONTENT_TYPE}`,
      `content-length: ${Buffer.byteLength(body)}`,
      'connection: close',
    ];
    socket.write(`${head.join('\r\n')}\r\n\r\n${body}`);
  }
  socket.destroy();
}

function problemOfClientError(error: Error): Problem {
  switch (codeOf(error)) {
    case 'ERR_HTTP_REQUEST_TIMEOUT':
      return TOO_SLOW;
    case 'HPE_HEADER_OVERFLOW':
      return problemOf(
        'headers_too_large',
        `The path and headers are over the limit of ${maxHeaderSize} bytes. Shorten them.`,
      );
    default:
      return problemOf(
        'bad_request',
        'The request is not valid HTTP/1.1. Check its first line, its headers and its length.',
      );
  }
}

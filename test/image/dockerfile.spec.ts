import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expand, parseDockerfile } from './dockerfile';

it('knows every instruction of docker/Dockerfile', () => {
  const steps = parseDockerfile(readFileSync(join(__dirname, '../../docker/Dockerfile'), 'utf8'));
  expect(steps.at(-1)).toMatchObject({ keyword: 'CMD', command: ['serve'] });
});

it.each([
  ['FROM a AS b', { image: 'a', stage: 'b' }],
  ['ARG A', { assignments: [['A', undefined]] }],
  ['ENV A="b c"', { assignments: [['A', 'b c']] }],
  ['COPY --from=b x y ./', { from: 'b', paths: ['x', 'y', './'] }],
  ['RUN a \\\n && b', { command: ['/bin/sh', '-c', 'a  && b'] }],
  ['HEALTHCHECK --interval=5s \\\n CMD ["a", "b c"]', { command: ['a', 'b c'] }],
])('reads %j', (line, step) => {
  expect(parseDockerfile(line)).toMatchObject([step]);
});

it.each([
  ['VOLUME /data', 'the instruction VOLUME'],
  ['COPY --chown=1:1 a b', 'the flag --chown'],
  ['RUN --mount=type=cache,target=/a b', 'the flag --mount'],
  ['COPY *.json ./', 'wildcards'],
  ['RUN <<END\na\nEND', 'here-documents'],
  ['HEALTHCHECK NONE', 'without CMD'],
])('refuses %j', (line, reason) => {
  expect(() => parseDockerfile(line)).toThrow(reason);
});

it('expands plain variables, and refuses other forms', () => {
  expect(expand('$A/${A}/$B', { A: 'a' })).toBe('a/a/');
  expect(() => expand('${A:-b}', {})).toThrow('does not know');
});

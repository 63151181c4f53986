import { explainLoadFailure } from './native-module';

/** The packages wrap what the system's loader said. */
const refused = (message: string) =>
  new Error("Cannot load addon 'file:///a.node'", {
    cause: Object.assign(new Error(message), { code: 'ERR_DLOPEN_FAILED' }),
  });

it.each([
  ['libatomic.so.1: cannot open shared object file: No such file', /so\.1 is missing.*libatomic1/],
  ['libz.so.1: cannot open shared object file: No such file', /libz\.so\.1 is missing.*manager/],
  ["/lib/libc.so.6: version `GLIBC_2.34' not found (required by a)", /GLIBC_2\.34.*Debian 12/],
  ["/lib/libstdc++.so.6: version `GLIBCXX_3.4.30' not found", /GLIBCXX_3\.4\.30.*GCC 12/],
  ['/a.node: invalid ELF header', /invalid ELF header.*npm ci/],
])('explains "%s"', (message, explanation) => {
  expect(explainLoadFailure(refused(message), false)).toMatch(explanation);
});

it('explains a binary that is not there', () => {
  const error = new Error("Cannot find addon '.' imported from 'a'\nCandidates:\n- b");
  expect(explainLoadFailure(error, false)).toMatch(/^it has no binary for .*npm ci/);
  expect(explainLoadFailure(error, true)).toContain('Alpine has musl');
});

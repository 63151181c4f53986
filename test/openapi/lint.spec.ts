import { createConfig, lintFromString } from '@redocly/openapi-core';
import { openApiDocument } from '@tocsin/contracts';

/** No id is `by-key`, the two pages refuse no one, and the project names no licence. */
const KNOWN_WARNINGS = [
  'warn info-license #/info',
  'warn no-ambiguous-paths #/paths/~1v1~1triggers~1{id}~1events',
  'warn no-ambiguous-paths #/paths/~1v1~1triggers~1{id}~1replay',
  'warn operation-4xx-response #/paths/~1openapi.json/get/responses',
  'warn operation-4xx-response #/paths/~1docs/get/responses',
];

it("passes Redocly's recommended rules", async () => {
  const config = await createConfig({ extends: ['recommended'] });
  const problems = await lintFromString({ source: JSON.stringify(openApiDocument()), config });
  const found = problems.map(
    (each) => `${each.severity} ${each.ruleId} ${each.location[0].pointer}`,
  );
  expect(found).toEqual(KNOWN_WARNINGS);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { isSecret } from '../../libs/config/src/setting';
import { SETTINGS } from '../../libs/config/src/settings';

const read = (path) => readFileSync(join(__dirname, '../..', path), 'utf8');
const CHART = 'deploy/helm/tocsin';

describe('what the chart repeats', () => {
  it(`has the alert rules: cp docker/prometheus/alerts.yaml ${CHART}/files/`, () => {
    expect(read(`${CHART}/files/alerts.yaml`)).toBe(read('docker/prometheus/alerts.yaml'));
  });

  it("has the package's version", () => {
    const { version } = JSON.parse(read('package.json'));
    expect(parse(read(`${CHART}/Chart.yaml`))).toMatchObject({ version, appVersion: version });
  });

  it('has every secret among the variables that values.schema.json refuses as plain settings', () => {
    const { variable, secretVariable } = JSON.parse(
      read(`${CHART}/values.schema.json`),
    ).definitions;
    const refused = [...variable.not.enum, ...secretVariable.enum];
    const secrets = Object.values(SETTINGS).filter(isSecret);
    expect(secrets.map((each) => each.variable).filter((name) => !refused.includes(name))).toEqual(
      [],
    );
  });
});

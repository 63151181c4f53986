import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { EVERY_OPTION, lint, render } from './helm';
import { type Labels, ofKind, selects, valueOf, variablesOf, workloadsOf } from './objects';

const ALERTS = join(__dirname, '../../docker/prometheus/alerts.yaml');

interface Selecting {
  readonly selector: { readonly matchLabels: Labels };
}

/** What takes only Helm. */
export const RENDERING_CHECKS: Readonly<Record<string, () => Promise<void>>> = {
  async 'helm lint passes'() {
    await lint();
    await lint(EVERY_OPTION);
  },

  async 'bad values are refused'() {
    const cases: [object, RegExp][] = [
      [{ replica: 3 }, /replica/],
      [{ 'settings.TOCSIN_KAFKA_SASL_PASSWORD': 'plain' }, /TOCSIN_KAFKA_SASL_PASSWORD/],
      [{ 'settings.TOCSIN_ROLES': 'api' }, /TOCSIN_ROLES/],
      [{ 'secrets.TOCSIN_ADMIN_KEY': 'plain' }, /TOCSIN_ADMIN_KEY/],
      [{ 'kafka.brokers': ['fd00::1:9092'] }, /brokers/],
      [{ 'settings.BOTH': 'a', 'secrets.BOTH': { name: 'a', key: 'b' } }, /found it in both/],
    ];
    // The error's own message quotes the command, and so would match whatever went wrong.
    for (const [values, stderr] of cases) await assert.rejects(render(values), { stderr });
  },

  async 'every role runs once, and the selectors find the right pods'() {
    for (const objects of [await render(), await render(EVERY_OPTION)]) {
      const workloads = workloadsOf(objects);
      const rolesBehind = (selector: Labels): string[] =>
        workloads
          .filter(({ spec }) => selects(selector, spec.template.metadata.labels))
          .map((workload) => valueOf(workload, 'TOCSIN_ROLES') ?? '')
          .sort();
      const services = ofKind<{ selector: Labels }>(objects, 'Service');
      const behind = (name = ''): string[] =>
        services.flatMap(({ metadata, spec }) =>
          metadata.name === name ? rolesBehind(spec.selector) : [],
        );
      const all = rolesBehind({});

      assert.equal(all.join().split(',').sort().join(), 'api,audit,dispatcher,processor');
      assert.deepEqual(
        behind('tocsin'),
        all.filter((roles) => roles.includes('api')),
      );
      for (const { spec } of workloadsOf(ofKind(objects, 'StatefulSet'))) {
        assert.deepEqual(behind(spec.serviceName), all);
      }
      const budgets = ofKind<Selecting>(objects, 'PodDisruptionBudget');
      assert.deepEqual(
        budgets.flatMap(({ spec }) => rolesBehind(spec.selector.matchLabels)),
        all,
      );
      for (const { spec } of ofKind<Selecting>(objects, 'ServiceMonitor')) {
        const scraped = services.filter(({ metadata }) =>
          selects(spec.selector.matchLabels, metadata.labels),
        );
        assert.deepEqual(
          scraped.flatMap(({ metadata }) => behind(metadata.name)),
          all,
        );
      }
    }
  },

  async 'every pod has a read-only root, a /tmp, and the probe that paces a rollout'() {
    for (const { spec } of workloadsOf(await render(EVERY_OPTION))) {
      const [{ securityContext, volumeMounts, readinessProbe }] = spec.template.spec.containers;
      assert.equal(securityContext.readOnlyRootFilesystem, true);
      assert(volumeMounts.some(({ mountPath }) => mountPath === '/tmp'));
      assert.equal(readinessProbe.httpGet.path, '/rolloutz');
    }
  },

  async 'the variables of regions are there only for a named region'() {
    const regional = async (name: string) =>
      workloadsOf(await render(EVERY_OPTION, { 'region.name': name })).map((workload) =>
        variablesOf(workload).filter((variable) => /^TOCSIN_(REGION|PEERS)/.test(variable.name)),
      );
    assert.deepEqual((await regional('')).flat(), []);
    const secretKeyRef = { name: 'tocsin', key: 'region-secret' };
    const expected = [
      { name: 'TOCSIN_REGION', value: 'east' },
      { name: 'TOCSIN_PEERS', value: 'north=http://[fd00::2]:8080,west=https://west.example' },
      { name: 'TOCSIN_REGION_TIMEOUT', value: '30s' },
      { name: 'TOCSIN_REGION_SECRET', valueFrom: { secretKeyRef } },
    ];
    assert.deepEqual(await regional('east'), Array(4).fill(expected));
  },

  async 'the alert rules come through unchanged'() {
    const [rules] = ofKind(await render(EVERY_OPTION), 'PrometheusRule');
    assert.deepEqual(rules?.spec, parse(readFileSync(ALERTS, 'utf8')));
  },
};

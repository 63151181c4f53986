import type { KubernetesObject } from './objects';

const text = { type: 'string' };
const texts = { type: 'object', additionalProperties: text };
const object = (properties: object, ...required: string[]) => ({
  type: 'object',
  properties,
  required,
});
const listOf = (items: object) => ({ type: 'array', items });

function definitionOf(kind: string, spec: object): KubernetesObject {
  const [group, plural] = ['monitoring.coreos.com', `${kind.toLowerCase()}s`];
  const schema = { openAPIV3Schema: object({ spec }, 'spec') };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}

const endpoint = object({ port: text, path: text, interval: text });
const rule = object(
  { alert: text, expr: text, for: text, labels: texts, annotations: texts },
  'expr',
);

/** Stand-ins for the Prometheus Operator's definitions, with only the fields that the chart uses. */
export const MONITORING_DEFINITIONS = [
  definitionOf(
    'ServiceMonitor',
    object({ selector: object({ matchLabels: texts }), endpoints: listOf(endpoint) }, 'selector'),
  ),
  definitionOf(
    'PrometheusRule',
    object({ groups: listOf(object({ name: text, rules: listOf(rule) }, 'name')) }, 'groups'),
  ),
];

import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { parseAllDocuments } from 'yaml';
import type { KubernetesObject } from './objects';
import { HELM } from './programs';

const CHART = join(__dirname, '../../deploy/helm/tocsin');
export const NAMESPACE = 'timers';

/** A file of values, or the values themselves. Later ones win. */
export type Values = string | object;
export const EVERY_OPTION: Values = join(__dirname, 'every-option.yaml');

/** Helm gets none of the user's variables, so it can reach no cluster but the test's own. */
async function helm(words: string[], values: Values[], kubeconfig?: string): Promise<string> {
  const flags = values.flatMap((each) =>
    typeof each === 'string'
      ? ['--values', each]
      : Object.entries(each).map(([name, value]) => `--set-json=${name}=${JSON.stringify(value)}`),
  );
  const env = {
    HELM_NAMESPACE: NAMESPACE,
    KUBECONFIG: kubeconfig ?? '/dev/null',
    // Without a home, it would keep its cache in the working directory.
    HOME: kubeconfig && dirname(kubeconfig),
  };
  return (await promisify(execFile)(HELM, [...words, CHART, ...flags], { env })).stdout;
}

export const lint = (...values: Values[]): Promise<string> => helm(['lint', '--strict'], values);

export async function render(...values: Values[]): Promise<KubernetesObject[]> {
  const text = await helm(['template', 'tocsin'], values);
  return parseAllDocuments(text).map((document) => {
    if (document.errors[0]) throw document.errors[0];
    return document.toJS() as KubernetesObject;
  });
}

export const installOrUpgrade = (kubeconfig: string, ...values: Values[]): Promise<string> =>
  helm(['upgrade', '--install', 'tocsin'], values, kubeconfig);

import assert from 'node:assert/strict';
import { eventually } from '../cluster/eventually';
import type { ApiServer } from './api-server';
import { EVERY_OPTION, installOrUpgrade, NAMESPACE, render, type Values } from './helm';
import { MONITORING_DEFINITIONS } from './monitoring-definitions';
import { type KubernetesObject, type Workload, workloadsOf } from './objects';

const DRY_RUN = { dryRun: true };

/** As a controller would make it. Only a pod is held to the namespace's security standard. */
function podOf({ metadata: { name }, spec }: Workload): KubernetesObject {
  const claims = (spec.volumeClaimTemplates ?? []).map(({ metadata }) => ({
    name: metadata.name,
    persistentVolumeClaim: { claimName: `${metadata.name}-${name}-0` },
  }));
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { ...spec.template.metadata, name: `${name}-0` },
    spec: { ...spec.template.spec, volumes: [...spec.template.spec.volumes, ...claims] },
  };
}

export async function checkAdmission(server: ApiServer): Promise<void> {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await server.create({
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: NAMESPACE, labels },
  });
  for (const definition of MONITORING_DEFINITIONS) await server.create(definition);

  for (const object of [...(await render()), ...(await render(EVERY_OPTION))]) {
    // The server takes a moment to serve a new definition.
    if (object.apiVersion.startsWith('monitoring')) {
      await eventually(() => server.create(object, DRY_RUN));
    } else {
      await server.create(object, DRY_RUN);
    }
  }

  const install = async (...values: Values[]): Promise<void> => {
    await installOrUpgrade(server.kubeconfig, ...values);
    for (const workload of workloadsOf(await render(...values))) {
      await server.create(podOf(workload), DRY_RUN);
    }
  };
  await install();
  // A StatefulSet's claims cannot change.
  await install(EVERY_OPTION, { 'persistence.storageClass': '' });

  // The server has to be able to refuse, or its consent would mean nothing.
  await assert.rejects(
    install({ 'securityContext.allowPrivilegeEscalation': true }),
    /violates PodSecurity/,
  );
  const [misspelt] = workloadsOf(await render({ 'resources.limitz': {} }));
  assert(misspelt);
  await assert.rejects(server.create(misspelt, DRY_RUN), /unknown field/);
}

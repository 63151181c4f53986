/** The parts of Kubernetes' objects that the checks read. */

export type Labels = Readonly<Record<string, string>>;

export interface KubernetesObject<Spec = unknown> {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly labels?: Labels };
  readonly spec?: Spec;
}

export interface Variable {
  readonly name: string;
  readonly value?: string;
  readonly valueFrom?: {
    readonly fieldRef?: { readonly fieldPath: string };
    readonly secretKeyRef?: { readonly name: string; readonly key: string };
  };
}

export interface Probe {
  readonly httpGet: { readonly path: string; readonly port: string };
  readonly timeoutSeconds: number;
}

export interface Container {
  readonly args: readonly string[];
  readonly env: readonly Variable[];
  readonly ports: readonly { readonly name: string; readonly containerPort: number }[];
  readonly startupProbe: Probe;
  readonly livenessProbe: Probe;
  readonly readinessProbe: Probe;
  readonly securityContext: { readonly readOnlyRootFilesystem?: boolean };
  readonly volumeMounts: readonly { readonly name: string; readonly mountPath: string }[];
}

export interface WorkloadSpec {
  readonly replicas: number;
  readonly serviceName?: string;
  readonly volumeClaimTemplates?: readonly { readonly metadata: { readonly name: string } }[];
  readonly template: {
    readonly metadata: { readonly labels: Labels };
    readonly spec: {
      readonly containers: readonly [Container];
      readonly volumes: readonly object[];
    };
  };
}

export type Workload = Required<KubernetesObject<WorkloadSpec>>;

export const ofKind = <Spec>(objects: readonly KubernetesObject[], ...kinds: string[]) =>
  objects.filter(({ kind }) => kinds.includes(kind)) as Required<KubernetesObject<Spec>>[];

export const workloadsOf = (objects: readonly KubernetesObject[]): Workload[] =>
  ofKind<WorkloadSpec>(objects, 'StatefulSet', 'Deployment');

export const selects = (selector: Labels, labels: Labels = {}): boolean =>
  Object.entries(selector).every(([name, value]) => labels[name] === value);

export const variablesOf = ({ spec }: Workload): readonly Variable[] =>
  spec.template.spec.containers[0].env;

export const valueOf = (workload: Workload, variable: string): string | undefined =>
  variablesOf(workload).find(({ name }) => name === variable)?.value;

import { MAX_ATTEMPTS } from '@tocsin/contracts';
import { namesItsZone } from '@tocsin/cron';
import { isMap, isSeq, LineCounter, parseAllDocuments } from 'yaml';
import { z } from 'zod';
import type { Found } from './found';

const DEFAULT_BACKOFF_LIMIT = 6;
const OVERLAPS = { Allow: 'allow', Forbid: 'skip', Replace: 'skip' } as const;

const container = z.object({
  name: z.string().nullish(),
  image: z.string().nullish(),
  command: z.array(z.string()).nullish(),
  args: z.array(z.string()).nullish(),
});

const cronJobSchema = z.object({
  metadata: z.object({ name: z.string(), namespace: z.string().nullish() }),
  spec: z.object({
    schedule: z.string(),
    timeZone: z.string().nullish(),
    suspend: z.boolean().nullish(),
    concurrencyPolicy: z.enum(['Allow', 'Forbid', 'Replace']).nullish(),
    startingDeadlineSeconds: z.number().nullish(),
    jobTemplate: z.object({
      spec: z.looseObject({
        backoffLimit: z.int().min(0).nullish(),
        template: z.object({ spec: z.looseObject({ containers: z.array(container) }) }),
      }),
    }),
  }),
});

/** No line of a crontab starts in this way. */
export const isManifest = (text: string): boolean =>
  /^[ \t{-]*"?(?:apiVersion|kind)"? *:/m.test(text);

/** Reads Kubernetes manifests: any number of documents or lists, as YAML or JSON. */
export function readCronJobs(text: string, timezone: string | undefined): Found {
  const found: Found = { jobs: [], remarks: [] };
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  // Kubernetes reads YAML 1.1, where `yes` is true. The pretty form of an error quotes its line.
  for (const document of parseAllDocuments(text, {
    lineCounter,
    version: '1.1',
    prettyErrors: false,
  })) {
    const [fault] = document.errors;
    if (fault) {
      found.remarks.push({ line: lineAt(fault.pos[0]), text: `${fault.message}.`, isJob: true });
      continue;
    }
    const items = isMap(document.contents) && document.contents.get('items');
    for (const node of isSeq(items) ? items.items : [document.contents]) {
      if (isMap(node))
        add(found, lineAt(node.range[0]), node.toJS(document) as { kind?: unknown }, timezone);
    }
  }
  return found;
}

function add(
  { jobs, remarks }: Found,
  line: number,
  manifest: { kind?: unknown },
  hostZone: string | undefined,
): void {
  const remark = (text: string): void => void remarks.push({ line, text });
  if ((manifest.kind ?? 'CronJob') !== 'CronJob') {
    remark(`This ${String(manifest.kind)} is no CronJob.`);
    return;
  }
  const { data, error } = cronJobSchema.safeParse(manifest);
  if (!data) {
    const text = error.issues
      .map(({ path, message }) => `${path.join('.')}: ${message}.`)
      .join(' ');
    return void remarks.push({ line, text, isJob: true });
  }

  const { metadata, spec } = data;
  const { backoffLimit, template, ...ofJob } = spec.jobTemplate.spec;
  const policy = spec.concurrencyPolicy ?? 'Allow';
  if (policy === 'Replace')
    remark(
      'concurrencyPolicy Replace has become overlap: skip. The old run goes on, and the new one is dropped.',
    );
  const deadline =
    typeof spec.startingDeadlineSeconds === 'number' ? ['startingDeadlineSeconds'] : [];
  const lost = [
    ...deadline,
    ...Object.keys(ofJob),
    "the pod's settings other than each container's name, image, command and args",
  ];
  remark(`Not carried over: ${lost.join(', ')}.`);
  const fields = {
    cron: spec.schedule,
    dialect: 'kubernetes',
    timezone: spec.timeZone ?? (namesItsZone(spec.schedule) ? undefined : hostZone),
    paused: spec.suspend ?? undefined,
    overlap: OVERLAPS[policy],
    retry: { maxAttempts: Math.min(1 + (backoffLimit ?? DEFAULT_BACKOFF_LIMIT), MAX_ATTEMPTS) },
    payload: { containers: template.spec.containers },
  };
  jobs.push({ line, name: [metadata.namespace ?? [], metadata.name].flat().join('/'), fields });
}

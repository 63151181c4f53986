import { createHmac } from 'node:crypto';
import type { CallerAdmin } from '@tocsin/control';
import {
  type DutySettings,
  mapSecrets,
  type Schedule,
  type SyncReport,
  type SyncRequest,
} from '@tocsin/domain';
import { NEWEST_FORMAT, rowCodec } from '@tocsin/formats';
import type { SyncQuestion } from '../owner-questions';
import type { RegionCalls } from './region-calls';

/** What a partition's owner needs to share its global schedules with other regions. */
export interface RegionLink extends DutySettings {
  isStandingDown(): boolean;
  hashOf(text: string): Buffer;
  /** Undefined if that region gives no report. It never rejects. */
  sync(peer: string, partition: number, request: SyncRequest): Promise<SyncReport | undefined>;
}

export interface RegionSyncQuestion extends SyncQuestion {
  /** Of the asking cluster. */
  readonly partitions: number;
}

/** Its schedules are Avro in base 64, with their secrets in the clear, since each region has a cluster secret of its own. */
export type SentReport = Omit<SyncReport, 'found'> & { readonly found: readonly string[] };

export function regionLinkOver(
  calls: RegionCalls,
  control: CallerAdmin,
  partitions: number,
): RegionLink {
  const { name, peers, secret, timeoutMs } = calls.settings;
  return {
    name,
    peers: [...peers.keys()],
    timeoutMs,
    isStandingDown: () => control.isStandingDown,
    hashOf: (text) => createHmac('sha256', secret).update(`run ${text}`).digest(),
    async sync(peer, partition, request) {
      const question: RegionSyncQuestion = {
        type: 'SyncQuestion',
        partition,
        partitions,
        ...request,
      };
      const sent = await calls.ask<SentReport>(peer, question);
      if (!sent || 'unable' in sent) return undefined;
      const schedules = sent.found.map(
        (text) => rowCodec.decode(Buffer.from(text, 'base64')) as Schedule,
      );
      return {
        ...sent,
        found: schedules.map((each) =>
          withSecrets(each, (value) => control.sealHeader(each.caller, value)),
        ),
      };
    },
  };
}

/** A schedule whose secrets this process cannot open is left out, and follows from a process that can. */
export function toSend(report: SyncReport, control: CallerAdmin): SentReport {
  const found = report.found.flatMap((schedule) => {
    const opened: (string | undefined)[] = [];
    const clear = withSecrets(schedule, (sealed) => {
      opened.push(control.openHeader(schedule.caller, sealed));
      return opened.at(-1) ?? '';
    });
    return opened.includes(undefined)
      ? []
      : rowCodec.encode(clear, NEWEST_FORMAT).toString('base64');
  });
  return { ...report, found };
}

function withSecrets(schedule: Schedule, change: (value: string) => string): Schedule {
  const { definition } = schedule;
  const { template } = definition;
  const delivery = { ...template.delivery, target: mapSecrets(template.delivery.target, change) };
  return { ...schedule, definition: { ...definition, template: { ...template, delivery } } };
}

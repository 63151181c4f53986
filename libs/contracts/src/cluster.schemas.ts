import { z } from 'zod';
import { flagSchema } from './field.schemas';
import { parseSettings } from './settings-reader';

const lag = z.number().nullable();

const partitionSchema = z.object({
  partition: z.int(),
  owner: z.string().nullable().describe('The URL of the process that decides for it.'),
  epoch: z.int().nullable(),
  inFlight: lag.describe('Attempts that have been issued and have not ended.'),
  inboxLag: lag.describe('Inbox records that the owner has yet to decide.'),
  dispatcherLag: lag.describe('Journal records that the dispatchers have yet to take.'),
  auditor: z.string().nullable().describe('The URL of the process that keeps its history.'),
  auditLag: lag.describe('Journal records that are not in history yet.'),
  auditLagMs: lag.describe('How far history is behind.'),
});

const format = z.int().describe('The stored format that the cluster writes.');

const processSchema = z.object({
  address: z
    .string()
    .nullable()
    .describe('Its advertised URL. Release 0.1.0 does not always tell it.'),
  host: z.string().nullable().describe('The IP address that Kafka sees it connect from.'),
  zone: z.string().nullable().describe('Its `--zone`, if it was given one.'),
  roles: z.array(z.string()),
  version: z.string().describe('Its release.'),
  newestFormat: z.int().describe('The newest stored format that it can read.'),
});

const regionSchema = z.object({
  name: z.string(),
  status: z
    .enum(['here', 'up', 'away'])
    .describe('`away` if it has been silent past the time-out, for any partition.'),
  isStandingDown: z.boolean().describe('It has handed its global schedules over.'),
  silentMs: z.number().describe('The longest that a partition here has not heard from it.'),
});

const globalGroupSchema = z.object({
  regions: z.array(z.string()),
  active: z
    .string()
    .nullable()
    .describe('The region that runs them. Null while they change hands.'),
  schedules: z.int(),
});

export const dutySchema = z
  .strictObject({
    isStandingDown: flagSchema.describe(
      'With true, this region runs a global schedule only if no other of its regions is up.',
    ),
  })
  .describe('Whether this region leaves its global schedules to the others.');

export const parseDuty = (body: Buffer | undefined): RegionDuty => parseSettings(dutySchema, body);

export const clusterSchema = z
  .object({
    format,
    processes: z
      .array(processSchema)
      .nullable()
      .describe('Null while Kafka is away, or processes are joining or leaving.'),
    partitions: z.array(partitionSchema).describe('A field is null if no process answers for it.'),
    regions: z.array(regionSchema).optional().describe('Left out unless the cluster is a region.'),
    globalSchedules: z
      .array(globalGroupSchema)
      .optional()
      .describe('Counted by their regions, and by which of those is active.'),
  })
  .describe("The stored format, each process's version, and each partition's owner and lag.");

export const upgradedSchema = z
  .object({ format })
  .describe('A cluster that writes the newest format.');

export type Cluster = z.infer<typeof clusterSchema>;
export type ProcessView = z.infer<typeof processSchema>;
export type PartitionLagView = z.infer<typeof partitionSchema>;
export type Upgraded = z.infer<typeof upgradedSchema>;
export type RegionView = z.infer<typeof regionSchema>;
export type GlobalGroupView = z.infer<typeof globalGroupSchema>;
export type RegionDuty = z.infer<typeof dutySchema>;

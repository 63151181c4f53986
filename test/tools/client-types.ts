/*
 * The client declares its own types, so that it needs none of the server's packages. This file
 * stops compiling when they no longer agree with the schemas that the server answers by.
 */
import type * as Client from '@tocsin/client';
import type * as Server from '@tocsin/contracts';
import type { z } from 'zod';

type SameNames<A, B> = [keyof A, keyof B] extends [keyof B, keyof A] ? true : false;
type Answers<Sent, Read> = Sent extends Read ? SameNames<Sent, Read> : false;
type AllTrue<Checks extends true[]> = Checks;
type NamesIn<Union> = Record<Union extends unknown ? keyof Union : never, unknown>;

export type Agreement = AllTrue<
  [
    Answers<Server.TriggerView, Client.Trigger>,
    Answers<Server.RejectedView, Client.RejectedTrigger>,
    Answers<Server.Updated, Client.Updated>,
    Answers<Server.TriggerEventView, Client.TriggerEvent>,
    Answers<Server.ScheduleView, Client.Schedule>,
    Answers<Server.DeadLetterGroupView, Client.DeadLetterGroup>,
    Answers<Server.Stats, Client.Stats>,
    Answers<Server.DestinationView, Client.Destination>,
    Answers<Server.QueueView, Client.Queue>,
    Answers<Server.CallerView, Client.Caller>,
    Answers<Server.PartitionLagView, Client.Partition>,
    Answers<Server.Problem, Client.Problem>,
    SameNames<
      Omit<z.input<typeof Server.batchItemSchema>, 'traceparent'>,
      NamesIn<Client.NewTrigger>
    >,
    SameNames<z.input<typeof Server.patchRequestSchema>, NamesIn<Client.TriggerChange>>,
    SameNames<Omit<Server.ScheduleFields, 'name'>, NamesIn<Client.NewSchedule>>,
  ]
>;

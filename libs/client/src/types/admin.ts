import type { Given, Schemas, With } from './schemas';

export type Queue = Schemas['Queue'];

/** Null removes a limit. */
export type QueueSettings = With<Omit<Schemas['QueueRequest'], 'name'>, { paused?: boolean }>;

export type Caller = Schemas['Caller'];
export type Breaker = Caller['breaker'];

/** What is left out gets its default. A `Caller` that was read can be sent back. */
export type CallerSettings = With<
  Given<Schemas['CallerRequest']>,
  Pick<Schemas['CallerRequest'], 'registersPerSecond'>
>;

export type ApiKey = Schemas['KeyList']['items'][number];

export type Cluster = Schemas['Cluster'];
export type ClusterProcess = NonNullable<Cluster['processes']>[number];

/** A field is null if no process answers for it. */
export type Partition = Cluster['partitions'][number];

export type Credential = Schemas['Credential'];
export type CredentialSettings = Omit<Given<Schemas['CredentialRequest']>, 'name'>;

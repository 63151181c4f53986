import type { CallerSettings, CredentialInfo, TargetPatch } from '@tocsin/domain';
import type { Payload } from '../payload';
import type { Problem } from '../problem';
import type { PatchFields } from '../request.schemas';
import type { RunView } from '../response.schemas';

/** What decides where a caller may send. */
export interface Permissions {
  readonly settings: CallerSettings;
  readonly isOurTopic: (topic: string) => boolean;
  readonly credential: (name: string) => Pick<CredentialInfo, 'urls'> | undefined;
}

export const ASK_THE_ADMIN = "or ask the admin about this caller's settings.";

export const ONE_TARGET = 'A trigger has one target, so give only one of them.';

export interface ChosenPartition {
  readonly topic: string;
  readonly partition: number;
}

/** How one kind of target appears in requests and in answers. */
export interface TargetContract<Kind> {
  /** The field that chooses this kind. */
  readonly field: keyof PatchFields;
  /** Each of its fields, with what to do when it is given beside another kind of target. */
  readonly adviceOnConflict: Partial<Record<keyof PatchFields, string>>;
  /** The path of its secret values in a request. */
  readonly secretsPath: readonly string[];
  /** As much of a target as valid fields state, with no defaults. Undefined if they state none. */
  parse(fields: PatchFields, payload: Payload): TargetPatch | undefined;
  /** Why the caller may not use it, if it may not. */
  guard(target: Kind, permissions: Permissions): Problem | undefined;
  /** The partition that must exist for it, if it names one. */
  chosenPartition(target: Kind): ChosenPartition | undefined;
  /** Its fields in a read, with secrets masked. */
  view(target: Kind): Partial<RunView>;
}

import type { Command } from './commands';
import type { Circumstances, Decision } from './decision';
import type { State } from './state';
import { cancel } from './rules/cancel';
import { fire } from './rules/fire';
import { forget } from './rules/forget';
import { abandon, expire } from './rules/give-up';
import { importRow } from './rules/import-row';
import { recordAttempt } from './rules/record-attempt';
import { register } from './rules/register';
import { expireLease, handBack } from './rules/release-lease';

/** What a command leads to. It changes nothing, so it can be asked twice. */
export function decide(state: State, command: Command, when: Circumstances): Decision {
  switch (command.type) {
    case 'RegisterTrigger':
      return register(state, command, when);
    case 'CancelTrigger':
      return cancel(state, command);
    case 'FireTrigger':
      return fire(state, command.key, when);
    case 'RecordAttempt':
      return recordAttempt(state, command, when);
    case 'HandBack':
      return handBack(state, command, when);
    case 'ExpireLease':
      return expireLease(state, command.key, when);
    case 'ExpireTrigger':
      return expire(state, command.key, when);
    case 'AbandonTrigger':
      return abandon(state, command.key, when);
    case 'ForgetRow':
      return forget(state, command.key, when);
    case 'ImportRow':
      return importRow(state, command, when);
  }
}

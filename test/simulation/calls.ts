import type { Gateway } from '@tocsin/cluster';
import {
  byKey,
  type CallerInput,
  type RegisterTrigger,
  type Schedule,
  type ScheduleName,
  type TriggerRef,
} from '@tocsin/domain';
import { describeItem } from './describe';
import type { Call, Read, WriteOutcome } from './history';
import type { Cluster } from './world/cluster';

const ONLY_BY_CALL = ['PauseSchedule', 'ResumeSchedule', 'RunSchedule', 'BackfillSchedule'];

/** Sends a request through an API instance or, where the seed has one, the intake topic. */
export function write(cluster: Cluster, input: CallerInput): void {
  const { processes, source, world } = cluster;
  if (!ONLY_BY_CALL.includes(input.type) && world.dice.chance(world.scenario.intakeShare)) {
    source.produce(input);
    return;
  }

  call(cluster, world.history.writes, input, async (gateway) => {
    const outcome = await submit(gateway, input);
    const hasProcessor = processes.some(({ processor }) => processor);
    if (outcome.type === 'Registered' && !hasProcessor) world.count('register with no processor');
    return outcome;
  });
}

/** As the API does for a register: it waits for its turn first. A refusal is tried again at once. */
export function writeInTurn(cluster: Cluster, input: RegisterTrigger, then?: () => void): void {
  const { world } = cluster;
  const api = pickApi(cluster);
  void api?.gateway.admit(input.registration.caller, 0).then((isAdmitted) => {
    if (!isAdmitted) {
      writeInTurn(cluster, input, then);
      return;
    }
    if (world.clock.now() > input.registration.acceptedAt) world.count('register waited its turn');
    call(
      cluster,
      world.history.writes,
      input,
      (gateway) => submit(gateway, input).finally(then),
      api,
    );
  });
}

export function read(cluster: Cluster, caller: string, ref: TriggerRef): void {
  const input = { type: 'LookUp', caller, ref } as const;
  call(cluster, cluster.world.history.reads, input, (gateway) => gateway.lookUp(caller, ref));
}

/** It is how a caller learns of a run. The call goes into no history. */
export function readSchedule(
  cluster: Cluster,
  { caller, name }: ScheduleName,
  then: (schedule: Schedule) => void,
): void {
  const input = { type: 'LookUp', caller, ref: byKey(name) } as const;
  call(cluster, [], input, async (gateway) => {
    const found = await gateway.lookUpSchedule(caller, name);
    if (found.type === 'Schedule') then(found);
    return found;
  });
}

async function submit(gateway: Gateway, input: CallerInput): Promise<WriteOutcome> {
  if (input.type === 'CancelTag') return gateway.cancelTag(input.caller, input.tag);
  if (input.type === 'DeleteSchedule') return gateway.deleteSchedule(input.caller, input.name);
  if (input.type === 'BackfillSchedule')
    return gateway.backfill(input.caller, input.name, input.range, null);
  const [outcome] = await ('name' in input
    ? gateway.submitSchedules([input])
    : gateway.submit([input]));
  if (!outcome) throw new Error('Expected an outcome for the input, found none');
  return outcome;
}

export function readyApis({ processes }: Cluster) {
  return processes.flatMap(({ clock, formats, gateway, link, state }) =>
    gateway && clock.isRunning && state === 'started' ? { formats, gateway, link } : [],
  );
}

export function pickApi(cluster: Cluster) {
  const ready = readyApis(cluster);
  return ready.length === 0 ? undefined : cluster.world.dice.pick(ready);
}

/** Puts a request to any API instance that is up, and writes down what came of it. */
function call<Input extends CallerInput | Read['input'], Result extends { type: string }>(
  cluster: Cluster,
  calls: Call<Input, Result>[],
  input: Input,
  perform: (gateway: Gateway) => Promise<Result>,
  api = pickApi(cluster),
): void {
  if (!api) return;
  const { world } = cluster;
  const { formats, gateway, link } = api;
  if (input.type !== 'LookUp') formats.catchUpFor(input);
  const { hindrances } = link;
  const made: Call<Input, Result> = { input, sentAt: world.clock.now(), process: link.clock };
  calls.push(made);
  perform(gateway).then(
    (result) => {
      made.answer = { result, at: world.clock.now(), wasHindered: link.hindrances > hindrances };
      world.trace(link.name, () => `answers ${describeItem(input)}: ${result.type}`);
    },
    (error: unknown) => world.fail(link.name, error),
  );
}

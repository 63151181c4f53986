import type { Gateway, Outcome, TagOutcome } from '@tocsin/cluster';
import type { CallerInput, TriggerRef } from '@tocsin/domain';
import { describeItem } from './describe';
import type { Call, Read } from './history';
import type { Cluster } from './world/cluster';

/** Sends a request through an API instance or, where the seed has one, the intake topic. */
export function write(cluster: Cluster, input: CallerInput): void {
  const { processes, source, world } = cluster;
  if (world.dice.chance(world.scenario.intakeShare)) {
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

export function read(cluster: Cluster, caller: string, ref: TriggerRef): void {
  const input = { type: 'LookUp', caller, ref } as const;
  call(cluster, cluster.world.history.reads, input, (gateway) => gateway.lookUp(caller, ref));
}

async function submit(gateway: Gateway, input: CallerInput): Promise<Outcome | TagOutcome> {
  if (input.type === 'CancelTag') return gateway.cancelTag(input.caller, input.tag);
  const [outcome] = await gateway.submit([input]);
  if (!outcome) throw new Error('Expected an outcome for the input, found none');
  return outcome;
}

/** Puts a request to any API instance that is up, and writes down what came of it. */
function call<Input extends CallerInput | Read['input'], Result extends { type: string }>(
  { processes, world }: Cluster,
  calls: Call<Input, Result>[],
  input: Input,
  perform: (gateway: Gateway) => Promise<Result>,
): void {
  const ready = processes.flatMap(({ clock, gateway, link, state }) =>
    gateway && clock.isRunning && state === 'started' ? { gateway, link } : [],
  );
  if (ready.length === 0) return;
  const { gateway, link } = world.dice.pick(ready);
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

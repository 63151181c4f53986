import type { Caller } from '../e2e/support/caller';

export const FIXTURE_FLAGS = ['dev', '--embedded', '--partitions', '1'];

/** What history and the owner each say of everything that is stored. */
export async function readEverything(api: Caller): Promise<Record<string, unknown>> {
  const itemsAt = async (path: string): Promise<{ triggerId: string }[]> =>
    (await api.decided(() => api.call('GET', `/v1/${path}`))).json.items as { triggerId: string }[];
  const listed = await itemsAt('triggers');
  return {
    listed,
    read: await Promise.all(listed.map(({ triggerId }) => api.read(triggerId))),
    events: await Promise.all(
      listed.map(({ triggerId }) => itemsAt(`triggers/${triggerId}/events`)),
    ),
    deadLetters: await itemsAt('dead-letters'),
    schedules: await itemsAt('schedules'),
    queues: await itemsAt('queues'),
  };
}

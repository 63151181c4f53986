import { RolloutGate } from './rollout-gate';

/** Commands by URL, each with the state of every worker. A `silent` worker gives no answer. */
function clusterOf(commands, roles = ['api', 'processor']) {
  const gates = new Map();
  const ask = async (address) => {
    const [url, index] = address.split('#');
    return commands[url][index] === 'silent' ? undefined : gates.get(address).warmth;
  };
  for (const [url, states] of Object.entries(commands)) {
    states.forEach((_, index) => {
      const gate = new RolloutGate({
        hasApi: roles.includes('api'),
        state: () => states[index],
        ask,
        askAllWorkers: () => Promise.all(states.map((_, each) => ask(`${url}#${each}`))),
        listProcesses: async () => [...gates.keys()].map((address) => ({ address, roles })),
      });
      gates.set(`${url}#${index}`, gate);
    });
  }
  return async (address) => (await gates.get(address).whyClosed()) === undefined;
}

it.each([
  ['every worker is warm', true, { a: ['warm', 'warm'], b: ['warm'] }],
  ['another worker restores', false, { a: ['warm', 'restoring'], b: ['warm'] }],
  ['another worker is silent', false, { a: ['warm', 'silent'], b: ['warm'] }],
  ['it is alone and has not been given its partitions', false, { a: ['joining'] }],
  ['it is alone and restores', true, { a: ['restoring'] }],
  ['every command restores', true, { a: ['restoring'], b: ['warm', 'restoring'] }],
  ['the other command is silent', false, { a: ['restoring'], b: ['silent'] }],
])('when %s, is open: %s', async (_, isOpen, commands) => {
  expect(await clusterOf(commands)('a#0')).toBe(isOpen);
});

it('does not open early without the api role', async () => {
  expect(await clusterOf({ a: ['restoring'] }, ['processor'])('a#0')).toBe(false);
});

it('stays open in every worker through a later restore, and holds a newcomer back', async () => {
  const commands = { a: ['warm', 'warm'], b: ['restoring'] };
  const isOpen = clusterOf(commands);
  expect(await isOpen('a#0')).toBe(true);
  commands.a.fill('restoring');
  expect([await isOpen('a#0'), await isOpen('a#1'), await isOpen('b#0')]).toEqual([
    true,
    true,
    false,
  ]);
});

it('stays open in every worker once it has opened early', async () => {
  const commands = { a: ['restoring', 'restoring'], b: ['restoring'] };
  const isOpen = clusterOf(commands);
  expect(await isOpen('a#0')).toBe(true);
  commands.b.fill('warm');
  expect(await isOpen('a#1')).toBe(true);
});

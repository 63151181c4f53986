import { expect } from '@jest/globals';
import { Doorbell, systemClock } from '@tocsin/system';
import { TenureEndedError } from '../errors';
import type { Assignment, Membership, Tenure } from '../group';
import type { Subject, SubjectTest } from './subject';

interface SoleMember {
  readonly membership: Membership;
  readonly assignment: Assignment;
  /** Its tenure of the first partition. */
  readonly tenure: Tenure;
}

/** Joins, and waits until it has been given the first partition. */
async function joinAlone({ log, name }: Subject, group = name): Promise<SoleMember> {
  const assignments: Assignment[] = [];
  const assigned = new Doorbell();
  const membership = log.join({
    group,
    topic: name,
    standbys: 1,
    onAssignment(assignment) {
      assignments.push(assignment);
      assigned.ring();
    },
  });
  expect(assignments).toEqual([]);

  while (true) {
    await assigned.wait(systemClock);
    const assignment = assignments.at(-1);
    const tenure = assignment?.active.find(({ partition }) => partition === 0);
    if (assignment && tenure) return { membership, assignment, tenure };
  }
}

export function groupContract(test: SubjectTest): void {
  test('gives a sole member every partition', async (subject) => {
    await subject.open();
    const { active, standby, members } = (await joinAlone(subject)).assignment;

    expect(active.map(({ partition }) => partition).sort()).toEqual([0, 1]);
    expect({ standby, members }).toEqual({ standby: [], members: 1 });
    expect(await Promise.all(active.map((tenure) => tenure.confirm()))).toEqual([true, true]);
  });

  test('keeps the last position of each group and partition through a restart', async (subject) => {
    const { name, first, second } = subject;
    const before = await subject.open();
    const { tenure } = await joinAlone(subject);
    expect(await before.position(name, first)).toBeUndefined();

    await tenure.commit({ offset: 0, metadata: '' });
    expect(await before.position(name, first)).toEqual({ offset: 0, metadata: '' });
    const last = { offset: 2 ** 40, metadata: '{"epoch":7}\né' };
    await tenure.commit(last);

    const log = await subject.restart();
    expect(await log.position(name, first)).toEqual(last);
    expect(await log.position(name, second)).toBeUndefined();
    expect(await log.position(`${name}-other`, first)).toBeUndefined();
  });

  test('ends tenures on leaving, and hands the position to the next member', async (subject) => {
    const log = await subject.open();
    const { membership, tenure } = await joinAlone(subject);
    const bystander = await joinAlone(subject, `${subject.name}-other`);
    await tenure.commit({ offset: 1, metadata: 'held' });

    await membership.leave();
    await membership.leave();
    expect(await tenure.confirm()).toBe(false);
    const successor = await joinAlone(subject);

    await expect(tenure.commit({ offset: 2, metadata: 'late' })).rejects.toThrow(TenureEndedError);
    expect(await log.position(subject.name, subject.first)).toEqual({
      offset: 1,
      metadata: 'held',
    });
    expect([await successor.tenure.confirm(), await bystander.tenure.confirm()]).toEqual([
      true,
      true,
    ]);
  });

  test('ends tenures when the log closes', async (subject) => {
    const log = await subject.open();
    const { membership, tenure } = await joinAlone(subject);

    await log.close();

    expect(await tenure.confirm()).toBe(false);
    await expect(tenure.commit({ offset: 1, metadata: '' })).rejects.toThrow(TenureEndedError);
    await membership.leave();
  });
}

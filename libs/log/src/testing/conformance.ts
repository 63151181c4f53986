import { describe, it } from '@jest/globals';
import { foreignContract } from './foreign-contract';
import { groupContract } from './group-contract';
import { recordContract } from './record-contract';
import { type Connection, Subject, type SubjectTest } from './subject';

export type { Connection };

/** What every back end must do, so that nothing above the interface knows which one it has. */
export function describeLogConformance(name: string, connect: () => Promise<Connection>): void {
  const test: SubjectTest = (title, body) => {
    it(title, async () => {
      const subject = new Subject(await connect());
      try {
        await body(subject);
      } finally {
        await subject.log.close();
      }
    });
  };

  describe(`${name} conforms to the log interface`, () => {
    describe('records', () => recordContract(test));
    describe('groups', () => groupContract(test));
    describe('foreign topics', () => foreignContract(test));
  });
}

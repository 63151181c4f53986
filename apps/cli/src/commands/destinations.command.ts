import type { Destination } from '@tocsin/client';
import { Command } from 'commander';
import { RemoteCommand } from '../remote/remote-command';
import { examples } from '../terminal/arguments';
import type { Columns } from '../terminal/output';

const COLUMNS: Columns<Destination> = {
  DESTINATION: ({ destination }) => destination,
  BREAKER: ({ breaker }) => breaker,
  DUE: ({ backlog }) => backlog,
  PENDING: ({ pending }) => pending,
  'IN FLIGHT': ({ inFlight }) => inFlight,
  'DEAD LETTERS': ({ deadLetters }) => deadLetters,
};

export function destinationsCommand(): Command {
  const list = new RemoteCommand('list', 'List them, the longest overdue first').does(
    async ({ tocsin, output }) => output.table(await tocsin.triggers.destinations(), COLUMNS),
  );
  const reset = new RemoteCommand('reset <destination>', 'Close its circuit breaker')
    .addHelpText('after', examples('destinations reset https://shop.example'))
    .does(async ({ tocsin, output }, destination) => {
      const result = await tocsin.triggers.resetBreaker(destination);
      output.line(
        result,
        `The breaker for ${result.destination} ${result.wasOpen ? 'is closed now' : 'was not open'}`,
      );
    });
  return new Command('destinations')
    .description('See where triggers are held up, and close circuit breakers')
    .addCommand(list)
    .addCommand(reset);
}

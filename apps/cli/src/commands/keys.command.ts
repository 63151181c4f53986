import { Command } from 'commander';
import { RemoteCommand } from '../remote/remote-command';
import { examples } from '../terminal/arguments';

export function keysCommand(): Command {
  const create = new RemoteCommand('create <caller>', 'Print a new key, this once', 'admin')
    .option('--label <text>', 'says what it is for')
    .addHelpText('after', examples('keys create shop --label checkout > shop.key'))
    .does<{ label?: string }>(async ({ tocsin, output, options }, caller) => {
      const issued = await tocsin.admin.createKey(caller, options.label);
      output.line(issued, issued.apiKey);
    });
  const list = new RemoteCommand('list <caller>', "List a caller's keys by id", 'admin').does(
    async ({ tocsin, output }, caller) =>
      output.table(await tocsin.admin.keys(caller), {
        ID: ({ keyId }) => keyId,
        'CREATED AT': ({ createdAt }) => createdAt,
        LABEL: ({ label }) => label,
      }),
  );
  const revoke = new RemoteCommand('revoke <caller> <key-id>', 'End a key', 'admin').does(
    async ({ tocsin, output }, caller, keyId) =>
      output.line(await tocsin.admin.revokeKey(caller, keyId), `${keyId} is revoked`),
  );
  return new Command('keys')
    .description("Manage callers' API keys, with the admin key")
    .addCommand(create)
    .addCommand(list)
    .addCommand(revoke);
}

import type { NoticeSettings } from '@tocsin/client';
import { Command } from 'commander';
import { RemoteCommand } from '../remote/remote-command';
import { targetFieldsOf } from '../remote/targets';
import { examples, repeated } from '../terminal/arguments';

export function noticesCommand(): Command {
  const put = new RemoteCommand('put <target>', 'Have them sent to a URL, or to kafka:TOPIC')
    .option(
      '--on <kind>',
      'deadLettered, expired, rejected or breakerOpened; may be repeated (default: all)',
      repeated,
    )
    .option('--credential <name>', 'send them with this one')
    .addHelpText(
      'after',
      examples('notices put https://shop.example/hooks/notices --on deadLettered'),
    )
    .does<Pick<NoticeSettings, 'on' | 'credential'>>(
      async ({ tocsin, output, options: { on, credential } }, target) => {
        output.record(
          await tocsin.notices.put({
            ...(targetFieldsOf(target, {}) as NoticeSettings),
            on,
            credential,
          }),
        );
      },
    );
  const get = new RemoteCommand('get', 'Show where they go').does(async ({ tocsin, output }) =>
    output.record(await tocsin.notices.get()),
  );
  const remove = new RemoteCommand('delete', 'Turn them off').does(async ({ tocsin, output }) => {
    await tocsin.notices.delete();
    output.line({ status: 'deleted' }, 'Notices are off');
  });
  const group = new Command('notices').description('Be told of dead letters and other incidents');
  for (const command of [put, get, remove]) group.addCommand(command);
  return group;
}

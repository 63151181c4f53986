import { parseName } from '@tocsin/contracts';
import { Command } from 'commander';
import { type Conversion, convert, textOf } from '../convert/convert';
import { readText } from '../load/read-text';
import { TARGET_HELP, targetFieldsOf } from '../remote/targets';
import { encodingOption, examples } from '../terminal/arguments';
import { EXIT } from '../terminal/exit-codes';
import { Output } from '../terminal/output';
import { timezoneOption } from '../terminal/times';

export function convertCommand(): Command {
  const command = new Command('convert')
    .description(
      'Turn a crontab or Kubernetes CronJobs into a file for apply. It needs no service.',
    )
    .argument('<file>', '- is standard input')
    .option('--target <target>', TARGET_HELP, 'pull:cron')
    .option('--caller <id>', 'whose schedules they are', 'dev')
    .option('--owner <label>', "the file's owner label", 'converted')
    .addOption(timezoneOption('the IANA zone of the host that ran them (default: UTC)'))
    .addOption(encodingOption())
    .option('--with-users', 'each line names a user, as in /etc/crontab')
    .addHelpText(
      'after',
      examples(
        'schedules convert cronjobs.yaml --caller shop --target https://shop.example/jobs > tocsin.yaml',
      ),
    );
  return command.action(async (file: string) => {
    const options = command.opts<
      Omit<Conversion, 'target'> & { target: string; encoding?: string }
    >();
    const { text, count, remarks } = convert(await readText(file, options.encoding), {
      ...options,
      caller: parseName(options.caller, '--caller'),
      owner: parseName(options.owner, '--owner'),
      target: targetFieldsOf(options.target, {}),
    });
    const output = new Output(false);
    process.stdout.write(text);
    for (const remark of remarks) output.note(textOf(remark));
    const leftOut = remarks.filter(({ isJob }) => isJob).length;
    output.note(`Converted ${count}; ${leftOut} left out.`);
    if (leftOut > 0 || count === 0) process.exitCode = EXIT.failed;
  });
}

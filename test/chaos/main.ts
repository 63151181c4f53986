import { writeFile } from 'node:fs/promises';
import { messageOf } from '@tocsin/system';
import { runChaos } from './chaos-run';
import { parseOptions } from './options';
import { formatReport, hasPassed } from './report';

async function main(): Promise<boolean> {
  const { plan, reportFile } = parseOptions(process.argv.slice(2));
  const report = await runChaos(plan, (line) => {
    console.log(`${process.uptime().toFixed(0).padStart(4)} s  ${line}`);
  });
  console.log(`\n${formatReport(report)}`);
  if (reportFile !== undefined) await writeFile(reportFile, `${JSON.stringify(report, null, 2)}\n`);
  return hasPassed(report);
}

// Dying of the signal itself would skip the exit handlers that end the Tocsin processes.
for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => process.exit(1));

main().then(
  (passed) => (process.exitCode = passed ? 0 : 1),
  (error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  },
);

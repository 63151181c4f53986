import type { Plan, PlannedAcl, PlannedTopic } from './plan';

const NEEDS_NO_QUOTES = /^[\w.,:=/@+-]+$/;

const TOPIC_NOTES: Record<PlannedTopic['kind'], string> = {
  internal: "is part of Tocsin's database. Its partition count is permanent.",
  public: 'is for other programs to read. Its partitions and retention are yours to choose.',
  intake: 'is for other programs to write to. Its partitions and retention are yours to choose.',
};

/** The plan as a POSIX shell script, whose commands can also be pasted one at a time. */
export function planScript(plan: Plan, brokers: readonly string[]): string {
  const command = (tool: string, ...rows: string[][]): string =>
    [
      `${tool} --bootstrap-server ${quote(brokers.join())} "$@"`,
      ...rows.map((words) => words.map(quote).join(' ')),
    ].join(' \\\n  ');

  const create = ({ name, kind, partitions, replicationFactor, settings }: PlannedTopic): string =>
    `# ${name} ${TOPIC_NOTES[kind]}\n` +
    command(
      'kafka-topics.sh',
      ['--create', '--if-not-exists', '--topic', name],
      ['--partitions', String(partitions), '--replication-factor', String(replicationFactor)],
      ...Object.entries(settings).map(([setting, value]) => ['--config', `${setting}=${value}`]),
    );

  const allow = ({ resourceType, name, patternType, operations }: PlannedAcl): string =>
    command(
      'kafka-acls.sh',
      ['--add', '--allow-principal', plan.principal, `--${resourceType}`, name],
      ['--resource-pattern-type', patternType],
      operations.flatMap((operation) => ['--operation', operation]),
    );

  const paragraphs = [
    '#!/bin/sh\n' +
      '# What Tocsin needs in Kafka to run with --no-create-topics. Arguments go to every command:\n' +
      '#   sh -e plan.sh --command-config admin.properties',
    ...plan.topics.map(create),
    ['# Groups, which Kafka creates at their first use:', ...plan.groups].join('\n#   '),
    '# ACLs, for a cluster that has an authorizer. Delete is for trimming old records, and\n' +
      '# DescribeConfigs for the check of settings at start-up.\n' +
      plan.acls.map(allow).join('\n'),
    "# Callers' own topics are not in this plan. Also allow Write on each that is in a caller's\n" +
      '# allowedTopics, and Read on each that is in its intakeTopics.',
  ];
  return `${paragraphs.join('\n\n')}\n`;
}

function quote(word: string): string {
  return NEEDS_NO_QUOTES.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

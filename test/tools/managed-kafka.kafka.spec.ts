import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  AclOperationTypes,
  AclPermissionTypes,
  AclResourceTypes,
  type Admin,
  Kafka,
  logLevel,
  ResourcePatternTypes,
} from 'kafkajs';
import { KafkaLog } from '@tocsin/log';
import { testHost } from '@tocsin/system/testing';
import type { Plan } from '../../apps/cli/src/plan/plan';
import { type KafkaCluster, selfSignedCertificate, startKafka } from '../kafka';
import { Workbench } from './workbench';

const USERS = { admin: 'admin-password', tocsin: 'tocsin-password' };
const OPERATIONS: Record<string, AclOperationTypes> = {
  Read: AclOperationTypes.READ,
  Write: AclOperationTypes.WRITE,
  Delete: AclOperationTypes.DELETE,
  DescribeConfigs: AclOperationTypes.DESCRIBE_CONFIGS,
};

const bench = new Workbench();
const caFile = join(bench.directory, 'ca.pem');
let cluster: KafkaCluster;
let admin: Admin;
let ca: string;

beforeAll(async () => {
  const tls = await selfSignedCertificate();
  await writeFile(caFile, (ca = tls.cert));
  cluster = await startKafka({ security: { tls, users: USERS, superUsers: ['admin'] } });
  admin = new Kafka({
    brokers: cluster.brokers,
    ssl: { ca },
    sasl: { mechanism: 'plain', username: 'admin', password: USERS.admin },
    logLevel: logLevel.NOTHING,
  }).admin();
}, 120_000);

afterAll(async () => {
  await bench.dispose();
  await admin?.disconnect();
  await cluster?.stop();
});

const allow = ({ acls, principal }: Plan) =>
  admin.createAcls({
    acl: acls.flatMap(({ resourceType, name, operations }) =>
      operations.map((operation) => ({
        resourceType: resourceType === 'topic' ? AclResourceTypes.TOPIC : AclResourceTypes.GROUP,
        resourceName: name,
        resourcePatternType: ResourcePatternTypes.LITERAL,
        principal,
        host: '*',
        operation: OPERATIONS[operation]!,
        permissionType: AclPermissionTypes.ALLOW,
      })),
    ),
  });

const create = ({ topics }: Plan) =>
  admin.createTopics({
    waitForLeaders: false,
    topics: topics.map(({ name, partitions, replicationFactor, settings }) => ({
      topic: name,
      numPartitions: partitions,
      replicationFactor,
      configEntries: Object.entries(settings).map(([name, value]) => ({ name, value })),
    })),
  });

it("runs over TLS and SCRAM with the plan's topics and ACLs, and not without", async () => {
  const layout = ['--partitions', '2', '--replication-factor', '1'];
  const plan: Plan = JSON.parse(await bench.output(['topics', 'plan', '--json', ...layout]));
  const serve = () =>
    bench.service(
      [
        ...['serve', '--no-create-topics', '--caller', 'shop', ...layout],
        ...['--allowed-urls', '*', '--allow-private-networks'],
        ...['--kafka', cluster.brokers.join(), '--kafka-ca-file', caFile],
        ...['--kafka-sasl-mechanism', 'scram-sha-512', '--kafka-sasl-username', 'tocsin'],
      ],
      { TOCSIN_KAFKA_SASL_PASSWORD: USERS.tocsin },
    );

  await expect(serve()).rejects.toThrow(/AUTHORIZATION_FAILED.*tocsin topics plan/);
  await allow(plan);
  await expect(serve()).rejects.toThrow(/Kafka has no topic .*tocsin topics plan/);
  await create(plan);

  const service = await serve();
  const receiver = await bench.receiver();
  const api = bench.client(service);
  const register = async (path: string) =>
    String(
      (await api.register({ callbackUrl: receiver.url + path, delaySeconds: 0 })).json.triggerId,
    );
  receiver.respond = ({ path }, response) => response.writeHead(path === '/gone' ? 410 : 200).end();
  await receiver.receive([await register('/'), await register('/gone')]);

  // The dead letter shows that the audit role can join its group, read, and write a public topic.
  const asUser = (username: keyof typeof USERS) =>
    new KafkaLog(
      {
        brokers: cluster.brokers,
        tls: { ca },
        sasl: { mechanism: 'scram-sha-256', username, password: USERS[username] },
        createTopics: false,
        sessionTimeoutMs: 6000,
      },
      testHost(),
    );
  const [reader, trimmer] = [asUser('admin'), asUser('tocsin')];
  try {
    await Promise.all([reader.open(plan.topics), trimmer.open(plan.topics)]);
    expect(await reader.follow({ topic: 'tocsin.dlq', partition: 0 }, 0).next()).toHaveLength(1);
    expect(await service.stop('SIGTERM')).toBe(0);

    // The service trims only after a snapshot, which is far off.
    for (const { name: topic } of plan.topics.filter(({ kind }) => kind === 'internal')) {
      const partition = { topic, partition: 0 };
      const endOffset = await trimmer.endOffset(partition);
      await trimmer.trim(partition, endOffset);
      expect(await trimmer.startOffset(partition)).toBe(endOffset);
    }
  } finally {
    await Promise.all([reader.close(), trimmer.close()]);
  }
});

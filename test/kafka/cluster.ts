import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

import { BrokerProcess } from './broker-process';
import {
  type BrokerNode,
  brokerProperties,
  type KafkaSecurity,
  type Properties,
  securityJvmOptions,
} from './broker-properties';
import { kafkaClassPath } from './jars';
import { CONFIG_COMMAND, runTool } from './jvm';
import { kraft, type MetadataStore, propertiesFile } from './metadata-store';
import { freePort, isFree, LOOPBACK } from './ports';
import { chooseRelease, type KafkaRelease } from './release';
import { ZooKeeper } from './zookeeper';

export interface KafkaOptions extends Partial<KafkaRelease> {
  readonly brokers?: number;
  /** The first broker's port; the others take the ports after it. Without it, free ones. */
  readonly port?: number;
  /** Clients reach the brokers on `::1`, and not over IPv4. */
  readonly ipv6?: boolean;
  /** Kept, and used again by the next start. Without it, a temporary directory. */
  readonly dataDir?: string;
  readonly security?: KafkaSecurity;
  /** More settings for every broker, which replace the launcher's own. */
  readonly properties?: Properties;
  /** For each broker, the port that it tells clients to use: that of a proxy in front of it. */
  readonly advertisedPorts?: readonly number[];
  /** A production JVM, for benchmarks. The default starts sooner, and is smaller and slower. */
  readonly tuned?: boolean;
}

/** A broker's index here is also its node id. */
export interface KafkaCluster {
  /** `HOST:PORT` of each broker, as advertised. */
  readonly brokers: string[];
  /** Where each broker really listens, and so where a proxy must forward to. */
  readonly listenPorts: number[];
  /** Undefined for a broker that is down. */
  readonly pids: (number | undefined)[];
  /** SIGKILL. Resolves once the process is gone. */
  killBroker(index: number): Promise<void>;
  /** SIGTERM: a controlled shutdown, as for a patch. Resolves once the process is gone. */
  stopBroker(index: number): Promise<void>;
  /** Resolves once the broker serves again, which in KRaft mode takes a majority of brokers to be running. */
  startBroker(index: number): Promise<void>;
  /** Runs `kafka-configs.sh` against the cluster, which must have no security. */
  configure(words: readonly string[]): Promise<void>;
  stop(): Promise<void>;
}

/** Starts Apache Kafka on loopback. Its brokers die with this process. */
export async function startKafka(options: KafkaOptions = {}): Promise<KafkaCluster> {
  const { dataDir, security = {}, tuned = false } = options;
  const { version, zooKeeper } = chooseRelease(options);
  const classPath = await kafkaClassPath(version);
  const root = resolve(dataDir ?? (await mkdtemp(join(tmpdir(), 'tocsin-kafka-'))));
  const processes: BrokerProcess[] = [];
  let metadata: MetadataStore | undefined;
  const at = (index: number): BrokerProcess => {
    const found = processes[index];
    if (!found) throw new Error(`Expected a broker from 0 to ${processes.length - 1}: ${index}`);
    return found;
  };
  const stop = async (): Promise<void> => {
    const kept = dataDir !== undefined;
    await Promise.all(processes.map((broker) => (kept ? broker.shutDown() : broker.kill())));
    await metadata?.stop();
    if (!kept) await rm(root, { recursive: true, force: true });
  };

  try {
    const nodes = await planNodes(root, options);
    const clusterId = await clusterIdOf(root, nodes.length);
    metadata = zooKeeper
      ? new ZooKeeper(classPath, root, await freePort())
      : kraft(classPath, clusterId);
    for (const node of nodes) {
      const properties = brokerProperties(node, nodes, security, metadata, options.properties);
      await mkdir(node.directory, { recursive: true });
      await writeFile(propertiesFile(node), properties);
      processes.push(
        new BrokerProcess({
          node,
          metadata,
          classPath,
          tuned,
          jvmOptions: securityJvmOptions(security),
        }),
      );
    }
    await metadata.start(nodes, security.users ?? {});
    await Promise.all(processes.map((broker) => broker.start()));
    const brokers = nodes.map((node) => `${node.clientHost}:${node.advertisedPort}`);
    return {
      brokers,
      listenPorts: nodes.map((node) => node.clientPort),
      get pids() {
        return processes.map((broker) => broker.pid);
      },
      killBroker: (index) => at(index).kill(),
      stopBroker: (index) => at(index).stop(),
      startBroker: (index) => at(index).start(),
      configure: (words) =>
        runTool(classPath, [
          CONFIG_COMMAND[version],
          '--bootstrap-server',
          brokers.join(','),
          ...words,
        ]),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function planNodes(root: string, options: KafkaOptions): Promise<BrokerNode[]> {
  const nodes: BrokerNode[] = [];
  for (let id = 0; id < (options.brokers ?? 1); id++) {
    const clientPort = options.port === undefined ? await freePort() : options.port + id;
    if (!(await isFree(clientPort))) {
      throw new Error(`Port ${clientPort} is in use. Choose another with --port.`);
    }
    nodes.push({
      id,
      directory: join(root, `broker-${id}`),
      clientHost: options.ipv6 ? '[::1]' : LOOPBACK,
      clientPort,
      advertisedPort: options.advertisedPorts?.[id] ?? clientPort,
      replicationPort: await freePort(),
      controllerPort: await freePort(),
    });
  }
  return nodes;
}

/** The controller quorum is fixed at the first start, so a directory fits one cluster size. */
async function clusterIdOf(root: string, brokers: number): Promise<string> {
  const file = join(root, 'cluster.json');
  if (!existsSync(file)) {
    await mkdir(root, { recursive: true });
    await writeFile(file, JSON.stringify({ id: randomBytes(16).toString('base64url'), brokers }));
  }
  const stored = JSON.parse(await readFile(file, 'utf8')) as { id: string; brokers: number };
  if (stored.brokers !== brokers) {
    throw new Error(
      `${root} was made with --brokers ${stored.brokers}, not ${brokers}. ` +
        'Use that number, or another --data-dir.',
    );
  }
  return stored.id;
}

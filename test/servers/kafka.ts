import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { makeCertificate } from './certificate.ts';
import { freePort } from './free-port.ts';

const JARS = process.env.FLOWSIEVE_TEST_KAFKA ?? '/var/tmp/flowsieve-kafka';
const INSTALL = fileURLToPath(new URL('../../scripts/install-kafka.sh', import.meta.url));
const JAVA = ['-Xmx512m', '-XX:+UseSerialGC', '-XX:-UsePerfData', '-cp', join(JARS, '*')];
/** Without the optimising compiler, Java starts in half the time. */
const QUICK_START = '-XX:TieredStopAtLevel=1';
const CLUSTER_ID = 'Zmxvd3NpZXZlLXRlc3RzLg';
const KEPT_LOG_LINES = 40;

export interface KafkaServerOptions {
  /** Passwords by user. With them there is a second listener, with TLS, SCRAM and ACLs. */
  users?: Record<string, string>;
  /** The address of a proxy. With it there is a listener that sends its clients there. */
  proxy?: string;
  /** In place of the broker settings here. */
  settings?: Record<string, string | number | boolean>;
  /** Lets Java optimise, which a benchmark repays and a test does not. */
  isOptimised?: boolean;
}

export interface KafkaServer {
  /** `host:port` of the listener without TLS, where all is allowed. */
  broker: string;
  /** These two need `users`. */
  secureBroker: string;
  caFile: string;
  /** Where the `proxy` must lead. */
  proxiedBroker: string;
  /** Kills the broker, and keeps the data for `resume`. */
  crash(): Promise<void>;
  resume(): Promise<void>;
  restart(): Promise<void>;
  /** Also removes the data. */
  stop(): Promise<void>;
}

/** The command line of one of Kafka's tools, such as `org.apache.kafka.tools.AclCommand`. */
export function kafkaTool(mainClass: string): string[] {
  return ['java', QUICK_START, ...JAVA, mainClass];
}

/** Starts one Apache Kafka node on free loopback ports, and first fetches it if need be. */
export async function startKafka(options: KafkaServerOptions = {}): Promise<KafkaServer> {
  await promisify(execFile)(INSTALL, [JARS]);
  const directory = await mkdtemp(join(tmpdir(), 'flowsieve-kafka-'));
  const address = async (): Promise<string> => `127.0.0.1:${await freePort()}`;
  const [broker, secureBroker, proxiedBroker, controller] = await Promise.all(Array.from({ length: 4 }, address));
  const listeners = (proxied: string | undefined): string =>
    [
      `OPEN://${broker}`,
      `CONTROLLER://${controller}`,
      options.users && `SECURE://${secureBroker}`,
      options.proxy && `PROXIED://${proxied}`,
    ]
      .filter(Boolean)
      .join(',');
  const settings = {
    'process.roles': 'broker,controller',
    'node.id': 1,
    'log.dirs': join(directory, 'data'),
    listeners: listeners(proxiedBroker),
    'advertised.listeners': listeners(options.proxy),
    'listener.security.protocol.map': 'OPEN:PLAINTEXT,CONTROLLER:PLAINTEXT,PROXIED:PLAINTEXT,SECURE:SASL_SSL',
    'inter.broker.listener.name': 'OPEN',
    'controller.listener.names': 'CONTROLLER',
    'controller.quorum.voters': `1@${controller}`,
    // A killed broker cannot register again until its session has run out.
    'broker.session.timeout.ms': 4000,
    'broker.heartbeat.interval.ms': 500,
    'auto.create.topics.enable': false,
    'offsets.topic.replication.factor': 1,
    'offsets.topic.num.partitions': 1,
    'group.initial.rebalance.delay.ms': 0,
    'log.cleaner.dedupe.buffer.size': 4 << 20,
    'log.index.size.max.bytes': 1 << 20,
    ...(options.users && (await securitySettings(directory))),
    ...options.settings,
  };
  const settingsFile = join(directory, 'server.properties');
  await writeFile(
    settingsFile,
    Object.entries(settings).map(([name, value]) => `${name}=${String(value)}\n`),
  );

  const users = Object.entries(options.users ?? {}).map(
    ([name, password]) => `--add-scram=SCRAM-SHA-512=[name=${name},password=${password}]`,
  );
  const [java, ...tool] = kafkaTool('kafka.tools.StorageTool');
  await promisify(execFile)(java, [
    ...tool,
    'format',
    `--cluster-id=${CLUSTER_ID}`,
    `--config=${settingsFile}`,
    ...users,
  ]);

  let running: ChildProcess | undefined;
  const kill = (): void => void running?.kill('SIGKILL');
  process.on('exit', kill);
  const end = async (signal: NodeJS.Signals): Promise<void> => {
    if (running?.kill(signal)) await once(running, 'exit');
    running = undefined;
  };
  const resume = async (): Promise<void> => {
    if (running) return;
    const flags = options.isOptimised ? JAVA : [QUICK_START, ...JAVA];
    const child = spawn(java, [...flags, 'kafka.Kafka', settingsFile], { stdio: ['ignore', 'ignore', 'pipe'] });
    running = child;
    await new Promise((resolve, reject) => {
      const log: string[] = [];
      createInterface(child.stderr).on('line', (line) => {
        if (log.push(line) > KEPT_LOG_LINES) log.shift();
        if (line.includes('Kafka Server started')) resolve(undefined);
      });
      child.on('error', reject).on('close', () => {
        reject(new Error(`Kafka did not start:\n${log.join('\n')}`));
      });
    });
  };
  await resume();

  return {
    broker,
    secureBroker,
    caFile: join(directory, 'server.crt'),
    proxiedBroker,
    resume,
    crash: () => end('SIGKILL'),
    async restart() {
      await end('SIGTERM');
      await resume();
    },
    async stop() {
      await end('SIGKILL');
      process.off('exit', kill);
      await rm(directory, { recursive: true });
    },
  };
}

async function securitySettings(directory: string): Promise<Record<string, string>> {
  const { certFile, keyFile } = makeCertificate(directory);
  const keystore = join(directory, 'keystore.pem');
  await writeFile(keystore, [await readFile(keyFile), await readFile(certFile)]);
  return {
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.location': keystore,
    'sasl.enabled.mechanisms': 'SCRAM-SHA-512',
    'listener.name.secure.scram-sha-512.sasl.jaas.config':
      'org.apache.kafka.common.security.scram.ScramLoginModule required;',
    'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
    // Whoever comes through the open listener.
    'super.users': 'User:ANONYMOUS',
  };
}

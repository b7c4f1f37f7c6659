import { execFile } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { fromBinary } from '@bufbuild/protobuf';
import { FileDescriptorProtoSchema } from '@bufbuild/protobuf/wkt';
import { KafkaBus } from '@flowsieve/bus/kafka';
import { CatalogFeed } from '@flowsieve/catalog-client';
import { FILE_DESCRIPTORS_BASE64 } from '@flowsieve/proto/descriptors';
import { QueryUsageRequest, UsageServiceService } from '@flowsieve/proto/usage';
import { DEAD_LETTER_TOPIC, LABELLED_TOPIC, REPORTS_TOPIC, ReportWriter, serviceTopic } from '@flowsieve/reports';
import { type Role, ROLES, RpcClient } from '@flowsieve/rpc';
import { RpcServer } from '@flowsieve/rpc/server';
import { status } from '@grpc/grpc-js';
import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { PATIENCE } from '../bus-contract.ts';
import { ROOT, SAMPLE } from '../cli.ts';
import { makeCertificate } from '../servers/certificate.ts';
import { grpcurl } from '../servers/grpcurl.ts';
import { type KafkaServer, kafkaTool, startKafka } from '../servers/kafka.ts';
import { type PostgresServer, startPostgres } from '../servers/postgres.ts';
import { bootState, sampleReports } from '../servers/sample-reports.ts';
import { ServiceProcess } from '../servers/service.ts';

/** Who may call besides an administrator. A method that matches none of these must be for administrators alone. */
const CALLERS: [RegExp, Role[]][] = [
  [/\/(WatchCatalog|DownloadModels)$/, ['probe', 'reader', 'service']],
  [/(Catalog|Model|Probe)Service\/(Get|List|Export)/, ['reader', 'service']],
  [/\/((Upload|Promote|RollBack)Models|ListOptOuts)$/, ['service']],
  [/(Usage|Verdict|Trainer)Service\/(Get|Query|Watch|ListGroups)/, ['reader']],
];
const METHODS = FILE_DESCRIPTORS_BASE64.map((file) =>
  fromBinary(FileDescriptorProtoSchema, Buffer.from(file, 'base64')),
)
  .filter((file) => file.package.startsWith('flowsieve.'))
  .flatMap((file) =>
    file.service.flatMap(({ name, method }) => method.map((each) => `/${file.package}.${name}/${each.name}`)),
  );

const folder = mkdtempSync(join(tmpdir(), 'flowsieve-test-'));
const file = (name: string, content: string | Buffer) => {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
};
const tokenOf = (role: string) => `the-token-of-the-${role}`;
const passwordOf = (user: string) => `password-of-${user}`;
const keys = { north: generateKeyPairSync('ed25519').privateKey, south: generateKeyPairSync('ed25519').privateKey };
const keyFile = (probe: keyof typeof keys) =>
  file(`${probe}.pem`, keys[probe].export({ type: 'pkcs8', format: 'pem' }));
const { certFile, keyFile: tlsKeyFile } = makeCertificate(folder);
const ca = readFileSync(certFile);

let kafka: KafkaServer;
let postgres: PostgresServer;
let catalog: ServiceProcess;
let exporter: ServiceProcess;
let classifier: ServiceProcess;
let trainer: ServiceProcess;
const processes: ServiceProcess[] = [];

function start(name: string, ...flags: string[][]) {
  processes.unshift(new ServiceProcess(name, flags.flat()));
  return processes[0].start();
}

const aclTool = () => [...kafkaTool('org.apache.kafka.tools.AclCommand'), '--bootstrap-server', kafka.broker];
const kafkaFlags = (user: string) => [
  `--kafka-brokers=${kafka.secureBroker}`,
  `--kafka-ca-file=${kafka.caFile}`,
  `--kafka-username=${user}`,
  `--kafka-password-file=${file(`${user}.password`, passwordOf(user))}`,
  '--kafka-partitions=1',
];
const catalogFlags = (role: Role) => [
  `--catalog-address=${catalog.address}`,
  `--ca-file=${certFile}`,
  `--token-file=${file(`${role}.token`, tokenOf(role))}`,
];

function connect({ address }: { address: string }, token?: string, authority: Buffer = ca) {
  const api = new RpcClient({ address, token, ca: authority });
  onTestFinished(() => {
    api.close();
  });
  return api;
}

function busOf(username: string, password = passwordOf(username), authority = readFileSync(kafka.caFile)) {
  const sasl = { mechanism: 'scram-sha-512', username, password } as const;
  const newTopics = { partitions: 1, retentionHours: 1 };
  const warnings: string[] = [];
  const log = pino({ level: 'warn' }, { write: (line) => warnings.push(line) });
  const bus = new KafkaBus({ brokers: [kafka.secureBroker], tls: { ca: authority }, sasl, newTopics }, log);
  onTestFinished(() => bus.close());
  return Object.assign(bus, { warnings });
}

beforeAll(async () => {
  const users = Object.fromEntries(['cluster', 'north', 'south'].map((user) => [user, passwordOf(user)]));
  [kafka, postgres] = await Promise.all([startKafka({ users }), startPostgres()]);
  const grant = (user: string) =>
    promisify(execFile)(join(ROOT, 'examples/kafka-acls.sh'), [
      user === 'cluster' ? user : 'probe',
      user,
      ...aclTool(),
    ]);
  const tokens = file('tokens', ROLES.map((role) => `${role} ${tokenOf(role)}\n`).join(''));
  const server = [`--tokens-file=${tokens}`, `--tls-cert-file=${certFile}`, `--tls-key-file=${tlsKeyFile}`];
  const database = [`--database-url=${postgres.url}`];
  const probes = [`--probes=north=${keyFile('north')},south=${keyFile('south')}`];
  [catalog] = await Promise.all([start('catalog', server, database, probes), ...Object.keys(users).map(grant)]);
  const stage = [...kafkaFlags('cluster'), `--cluster-key-file=${file('cluster.key', 'k'.repeat(32))}`];
  [exporter, classifier] = await Promise.all([
    start('exporter', server, stage, database),
    start('service-classifier', server, stage, catalogFlags('service')),
    start('application-classifier', stage, catalogFlags('service'), ['--every-service']),
  ]);
  trainer = await start('trainer', server, stage, database, catalogFlags('service'), [
    `--exporter-address=${exporter.address}`,
  ]);
});

afterAll(async () => {
  await Promise.all(processes.map((service) => service.stop('SIGKILL')));
  await Promise.all([kafka.stop(), postgres.stop()]);
  rmSync(folder, { recursive: true });
});

describe('Kafka, with TLS, SCRAM and the shipped ACLs', () => {
  it('refuses a wrong password, and is refused for a wrong certificate', async () => {
    await expect(busOf('north', 'wrong').listTopics()).rejects.toThrow(/authentication failed/i);
    await expect(busOf('north', passwordOf('north'), ca).listTopics()).rejects.toThrow(/certificate/);
  });

  it('lets a probe write its reports, and neither read nor write anything else', async () => {
    const bus = busOf('south');
    expect(await bus.listTopics()).toEqual([REPORTS_TOPIC]);
    await expect(bus.ensureTopics([serviceTopic('mine')])).rejects.toThrow(/authoriz/i);
    for (const topic of [LABELLED_TOPIC, DEAD_LETTER_TOPIC, serviceTopic('web')]) {
      await expect(bus.produce([{ topic, value: Buffer.of(1) }])).rejects.toThrow(/authoriz/i);
      await expect(bus.follow([topic], () => undefined)).rejects.toThrow(/authoriz/i);
    }
    // Even with a group of its own, which the shipped ACLs do not give it.
    const [java, ...tool] = aclTool();
    await promisify(execFile)(java, [
      ...tool,
      '--add',
      '--allow-principal=User:south',
      '--group=own',
      '--operation=Read',
    ]);
    const consumers = ['flowsieve.service-classifier', 'own'].map((group) =>
      bus.consume(group, REPORTS_TOPIC, () => undefined),
    );
    await expect.poll(() => bus.warnings.join(''), PATIENCE).toMatch(/service-classifier.*group's ACL/);
    await expect.poll(() => bus.warnings.join(''), PATIENCE).toMatch(/"own".*Topic authorization failed/);
    await Promise.all(consumers.map((consumer) => consumer.stop()));
  });

  it("counts a probe's reports under its own name, whatever name it gives", async () => {
    const north = ['--probe-id=north', `--probe-key-file=${keyFile('north')}`, `--file=${join(ROOT, SAMPLE)}`];
    expect(await (await start('capture', north, kafkaFlags('north'), catalogFlags('probe'))).ended).toBe(0);
    const reports = await sampleReports();
    const signed = (id: string, subscriber: string) =>
      new ReportWriter({ probe: { id, key: keys.south } }).write(
        reports.map((report) => ({ ...report, subscriber })),
        bootState('forged'),
      );
    await busOf('south').produce([signed('north', ''), signed('south', 'north')]);

    const refused = 'flowsieve_dead_letters_total{stage="service-classifier",reason="bad-signature"}';
    await expect.poll(() => classifier.metric(refused), PATIENCE).toBe(1);
    const usage = connect(exporter, tokenOf('reader')).calls(UsageServiceService);
    const packets = async () => {
      const found = new Map<string, number>();
      for await (const { rows } of usage.queryUsage(QueryUsageRequest.create({ groupBy: ['subscriber'] }))) {
        for (const row of rows) found.set(row.subscriber, row.packets);
      }
      return Object.fromEntries(found);
    };
    await expect.poll(async () => Object.keys(await packets()).sort(), PATIENCE).toEqual(['north', 'south/north']);
    await expect.poll(async () => new Set(Object.values(await packets())).size, PATIENCE).toBe(1);
  });
});

describe('gRPC, with TLS and tokens', () => {
  /** Sends an empty request, and tells whether the caller was let in. A stream call has a unary one's form on the wire. */
  async function outcome(api: RpcClient, path: string): Promise<string> {
    const same = (bytes: Buffer) => bytes;
    const codecs = {
      requestSerialize: same,
      requestDeserialize: same,
      responseSerialize: same,
      responseDeserialize: same,
    };
    const { call } = api.calls({ call: { path, requestStream: false, responseStream: true, ...codecs } });
    const stream = call(Buffer.alloc(0))[Symbol.asyncIterator]();
    try {
      await stream.next();
      await stream.return?.();
      return 'admitted';
    } catch (error) {
      const name = status[((error as Error).cause as { code: status }).code];
      return ['INVALID_ARGUMENT', 'NOT_FOUND', 'FAILED_PRECONDITION'].includes(name) ? 'admitted' : name;
    }
  }

  it.each(METHODS)('admits only its own roles to %s', async (path) => {
    const server =
      Object.entries({ Usage: exporter, Verdict: classifier, Trainer: trainer }).find(([name]) =>
        path.includes(`.${name}Service/`),
      )?.[1] ?? catalog;
    const allowed = ['admin', ...(CALLERS.find(([pattern]) => pattern.test(path))?.[1] ?? [])];
    expect(await outcome(connect(server), path)).toBe('UNAUTHENTICATED');
    expect(await outcome(connect(server, tokenOf('stranger')), path)).toBe('UNAUTHENTICATED');
    for (const role of ROLES) {
      const expected = allowed.includes(role) ? 'admitted' : 'PERMISSION_DENIED';
      expect(await outcome(connect(server, tokenOf(role)), path), role).toBe(expected);
    }
  });

  it('takes up a renewed certificate', async () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    onTestFinished(() => void vi.useRealTimers());
    const { certFile: certificateFile, keyFile: privateKeyFile } = makeCertificate(folder, 'renewed');
    const server = new RpcServer({ listen: { host: '127.0.0.1', port: 0 }, tls: { certificateFile, privateKeyFile } });
    onTestFinished(() => server.close());
    const address = await server.listen();
    const check = () => outcome(connect({ address }, undefined, readFileSync(certificateFile)), METHODS[0]);
    await expect.poll(check, PATIENCE).toBe('UNIMPLEMENTED');
    makeCertificate(folder, 'renewed');
    expect(await check()).toBe('UNAVAILABLE');
    vi.advanceTimersByTime(30_000);
    await expect.poll(check, PATIENCE).toBe('UNIMPLEMENTED');
  });

  it("does not take a trusted certificate for another address's", async () => {
    const tls = { certificateFile: certFile, privateKeyFile: tlsKeyFile };
    const server = new RpcServer({ listen: { host: '127.0.0.2', port: 0 }, tls });
    onTestFinished(() => server.close());
    const api = connect({ address: await server.listen() }).calls(UsageServiceService);
    await expect
      .poll(() => api.listOptOuts({ knownEtag: '' }).catch(String), PATIENCE)
      .toMatch(/127.0.0.2 is not in the cert's list/);
  });

  it('tells a probe nothing of other probes', async () => {
    for (const [role, count] of [
      ['probe', 0],
      ['service', 2],
    ] as const) {
      const feed = await CatalogFeed.connect(connect(catalog, tokenOf(role)));
      expect(feed.current.probes.size).toBe(count);
      await feed.close();
    }
  });

  it('gives reflection only for a token, and nothing to a client that does not trust it', async () => {
    const list = (...flags: string[]) => grpcurl('-cacert', certFile, ...flags, catalog.address, 'list');
    await expect(list()).rejects.toThrow('the token is missing or wrong');
    expect(await list('-H', `authorization: Bearer ${tokenOf('reader')}`)).toContain('CatalogService');
    expect(await outcome(connect(catalog, tokenOf('admin'), readFileSync(kafka.caFile)), METHODS[0])).toBe(
      'UNAVAILABLE',
    );
  });
});

it.each([
  ['--listen', 'gRPC needs tokens and TLS'],
  ['--metrics-listen', 'needs --metrics-token-file'],
])('refuses %s beyond loopback without authentication', async (flag, message) => {
  await expect(start('catalog', [`--database-url=${postgres.url}`, `${flag}=0.0.0.0:0`])).rejects.toThrow(message);
});

it('takes a renewed Kafka password without a restart', async () => {
  const probe = ['--probe-id=north', `--probe-key-file=${keyFile('north')}`, `--file=${SAMPLE}`];
  const flags = [...kafkaFlags('north'), ...probe];
  file('north.password', 'an old password');
  const capture = new ServiceProcess('capture', flags);
  processes.push(capture);
  const starting = capture.start();
  await expect.poll(() => capture.log, PATIENCE).toMatch(/authentication/i);
  file('north.password', passwordOf('north'));
  await starting;
  expect(await capture.ended).toBe(0);
});

// Reads the catalog, sums usage, and prints the next few verdicts. See docs/api.md.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import * as grpc from '@grpc/grpc-js';
import { load } from '@grpc/proto-loader';

// The parts of the messages that this program reads. `proto-loader-gen-types` writes whole types for a larger one.
interface Volume {
  up: number;
  down: number;
}
interface UsageResponse {
  rows: { service: string; proved: Volume | null; estimated: Volume | null; unknown: Volume | null }[];
}
interface VerdictsResponse {
  verdicts: { subscriber: string; service: string; basis: string }[];
}

interface Calls {
  getService(
    request: { id: string },
    metadata: grpc.Metadata,
    done: (error: grpc.ServiceError | null, response: { service: { dscp: string } }) => void,
  ): void;
  queryUsage(request: { groupBy: string[] }, metadata: grpc.Metadata): AsyncIterable<UsageResponse>;
  watchVerdicts(request: object, metadata: grpc.Metadata): AsyncIterable<VerdictsResponse> & { cancel(): void };
}

const address = process.env.FLOWSIEVE_SERVER ?? '127.0.0.1:7400';
const metadata = new grpc.Metadata();
if (process.env.TOKEN) metadata.set('authorization', `Bearer ${process.env.TOKEN}`);

const packageFolder = dirname(createRequire(import.meta.url).resolve('flowsieve/package.json'));
const definitions = await load(
  ['catalog', 'usage', 'verdicts'].map((name) => `flowsieve/v1/${name}.proto`),
  { includeDirs: [join(packageFolder, 'proto')], defaults: true, longs: Number },
);

function connect<Name extends keyof Calls>(service: string): grpc.Client & Pick<Calls, Name> {
  const Client = grpc.makeClientConstructor(definitions[`flowsieve.v1.${service}`] as grpc.ServiceDefinition, service);
  // Beyond loopback, a server speaks only TLS: use `createSsl` there.
  return new Client(address, grpc.credentials.createInsecure()) as unknown as grpc.Client & Calls;
}

const catalog = connect<'getService'>('CatalogService');
const getService = promisify(catalog.getService.bind(catalog));
console.log(`calls are marked ${(await getService({ id: 'calls' }, metadata)).service.dscp}`);
catalog.close();

const usage = connect<'queryUsage'>('UsageService');
for await (const { rows } of usage.queryUsage({ groupBy: ['service'] }, metadata)) {
  for (const { service, proved, estimated, unknown } of rows) {
    const bytes = [proved, estimated, unknown].reduce((sum, part) => sum + (part ? part.up + part.down : 0), 0);
    console.log(`${service || 'unknown'} used ${bytes} bytes`);
  }
}
usage.close();

const classifier = connect<'watchVerdicts'>('VerdictService');
const stream = classifier.watchVerdicts({}, metadata);
for await (const { verdicts } of stream) {
  for (const { subscriber, service, basis } of verdicts) {
    console.log(`${subscriber} has a flow of ${service || 'unknown'}${basis && `, by ${basis}`}`);
  }
  if (verdicts.length > 0) break;
}
stream.cancel();
classifier.close();

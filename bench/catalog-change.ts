// How long a service that is added through grpcurl takes to label traffic, on real Kafka and PostgreSQL.
import { writeFileSync } from 'node:fs';
import { Conversation, pcap, spaced } from '@flowsieve/packets/testing';
import { VerdictServiceService } from '@flowsieve/proto/verdicts';
import { RpcClient } from '@flowsieve/rpc';
import { Cluster } from '../test/servers/cluster.ts';
import { grpcurl } from '../test/servers/grpcurl.ts';
import { startKafka } from '../test/servers/kafka.ts';
import { startPostgres } from '../test/servers/postgres.ts';

const SERVICES = 5;
const FLOWS = 5000;
const serverOf = (index: number): string => `203.0.113.${1 + (index % SERVICES)}`;

const [kafka, postgres] = await Promise.all([startKafka(), startPostgres()]);
const cluster = new Cluster(kafka.broker, await postgres.createDatabase(), ['bench']);
try {
  // Each server gets a new flow every 50 ms.
  const packets = Array.from({ length: FLOWS }, (_, index) =>
    new Conversation('192.168.1.2', 10_000 + index, serverOf(index), 9000).datagramUp('hello'),
  );
  writeFileSync(cluster.file('traffic.pcap'), pcap(spaced(packets)));
  await cluster.start();
  const classifier = await cluster.serviceClassifier().start();
  await cluster.capture('bench', [`--file=${cluster.file('traffic.pcap')}`, '--paced', '--loop']).start();
  const api = new RpcClient({ address: classifier.address });
  const stream = api.calls(VerdictServiceService).watchVerdicts({ subscribers: [], services: [] });
  const responses = stream[Symbol.asyncIterator]();
  await responses.next();

  const seconds: string[] = [];
  for (let index = 0; index < SERVICES; index++) {
    const id = `added-${index}`;
    const began = performance.now();
    await call('CreateService', { service: { id } });
    await call('CreateApplication', {
      application: { id: `${id}/app`, endpoints: [{ addresses: [serverOf(index)] }] },
    });
    for (let next = await responses.next(); !next.done; next = await responses.next()) {
      if (next.value.verdicts.some(({ service }) => service === id)) break;
    }
    seconds.push(((performance.now() - began) / 1000).toFixed(2));
  }
  console.log(`Seconds from the first grpcurl call to a verdict in a client's stream: ${seconds.join(', ')}`);
  await responses.return?.();
  api.close();
} finally {
  await Promise.all([cluster.stop(), kafka.stop(), postgres.stop()]);
}

function call(method: string, request: object): Promise<string> {
  const target = [cluster.catalog.address, `flowsieve.v1.CatalogService/${method}`];
  return grpcurl('-plaintext', '-d', JSON.stringify(request), ...target);
}

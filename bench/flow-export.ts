// How many flows each export takes in a second of CPU time. Both ends of the loopback socket are in the figure.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { FlowExporter } from '@flowsieve/flow-export';
import { MAX_EXPORT_RATE } from '@flowsieve/flow-export/limits';
import { address, labelledFlow } from '@flowsieve/flow-export/testing';

const BATCHES = 200;
const OVER_IPV6 = { client: address('2001:db8::1'), server: address('2001:db8::2') };
const batch = Array.from({ length: 5000 }, (_, index) =>
  labelledFlow(
    { subscriber: `town/${index}`, clientPort: index, ...(index % 3 === 0 && OVER_IPV6) },
    { application: `application-${index % 200}` },
  ),
);

const collector = createSocket('udp4').bind(0, '127.0.0.1');
await once(collector, 'listening');
for (const protocol of ['ipfix', 'netflow']) {
  const settings = { ipfix: [], netflow: [], observationDomain: 1, exportRate: MAX_EXPORT_RATE, nameSensitive: false };
  const exporter = new FlowExporter({ ...settings, [protocol]: [`127.0.0.1:${collector.address().port}`] }, () => ({
    services: [],
    applications: [],
    echPublicNames: [],
  }));
  await exporter.start();
  const before = process.cpuUsage();
  for (let count = 0; count < BATCHES; count++) {
    exporter.send(batch);
    await exporter.drain();
  }
  const { user, system } = process.cpuUsage(before);
  await exporter.stop();
  const { sentRecords, droppedRecords } = exporter.collectors[0].counters;
  const rate = Math.round((BATCHES * batch.length * 1e6) / (user + system));
  console.log(`${protocol}: ${rate} flows a CPU second, ${sentRecords} records sent, ${droppedRecords} dropped`);
}
collector.close();

import { fileURLToPath } from 'node:url';
import * as api from '@flowsieve/proto/catalog';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { type Catalog, CLASSES } from '../catalog.ts';
import { catalogFromMessage, catalogToMessage } from '../messages.ts';
import { checkCatalog } from './check-catalog.ts';
import { parseCatalog, readCatalog } from './read-catalog.ts';
import { formatCatalog } from './write-catalog.ts';

function expectRoundTrips(catalog: Catalog) {
  expect(parseCatalog(formatCatalog(catalog))).toEqual(catalog);
  const bytes = api.Catalog.encode(catalogToMessage(catalog)).finish();
  expect(catalogFromMessage(api.Catalog.decode(bytes))).toEqual(catalog);
}

it('carries the built-in catalog through a file and through the API', async () => {
  expectRoundTrips(await readCatalog(fileURLToPath(new URL('../../catalog.yaml', import.meta.url))));
});

it('carries any catalog through both, even where its text looks like YAML', () => {
  const id = fc.oneof(
    fc.constantFrom('null', 'true', '007', '1e3', '0x1f', '12'),
    fc.stringMatching(/^a([a-z\d-]{0,7}[a-z\d])?$/),
  );
  const some = <Item>(item: fc.Arbitrary<Item>) => fc.array(item, { minLength: 1, maxLength: 3 });
  const amount = fc.double({ min: 1e-9, max: 100, noNaN: true });
  const service = fc.record({
    class: fc.constantFrom(...CLASSES),
    dscp: fc.nat(47),
    needs: fc.record({ delayMs: amount, jitterMs: amount, lossPercent: amount }, { noNullPrototype: true }),
    sensitive: fc.boolean(),
  });
  const endpoint = fc.record(
    {
      addresses: some(fc.oneof(fc.ipV4(), fc.constantFrom('2001:db8::/32', '2001:db8::', '::1'))),
      transport: fc.constantFrom('tcp', 'udp'),
      ports: some(
        fc.integer({ min: 1, max: 60_000 }).chain((port) => fc.constantFrom<string | number>(port, `${port}-65535`)),
      ),
      hosts: some(fc.constantFrom('x.x.x.0', 'x::0', 'x::beef')),
    },
    { requiredKeys: ['addresses'] },
  );
  const application = fc.record({
    name: fc.oneof(fc.string({ unit: 'grapheme' }), fc.string(), fc.constantFrom('1.10', '~', 'a: b', '# c')),
    domains: fc.array(fc.constantFrom('*.example', '*-a.example', '1.10', 'bücher.example', '-.example')),
    endpoints: fc.array(endpoint, { maxLength: 2 }),
  });
  fc.assert(
    fc.property(id, id, service, application, (serviceId, applicationId, fields, rules) => {
      const applications = { [`${serviceId}/${applicationId}`]: rules };
      expectRoundTrips(checkCatalog({ version: 1, services: { [serviceId]: fields }, applications }));
    }),
  );
});

import { generateKeyPairSync } from 'node:crypto';
import { appendFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Bus, Message } from '@flowsieve/bus';
import { readReports, type ReceivedReports, ReportWriter } from '@flowsieve/reports';
import { testHost } from '@flowsieve/runtime/testing';
import { flow } from '@flowsieve/usage/testing';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Outbox } from './outbox.ts';
import { Publisher } from './publisher.ts';
import { Spool } from './spool.ts';

const { privateKey, publicKey } = generateKeyPairSync('ed25519');
const PROBES = new Map([['gateway', { scope: 'ana', publicKey }]]);
const SOON = { timeout: 30_000 };
const numbers = (first: number, count: number) => Array.from({ length: count }, (_, index) => first + index);
const reports = (first: number, count: number) => numbers(first, count).map((sequence) => flow({ sequence }).report);

function folder(): string {
  const path = mkdtempSync(join(tmpdir(), 'flowsieve-outbox-'));
  onTestFinished(() => {
    rmSync(path, { recursive: true, force: true });
  });
  return path;
}

async function probe(directory: string, link: 'up' | 'refusing' | 'silent', maxBytes = 1 << 24, sourceCanWait = false) {
  const process = testHost();
  const state = { link, batches: [] as ReceivedReports[] };
  const produce = async (messages: readonly Message[]): Promise<void> => {
    if (state.link === 'silent') await new Promise(() => undefined);
    if (state.link === 'refusing') throw new Error('connection refused');
    state.batches.push(...messages.map((message) => readReports(message, PROBES)));
  };
  const outbox = new Outbox(await Spool.open(directory), maxBytes, process.host);
  const publisher = new Publisher(
    {
      bus: { produce } as Bus,
      writer: new ReportWriter({ probe: { id: 'gateway', key: privateKey } }),
      outbox,
      sourceCanWait,
      state: () => ({ catalogRevision: 0, modelVersion: 0, droppedPackets: 0 }),
    },
    process.host,
  );
  publisher.begin('first');
  onTestFinished(async () => {
    await publisher.close();
  });
  const received = () => state.batches.flatMap((batch) => batch.reports.flatMap(({ sequence }) => sequence ?? []));
  const delivered = async () => {
    await publisher.flush(process.host.stopping);
    return [...new Set(received())].sort((a, b) => a - b);
  };
  return { ...process, state, outbox, publisher, delivered };
}

test('with the bus at work, nothing touches the disk', async () => {
  const directory = folder();
  const { publisher, delivered } = await probe(directory, 'up');
  await publisher.publish(reports(0, 3000));
  expect(await delivered()).toEqual(numbers(0, 3000));
  expect(readdirSync(directory)).toEqual([]);
});

test.each(['refusing', 'silent'] as const)('what a %s bus leaves undelivered outlasts a crash', async (link) => {
  const directory = folder();
  const first = await probe(directory, link);
  await first.publisher.publish(reports(0, 50));
  await first.publisher.publish(reports(50, 50));
  await expect.poll(() => first.outbox.bytes > 0 && first.outbox.memoryBytes, SOON).toBe(0);
  appendFileSync(join(directory, readdirSync(directory)[0]), 'a write that the crash has torn');

  const second = await probe(directory, 'up');
  expect(await second.delivered()).toEqual(numbers(0, 100));
  expect(second.logged).toContain('part of the outbox is damaged');
  expect(readdirSync(directory)).toEqual([]);
});

test('a file that is gone holds up none of the others', async () => {
  const directory = folder();
  const { publisher, outbox, state, delivered, logged } = await probe(directory, 'refusing');
  for (let first = 0; first < 20_000; first += 500) await publisher.publish(reports(first, 500));
  await expect.poll(() => outbox.bytes > 0 && outbox.memoryBytes, SOON).toBe(0);
  rmSync(join(directory, readdirSync(directory)[0]));
  state.link = 'up';
  const arrived = await delivered();
  expect(arrived).toEqual(numbers(arrived[0], 20_000 - arrived[0]));
  expect(logged).toContain('part of the outbox is damaged');
});

test('a full outbox drops the oldest reports, and counts them here and for the cluster', async () => {
  const { publisher, outbox, state, delivered, metric } = await probe(folder(), 'refusing', 600_000);
  for (let first = 0; first < 20_000; first += 500) await publisher.publish(reports(first, 500));
  await expect.poll(() => outbox.dropped.reports > 0 && outbox.bytes <= 600_000, SOON).toBe(true);
  state.link = 'up';
  await delivered();
  const dropped = await metric('outbox_dropped_reports_total');
  expect(await delivered()).toEqual(numbers(dropped, 20_000 - dropped));
  expect(state.batches.map(({ origin }) => origin)).toContainEqual(
    expect.objectContaining({ droppedReports: dropped, droppedBytes: 1100 * dropped }),
  );
});

test('a source that can wait does, and loses nothing', async () => {
  const { publisher, outbox, state, delivered } = await probe(folder(), 'refusing', 100_000, true);
  const publishing = (async () => {
    for (let first = 0; first < 10_000; first += 500) await publisher.publish(reports(first, 500));
  })();
  await expect.poll(() => outbox.bytes > 0 && outbox.memoryBytes, SOON).toBe(0);
  expect(outbox.bytes).toBeLessThan(250_000);
  state.link = 'up';
  await publishing;
  expect(await delivered()).toEqual(numbers(0, 10_000));
});

test('a failing disk leaves the reports in memory', async () => {
  const directory = folder();
  const { publisher, state, delivered, logged } = await probe(directory, 'refusing');
  rmSync(directory, { recursive: true });
  await publisher.publish(reports(0, 10));
  await expect.poll(() => logged.join(), SOON).toContain('could not write the outbox');
  state.link = 'up';
  expect(await delivered()).toEqual(numbers(0, 10));
});

describe('the spool', () => {
  test('gives back what was put in, after a restart too', async () => {
    const parcel = fc.record({
      value: fc.nat(150_000).map((length) => Buffer.alloc(length, length % 251)),
      reports: fc.nat(),
      trafficBytes: fc.maxSafeNat(),
    });
    const roundTrip = fc.asyncProperty(
      fc.array(fc.array(parcel, { maxLength: 4 }), { maxLength: 3 }),
      async (writes) => {
        const directory = folder();
        for (const parcels of writes) await (await Spool.open(directory)).append(parcels);
        const read = [];
        for (const spool = await Spool.open(directory); !spool.isEmpty;) {
          const oldest = await spool.readOldest();
          read.push(...oldest.parcels);
          await spool.remove(oldest.read);
        }
        const comparable = ({ value, ...rest }: { value: Buffer }) => ({ ...rest, value: value.toString('latin1') });
        expect(read.map(comparable)).toEqual(writes.flat().map(comparable));
      },
    );
    await fc.assert(roundTrip, { numRuns: 10 });
  });

  test('is no longer for writes that failed', async () => {
    const parcel = { value: Buffer.from('report'), reports: 1, trafficBytes: 1 };
    const directory = join(folder(), 'gone');
    mkdirSync(directory);
    const failing = await Spool.open(directory);
    rmSync(directory, { recursive: true });
    await expect(failing.append([parcel])).rejects.toThrow('ENOENT');
    expect(failing.isEmpty).toBe(true);
  });

  test('keeps a segment that has grown while it was being sent', async () => {
    const spool = await Spool.open(folder());
    const parcel = { value: Buffer.from('report'), reports: 1, trafficBytes: 1 };
    await spool.append([parcel]);
    const { read } = await spool.readOldest();
    await spool.append([parcel]);
    await spool.remove(read);
    expect((await spool.readOldest()).parcels).toHaveLength(2);
  });
});

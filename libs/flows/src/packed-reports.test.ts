import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { RuleSet } from '@flowsieve/catalog';
import { readCatalog } from '@flowsieve/catalog/file';
import { streamSource } from '@flowsieve/packets';
import { expect, it } from 'vitest';
import { CaptureFlows } from './capture-flows.ts';
import type { FlowReport } from './flow-report.ts';
import { packReports, unpackReports } from './packed-reports.ts';

const fileOf = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const rules = new RuleSet(await readCatalog(fileOf('../../catalog/catalog.yaml')));
const distinctWindows = (reports: FlowReport[]) =>
  new Set(reports.flatMap(({ windows, earlierWindows }) => [...windows, ...earlierWindows])).size;

it.each([{ rules }, { firstPackets: 1, measureQuality: true, schedule: { intervalSeconds: 1 } }])(
  'gives another thread the same reports (%#)',
  async (options) => {
    const reports: FlowReport[] = [];
    const capture = streamSource([readFileSync(fileOf('../../../examples/home.pcap'))]);
    await new CaptureFlows({ maxFlows: 1000, ...options }).read(capture, (batch) => void reports.push(...batch));
    const received = unpackReports(structuredClone(packReports(reports)));
    const expected = reports.map(({ rule, ...report }) => ({
      ...report,
      rule: rule && { basis: rule.basis, application: { service: rule.application.service, id: rule.application.id } },
    }));
    expect(received.length).toBeGreaterThan(10);
    expect(received).toEqual(expected);
    expect(distinctWindows(received)).toBe(distinctWindows(reports));
  },
);

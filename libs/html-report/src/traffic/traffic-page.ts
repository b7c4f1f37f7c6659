import { PRIVATE_SERVICE } from '@flowsieve/catalog';
import type { Card, Page, Part } from '../page.ts';
import type { Device } from './devices.ts';
import { flowsCard } from './flows-card.ts';
import { hierarchyCards } from './hierarchy-cards.ts';
import { qualityCard } from './quality-card.ts';
import { ServiceTones } from './service-tones.ts';
import { timelineCard } from './timeline-card.ts';
import type { Traffic } from './traffic.ts';
import { largestFirst, Usage } from './usage.ts';

const LISTED_DEVICES = 1000;
const LISTED_WARNINGS = 5;

/** `warnings` say what the figures leave out. */
export function trafficPage(traffic: Traffic, source: string, warnings: readonly string[]): Page {
  const { total, startMs, endMs } = traffic;
  const page = { title: 'Traffic report', source, warnings: shortened(warnings) };
  if (total.flows === 0) return { ...page, warnings: ['No IP flows.', ...page.warnings], headlines: [], cards: [] };

  const services = largestFirst(traffic.services.values());
  const tones = new ServiceTones(services);
  const devices = traffic.devices.all();
  const unknownBytes = traffic.bases.get(null)?.bytes ?? 0;
  return {
    ...page,
    source: `${source}, from ${new Date(startMs).toUTCString().replace('GMT', 'UTC')}`,
    headlines: [
      { name: 'Download', value: total.down, unit: 'bytes' },
      { name: 'Upload', value: total.up, unit: 'bytes' },
      { name: 'Duration', value: (endMs - startMs) / 1000, unit: 'seconds' },
      { name: 'Flows', value: total.flows, unit: 'count' },
      { name: traffic.devices.isExact ? 'Devices' : 'Devices, at least', value: devices.length, unit: 'count' },
      { name: 'Bytes labelled', value: 1 - unknownBytes / total.bytes, unit: 'share' },
    ],
    cards: [
      timelineCard(traffic.timeSteps, tones),
      ...hierarchyCards(services, total.bytes, tones),
      devicesCard(devices, traffic.devices.isExact, tones),
      basisCard(traffic),
      qualityCard(services, tones),
      flowsCard(traffic, tones),
    ],
    footnote: traffic.services.has(PRIVATE_SERVICE)
      ? `Services that tell who is home or ill are all shown as "${PRIVATE_SERVICE}". --name-sensitive names them.`
      : undefined,
  };
}

function shortened(warnings: readonly string[]): string[] {
  const rest = warnings.length - LISTED_WARNINGS;
  return [...warnings.slice(0, LISTED_WARNINGS), ...(rest > 0 ? [`And ${rest} more, on standard error.`] : [])];
}

function devicesCard(devices: readonly Device[], isExact: boolean, tones: ServiceTones): Card {
  const listed = devices.slice(0, LISTED_DEVICES);
  const hasSubscribers = listed.some(({ subscriber }) => subscriber !== null);
  return {
    title: 'Devices',
    note:
      "A device is an address on the home's side." +
      (listed.length < devices.length ? ` These are the largest ${listed.length}.` : '') +
      (isExact ? '' : ' There were too many to follow, so each may have had more.'),
    isHalf: true,
    figures: [
      {
        kind: 'table',
        columns: [
          ...(hasSubscribers ? [{ name: 'Subscriber', isLink: true }] : []),
          { name: 'Address', isLink: true },
          { name: 'Flows', unit: 'count' },
          { name: 'Down', unit: 'bytes' },
          { name: 'Up', unit: 'bytes' },
          { name: 'Services' },
        ],
        rows: listed.map(({ subscriber, address, flows, down, up, services }) => [
          ...(hasSubscribers ? [subscriber] : []),
          address,
          flows,
          down,
          up,
          tones.parts(services).filter(({ value }) => value > 0),
        ]),
      },
    ],
  };
}

function basisCard({ bases, total }: Traffic): Card {
  const byRule = new Usage();
  for (const [basis, usage] of bases) if (basis !== null && basis !== 'model') byRule.add(usage);
  const parts = (measure: 'bytes' | 'flows'): Part[] => [
    { name: 'by rule', value: byRule[measure], tone: 0 },
    { name: 'by model', value: bases.get('model')?.[measure] ?? 0, tone: 1 },
    { name: 'not at all', value: bases.get(null)?.[measure] ?? 0, tone: 'unknown' },
  ];
  return {
    title: 'How traffic was labelled',
    note: 'A rule wins over a model, and an unsure model says nothing.',
    isHalf: true,
    figures: [
      { kind: 'shares', name: 'Bytes', parts: parts('bytes') },
      { kind: 'shares', name: 'Flows', parts: parts('flows') },
      {
        kind: 'table',
        columns: [
          { name: 'Basis', isLink: true },
          { name: 'Flows', unit: 'count' },
          { name: 'Bytes', unit: 'bytes' },
          { name: 'Share', unit: 'share' },
        ],
        rows: [...bases]
          .filter(([basis]) => basis !== null)
          .sort(([, a], [, b]) => b.bytes - a.bytes)
          .map(([basis, { flows, bytes }]) => [basis, flows, bytes, bytes / total.bytes]),
      },
    ],
  };
}

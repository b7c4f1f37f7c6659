import type { Board, Panel } from './layout.ts';
import { rate, share } from './queries.ts';

const BYTES = 'traffic_bytes_total';
const bits = (by?: string, where?: string): string => `8 * ${rate(BYTES, { by, where })}`;
const DIRECTIONS = { Download: 'direction="down"', Upload: 'direction="up"' };

export const traffic: Board = {
  title: 'Traffic',
  figures: [
    ...Object.entries(DIRECTIONS).map(([title, where]): Panel => ({
      title,
      description: 'IP traffic of all subscribers, as of when the exporter stored it.',
      unit: 'bps',
      queries: { [title]: bits(undefined, where) },
    })),
    {
      title: 'Flows',
      description: 'Flows that end each second.',
      unit: 'cps',
      queries: { flows: rate('traffic_flows_total') },
    },
    {
      title: 'Bytes with a label',
      description: 'The share of the last hour that a rule or a model put in a service.',
      unit: 'percentunit',
      queries: { labelled: share(BYTES, 'evidence!="unknown"', { over: '1h' }) },
    },
  ],
  graphs: [
    ...Object.entries(DIRECTIONS).map(([title, where]): Panel => ({
      title: `${title} by service`,
      description: 'A backlog shows as a dip and then a peak. The usage API books bytes at their true time.',
      unit: 'bps',
      isStacked: true,
      queries: { '{{service}}': bits('service', where) },
    })),
    {
      title: 'Busiest applications',
      description: 'The 15 with the most traffic at each moment, both directions together.',
      unit: 'bps',
      queries: { '{{service}}/{{application}}': `topk(15, ${bits('service, application', 'application!="unknown"')})` },
    },
    {
      title: 'Traffic by evidence',
      description: 'A rule proved the application or only the service, a model estimated it, or it is unknown.',
      unit: 'bps',
      isStacked: true,
      queries: { '{{evidence}}': bits('evidence') },
    },
    {
      title: 'Flows by service',
      description: 'Flows that end each second.',
      unit: 'cps',
      isStacked: true,
      queries: { '{{service}}': rate('traffic_flows_total', { by: 'service' }) },
    },
  ],
};

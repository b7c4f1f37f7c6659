import type { Board, Panel } from './layout.ts';
import { rate, ratio } from './queries.ts';

const POOR = 'quality_poor_seconds_total';
const JUDGED = 'quality_judged_seconds_total';
const SIDES = { home: 'between the probe and the device', network: 'between the probe and the server' };
/** Long flows report about once a minute. */
const over = '5m';

function mean(sum: string, count: string, by: string, where?: string): string {
  return ratio(rate(`quality_${sum}_total`, { by, where, over }), rate(`quality_${count}_total`, { by, where, over }));
}

export const quality: Board = {
  title: 'Quality',
  figures: Object.entries(SIDES).map(([side, path]) => ({
    title: `Poor time, ${side} side`,
    description: `The share of flows' time that missed their service's needs, with the cause ${path}.`,
    unit: 'percentunit',
    queries: { [side]: ratio(rate(POOR, { where: `side="${side}"`, over }), rate(JUDGED, { over })) },
  })),
  graphs: [
    {
      title: 'Poor time by service',
      description: "The share of flows' time that missed the catalog's needs. The usage API names the subscribers.",
      unit: 'percentunit',
      queries: { '{{service}}': mean('poor_seconds', 'judged_seconds', 'service') },
    },
    {
      title: 'Poor flows by cause',
      description: 'How many flows are poor at once, on average.',
      unit: 'short',
      isStacked: true,
      queries: { '{{side}} {{cause}}': rate(POOR, { by: 'side, cause', over }) },
    },
    ...Object.entries(SIDES).map(([side, path]): Panel => ({
      title: `Round-trip time, ${side} side`,
      description: `The mean ${path}.`,
      unit: 's',
      queries: { '{{service}}': mean('rtt_seconds', 'rtt_samples', 'service', `side="${side}"`) },
    })),
    {
      title: 'Loss',
      description: 'TCP segments and RTP packets that were lost or sent again.',
      unit: 'percentunit',
      queries: { '{{service}} {{direction}}': mean('lost_packets', 'packets', 'service, direction') },
    },
    {
      title: 'Jitter',
      description: 'The mean over RTP streams.',
      unit: 's',
      queries: { '{{service}} {{direction}}': mean('jitter_seconds', 'jitter_samples', 'service, direction') },
    },
  ],
};

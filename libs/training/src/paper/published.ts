import type { MatrixResult, Reproduction } from './reproduce.ts';

export const MATRIX_SIZES = ['full', 'reduced'] as const;

const DRAWN = 10_200;
const TIMED_PACKETS = 22_626;

/** The paper's own figures: Table II, Figures 4 and 5, and the text on Figure 6. Its video service is YouTube. */
export const PUBLISHED: {
  full: MatrixResult;
  reduced: MatrixResult;
  time_saved: number;
  single_service_least: number;
} = {
  full: {
    services: {
      chat: { maximum: 0.9997, average: 0.9995, minimum: 0.9994, errors: 5.4, drawn: DRAWN },
      'video-streaming': { maximum: 0.9916, average: 0.9907, minimum: 0.9897, errors: 93.4, drawn: DRAWN },
    },
    seconds: 5.5,
    timed_packets: TIMED_PACKETS,
  },
  reduced: {
    services: {
      chat: { maximum: 0.9914, average: 0.9901, minimum: 0.9894, errors: 91, drawn: DRAWN },
      'video-streaming': { maximum: 0.9933, average: 0.9925, minimum: 0.9915, errors: 74.6, drawn: DRAWN },
    },
    seconds: 2,
    timed_packets: TIMED_PACKETS,
  },
  time_saved: 0.63,
  single_service_least: 0.85,
};

interface SideBySide {
  /** The paper's, ours, and ours with flows kept apart. */
  runs: Omit<typeof PUBLISHED, 'single_service_least'>[];
  cases: { service: string; size: (typeof MATRIX_SIZES)[number] }[];
}

export function sideBySide(result: Reproduction): SideBySide {
  const cases = Object.keys(result.full.services).flatMap((service) => MATRIX_SIZES.map((size) => ({ service, size })));
  return { runs: [PUBLISHED, result, result.flows_apart], cases };
}

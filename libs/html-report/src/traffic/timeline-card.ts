import type { Card } from '../page.ts';
import type { ServiceTones } from './service-tones.ts';
import { MAX_STEPS, type TimeSteps } from './time-steps.ts';

export function timelineCard({ steps, stepMs }: TimeSteps, tones: ServiceTones): Card {
  const shown = withSilences([...steps.keys()].sort((a, b) => a - b));
  const columns = shown.map((step) => tones.parts(step === null ? undefined : steps.get(step)));
  return {
    title: 'Traffic over time',
    note: 'Both directions. Click a name to hide its traffic.',
    figures: [
      {
        kind: 'timeline',
        stepMs,
        times: shown.map((step) => (step === null ? null : step * stepMs)),
        series: tones.parts().map(({ name, tone }, index) => ({
          name,
          tone,
          values: columns.map((parts) => Math.round((parts[index].value * 8000) / stepMs)),
        })),
      },
    ],
  };
}

/** Fills in the quiet steps, shortest silences first, while there is room. A null takes the place of each other one. */
function withSilences(busy: number[]): (number | null)[] {
  const silences = busy.map((step, index) => (index === 0 ? 0 : step - busy[index - 1] - 1));
  let room = MAX_STEPS;
  const tooLong = silences.toSorted((a, b) => a - b).find((length) => (room -= length) < 0 && length > 1) ?? Infinity;
  return busy.flatMap((step, index) => {
    const length = silences[index];
    return length >= tooLong ? [null, step] : Array.from({ length: length + 1 }, (_, at) => step - length + at);
  });
}

import { FlowsieveError } from '@flowsieve/errors';
import type { JobProgress } from '@flowsieve/proto/trainer';
import { Progress } from './progress.ts';

/** Shows the progress of a trainer's job, and returns the field that its last response has. */
export async function resultOf<Response extends { progress?: JobProgress }, Field extends keyof Response>(
  responses: AsyncIterable<Response>,
  field: Field,
): Promise<NonNullable<Response[Field]>> {
  const bar = new Progress();
  try {
    for await (const { progress, [field]: result } of responses) {
      if (result) return result;
      if (progress) bar.update(progress.fraction, progress.step);
    }
  } finally {
    bar.clear();
  }
  throw new FlowsieveError('unavailable', 'the trainer stopped before it had finished');
}

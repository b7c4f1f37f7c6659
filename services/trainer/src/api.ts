import { setTimeout as sleep } from 'node:timers/promises';
import { type Application, applicationPath, type Catalog } from '@flowsieve/catalog';
import { discoveryToMessage } from '@flowsieve/discovery';
import { FlowsieveError } from '@flowsieve/errors';
import type { JobProgress, TrainerServiceService } from '@flowsieve/proto/trainer';
import type { Handlers } from '@flowsieve/rpc/server';
import { MIN_FLOWS_PER_LABEL } from '@flowsieve/training';
import type { Groups } from './groups.ts';
import type { Workshop } from './jobs/workshop.ts';
import type { Learner } from './learner.ts';
import type { Sample } from './sample/sample.ts';

const PROGRESS_MILLISECONDS = 500;
/** An entry that was added a moment ago may still be on its way here. */
const CATALOG_WAIT = { tries: 30, milliseconds: 100 };

interface Parts {
  sample: Sample;
  learner: Learner;
  groups: Groups;
  workshop: Workshop;
  learnsSensitive: boolean;
  catalog: () => Catalog;
  /** Stores the sample. */
  save: () => Promise<void>;
}

export function trainerApi(parts: Parts): Handlers<TrainerServiceService> {
  const { sample, learner, groups, workshop } = parts;

  /** The work goes on if the caller leaves. */
  async function* progressUntil(work: Promise<unknown>, signal: AbortSignal): AsyncIterable<JobProgress | undefined> {
    const isDone = work.then(() => true);
    while (!(await Promise.race([isDone, sleep(PROGRESS_MILLISECONDS, false, { signal })]))) yield workshop.progress;
  }

  return {
    getTrainer: {
      roles: ['reader'],
      handle: () => ({
        labels: sample.labels(),
        unknownFlows: sample.unknownFlows,
        progress: workshop.progress,
        runs: learner.runs,
      }),
    },
    train: {
      roles: [],
      async *handle(_, { signal }) {
        const run = learner.run('request');
        for await (const progress of progressUntil(run, signal)) yield { progress };
        yield { run: await run };
      },
    },
    listGroups: {
      roles: ['reader'],
      async *handle(_, { signal }) {
        const list = groups.list();
        for await (const progress of progressUntil(list, signal)) yield { progress };
        yield { groups: discoveryToMessage(await list) };
      },
    },
    acceptGroup: {
      roles: [],
      async handle({ group, application, dryRun }) {
        const flows = groups.flowsOf(group).length;
        if (flows < MIN_FLOWS_PER_LABEL)
          throw new FlowsieveError(
            'precondition',
            `only ${flows} of the group's flows are still kept: list the groups again`,
          );
        refuseSensitive(application, parts);
        if (dryRun) return { flows };
        const found = await findApplication(application, parts);
        // Its service may have come only now.
        refuseSensitive(application, parts);
        groups.accept(group, found);
        await parts.save();
        learner.run('accepted-group').catch(() => undefined);
        return { flows };
      },
    },
  };
}

function refuseSensitive(path: string, { catalog, learnsSensitive }: Parts): void {
  const [service] = path.split('/');
  if (learnsSensitive || !catalog().services.some(({ id, sensitive }) => sensitive && id === service)) return;
  const cause = `${service} is sensitive, and the trainer keeps such flows only with --learn-sensitive`;
  throw new FlowsieveError('precondition', cause);
}

async function findApplication(path: string, { catalog }: Parts): Promise<Application> {
  for (let tries = 0; tries < CATALOG_WAIT.tries; tries++) {
    const application = catalog().applications.find((each) => applicationPath(each) === path);
    if (application) return application;
    await sleep(CATALOG_WAIT.milliseconds);
  }
  throw new FlowsieveError(
    'not-found',
    `the catalog has no application ${JSON.stringify(path.slice(0, 130))}: add it first`,
  );
}

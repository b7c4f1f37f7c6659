import type { Board } from './layout.ts';
import { rate, series, share } from './queries.ts';

const CHECKS = 'model_checks_total';
const over = '1h';
const accuracy = (by?: string): string => share(CHECKS, 'result="right"', { by, where: 'result!="unknown"', over });
const answered = (by?: string): string => share(CHECKS, 'result!="unknown"', { by, over });
const unknownFlows = share('classified_flows_total', 'service="unknown"', { over });

export const models: Board = {
  title: 'Models',
  figures: [
    {
      title: 'Live accuracy',
      description: "Of the service model's answers on flows that rules labelled, the share that agrees. Last hour.",
      unit: 'percentunit',
      queries: { accuracy: accuracy() },
    },
    {
      title: 'Answered',
      description: 'The share of those flows on which the model was sure enough to answer. Last hour.',
      unit: 'percentunit',
      queries: { answered: answered() },
    },
    {
      title: 'Unknown flows',
      description: 'Flows that neither a rule nor a model labelled. Last hour.',
      unit: 'percentunit',
      queries: { unknown: unknownFlows },
    },
    {
      title: 'Promoted version',
      description: '`flowsieve models list` says where it came from.',
      unit: 'none',
      queries: { version: `max(${series('catalog_promoted_model_version')})` },
    },
  ],
  graphs: [
    {
      title: 'Live accuracy by service',
      description: 'By the service that the rule proved, over an hour.',
      unit: 'percentunit',
      queries: { '{{service}}': accuracy('service') },
    },
    {
      title: 'Answered by service',
      description: 'A fall here is the first sign that an application has changed.',
      unit: 'percentunit',
      queries: { '{{service}}': answered('service') },
    },
    {
      title: 'Unknown share',
      description: 'Over an hour. `flowsieve discover` groups what is unknown.',
      unit: 'percentunit',
      queries: { flows: unknownFlows, bytes: share('traffic_bytes_total', 'evidence="unknown"', { over }) },
    },
    {
      title: 'Flows by basis',
      description: 'What each label rests on. As names are hidden, the model takes over from the rules.',
      unit: 'cps',
      isStacked: true,
      queries: { '{{basis}}': rate('classified_flows_total', { by: 'basis' }) },
    },
    {
      title: 'Training runs',
      description: "By outcome, over a day. The trainer's log gives each one's reason.",
      unit: 'none',
      isStacked: true,
      queries: { '{{outcome}}': `round(sum by (outcome) (increase(${series('trainer_runs_total')}[1d])))` },
    },
    {
      title: "The trainer's sample",
      description: 'Rule-labelled flows to learn from, and unknown ones to group.',
      unit: 'short',
      queries: { '{{kind}}': `max by (kind) (${series('trainer_sample_flows')})` },
    },
    {
      title: 'Model versions in use',
      description: 'The oldest that any pod of each kind serves. One that stays behind could not load the new set.',
      unit: 'none',
      queries: { '{{component}}': `min by (component) (${series('model_version')})` },
    },
    {
      title: 'Inference devices',
      description: 'Pods by where their models run.',
      unit: 'none',
      queries: {
        '{{component}}: {{backend}} on {{device}}': `count by (component, backend, device) (${series('inference_backend_info')})`,
      },
    },
  ],
};

// Leaves five applications out of both the catalog and the training, and looks for them among the unknown flows.
import { applicationPath, RuleSet } from '@flowsieve/catalog';
import { discover, isUnknown } from '@flowsieve/discovery';
import { percent, textTable } from '@flowsieve/export';
import { CaptureFlows } from '@flowsieve/flows';
import { Labeller, loadBackend } from '@flowsieve/models';
import {
  type Example,
  findLabelledCaptures,
  groupBy,
  holdOutLatest,
  isLearnable,
  Random,
  readExamples,
  ShapeTraining,
  TRAINING_TRACKER_OPTIONS,
} from '@flowsieve/training';
import { catalog as fullCatalog, labelledFlows, QUIET } from './labelled-flows.ts';

/** The grouping was tuned on five others. */
const LEFT_OUT = [
  'calls/teams',
  'chat/wechat',
  'device-control/tuya',
  'music-streaming/spotify',
  'social-media/reddit',
];
/** A sixth of what the built-in model sees. A weaker model leaves more flows unknown, which makes grouping harder. */
const SAMPLES = 500_000;
const PURE = 0.8;

const folder = process.argv.at(2);
if (folder === undefined) {
  console.error('usage: npm run bench:discovery -- TRAINING_DIR');
  process.exit(2);
}

const pathOf = ({ service, application }: Example): string => `${service}/${application ?? ''}`;
const applications = fullCatalog.applications.filter((each) => !LEFT_OUT.includes(applicationPath(each)));
const catalog = { ...fullCatalog, applications };
const backend = await loadBackend('wasm');
const taught = (await labelledFlows(folder)).filter((each) => isLearnable(each) && !LEFT_OUT.includes(pathOf(each)));
const training = new ShapeTraining(backend, holdOutLatest(taught), { samples: SAMPLES }, new Random(1));
const models = await training.trial(() => undefined);
const captures = await findLabelledCaptures([folder], fullCatalog);

for (const hideNames of [false, true]) {
  const reader = new CaptureFlows({ ...TRAINING_TRACKER_OPTIONS, rules: new RuleSet(catalog), hideNames });
  const { examples } = await readExamples(captures, reader, QUIET);
  const labelled = new Labeller(backend, models, catalog).label(examples.map(({ report }) => report));
  const unknown = examples.filter((_, index) => isUnknown(labelled[index]));
  const reports = unknown.map(({ report }) => report);
  const { members } = await discover(backend, models, reports, new Random(1), () => undefined);
  const groups = [...members.values()].map((rows) => {
    const [[path, own]] = [...groupBy(rows, (row) => pathOf(unknown[row]))].sort(([, a], [, b]) => b.length - a.length);
    return { path, flows: rows.length, purity: own.length / rows.length };
  });
  const rows = LEFT_OUT.map((path) => {
    const own = groups.filter((group) => group.path === path);
    const pure = own.filter(({ purity }) => purity >= PURE);
    const counts = [examples, unknown].map((flows) => flows.filter((each) => pathOf(each) === path).length);
    const inPure = Math.round(pure.reduce((sum, { flows, purity }) => sum + flows * purity, 0));
    return [path, ...counts, own.at(0)?.flows ?? 0, percent(own.at(0)?.purity ?? null), pure.length, inPure];
  });
  const title = hideNames ? 'NAMES HIDDEN' : 'WITH NAMES';
  const header = [title, 'FLOWS', 'UNKNOWN', 'LARGEST GROUP', 'ITS PURITY', 'GROUPS OVER 80%', 'FLOWS IN THOSE'];
  console.log(`${textTable([header, ...rows], 'l')}${groups.length} groups among ${unknown.length} unknown flows.\n`);
}

// Leaves five applications out of both the catalog and the training, and looks for them among the unknown flows.
import { RuleSet } from '@flowsieve/catalog';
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

/** Each under every service, or chat/teams would claim the calls. The grouping was tuned on five others. */
const LEFT_OUT = ['teams', 'wechat', 'tuya', 'spotify', 'reddit'];
/** A sixth of what the built-in model sees. A weaker model leaves more flows unknown, which makes grouping harder. */
const SAMPLES = 500_000;
const PURE = 0.8;

const folder = process.argv.at(2);
if (folder === undefined) {
  console.error('usage: npm run bench:discovery -- TRAINING_DIR');
  process.exit(2);
}

const idOf = ({ application }: Example): string => application ?? '';
const applications = fullCatalog.applications.filter((each) => !LEFT_OUT.includes(each.id));
const catalog = { ...fullCatalog, applications };
const backend = await loadBackend('wasm');
const taught = (await labelledFlows(folder)).filter((each) => isLearnable(each) && !LEFT_OUT.includes(idOf(each)));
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
    const [[id, own]] = [...groupBy(rows, (row) => idOf(unknown[row]))].sort(([, a], [, b]) => b.length - a.length);
    return { id, flows: rows.length, purity: own.length / rows.length };
  });
  const rows = LEFT_OUT.map((id) => {
    const own = groups.filter((group) => group.id === id);
    const pure = own.filter(({ purity }) => purity >= PURE);
    const counts = [examples, unknown].map((flows) => flows.filter((each) => idOf(each) === id).length);
    const inPure = Math.round(pure.reduce((sum, { flows, purity }) => sum + flows * purity, 0));
    return [id, ...counts, own.at(0)?.flows ?? 0, percent(own.at(0)?.purity ?? null), pure.length, inPure];
  });
  const title = hideNames ? 'NAMES HIDDEN' : 'WITH NAMES';
  const header = [title, 'FLOWS', 'UNKNOWN', 'LARGEST GROUP', 'ITS PURITY', 'GROUPS OVER 80%', 'FLOWS IN THOSE'];
  console.log(`${textTable([header, ...rows], 'l')}${groups.length} groups among ${unknown.length} unknown flows.\n`);
}

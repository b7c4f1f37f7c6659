// Service labels on the same flows: flowsieve, ndpiReader and a nearest-neighbour baseline.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { percent, textTable } from '@flowsieve/export';
import { type Evaluation, type Example, keyOfReport, oneForEachLabel, type Score, score } from '@flowsieve/training';
import { catalog, labelledFlows } from './labelled-flows.ts';
import { Ndpi } from './ndpi.ts';
import { nearestNeighbour } from './nearest-neighbour.ts';
import { copyForPeer } from './peer-copy.ts';
import { FLOWSIEVE } from './programs.ts';

const [trainingFolder, ...testFolders] = process.argv.slice(2);
if (testFolders.length === 0) {
  console.error('usage: npm run bench:accuracy -- TRAINING_DIR TEST_DIR...');
  process.exit(2);
}

const ndpi = new Ndpi(catalog);
const nearest = nearestNeighbour(await labelledFlows(trainingFolder));
const scratch = mkdtempSync(join(tmpdir(), 'flowsieve-bench-'));
try {
  for (const folder of testFolders) await compare(folder);
} finally {
  rmSync(scratch, { recursive: true });
}

async function compare(folder: string): Promise<void> {
  const flows = oneForEachLabel(await labelledFlows(folder));
  const scoreOf = (answerOf: (example: Example) => string | null): Score =>
    score(flows.map((flow) => ({ truth: flow.service, answer: answerOf(flow), likeliest: null, bytes: flow.bytes })));
  const ours = (...options: string[]): Score => {
    const json = execFileSync(process.execPath, [FLOWSIEVE, 'evaluate', folder, '--format=json', ...options], {
      encoding: 'utf8',
    });
    return (JSON.parse(json) as Evaluation).service;
  };
  const peer = async (hideNames: boolean): Promise<Score> => {
    const verdicts = new Map<string, Map<string, string>>();
    const copy = join(scratch, 'copy.pcap');
    for (const capture of new Set(flows.map((flow) => flow.capture))) {
      await copyForPeer(capture, copy, hideNames);
      verdicts.set(capture, ndpi.verdicts(copy, scratch));
    }
    return scoreOf(({ capture, report, service }) =>
      ndpi.answer(verdicts.get(capture)?.get(keyOfReport(report)), service),
    );
  };
  const scores = {
    flowsieve: ours(),
    ndpiReader: await peer(false),
    'flowsieve, names hidden': ours('--hide-names'),
    'ndpiReader, names hidden': await peer(true),
    'flowsieve, models alone': ours('--model-only'),
    'nearest neighbour': scoreOf(nearest),
  };
  const rows = Object.entries(scores).map(([name, { by_flows, by_bytes, top1, macro_f1 }]) => [
    name,
    ...[by_flows.right, by_flows.wrong, by_flows.unknown, by_bytes.right, top1 || null].map((share) => percent(share)),
    macro_f1.toFixed(2),
  ]);
  console.log(`${folder}: ${flows.length} flows`);
  console.log(textTable([['', 'RIGHT', 'WRONG', 'UNKNOWN', 'BYTES RIGHT', 'TOP-1', 'MACRO-F1'], ...rows], 'l'));
}

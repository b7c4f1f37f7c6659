import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { classify, parseRows, ROOT, scratchFolder } from '../cli.ts';
import { corpus } from '../corpus/corpus.ts';

const CAPTURE = corpus('full/netflix.pcap');

const PROGRAM = `
import { createClassifier, type Flow, FlowsieveError } from 'flowsieve';

const classifier = await createClassifier({ hideNames: false });
for await (const flow of classifier.classify(${JSON.stringify(CAPTURE)})) console.log(JSON.stringify(flow satisfies Flow));
// @ts-expect-error The declarations are more than "any".
new FlowsieveError('no-such-code', '');
`;

/** Without what `npm run` has put there, which would let the checkout's own programs be found. */
const USERS_ENVIRONMENT = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_)|NODE_)/.test(name))),
  npm_config_local_prefix: undefined,
  PATH: process.env.PATH?.split(':')
    .filter((folder) => !folder.endsWith('node_modules/.bin'))
    .join(':'),
  // Any attempt to compile fails.
  CC: 'false',
  CXX: 'false',
};

function run(cwd: string, program: string, ...args: string[]) {
  return execFileSync(program, args, { cwd, env: USERS_ENVIRONMENT, encoding: 'utf8', stdio: 'pipe' });
}

function tarball() {
  const folder = scratchFolder();
  run(ROOT, 'npm', 'pack', '--pack-destination', folder);
  return join(folder, readdirSync(folder)[0]);
}

/** Of the last commit. */
function gitUrl() {
  return `git+${pathToFileURL(ROOT).href}#${run(ROOT, 'git', 'rev-parse', 'HEAD').trim()}`;
}

test.each([tarball, gitUrl].map((source) => [source.name, source] as const))('installs from a %s', (_, source) => {
  const project = scratchFolder({ 'package.json': '{ "type": "module" }', 'program.ts': PROGRAM });
  run(project, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', source());
  const installed = join(project, 'node_modules/.bin/flowsieve');

  const expected = classify([CAPTURE]);
  expect(expected.some(({ application }) => application === 'netflix')).toBe(true);
  expect(parseRows(run(project, installed, 'classify', '--format=ndjson', CAPTURE))).toEqual(expected);
  expect(run(project, installed, '--version')).toBe(`${manifest.version}\n`);

  // The embedded database and the gRPC server come from the registry, not from the bundle.
  const places = ['--state-dir=state', '--listen=127.0.0.1:0', '--metrics-listen=127.0.0.1:0'];
  const log = run(project, 'sh', '-c', '"$@" 2>&1', 'sh', installed, 'up', '--once', '--file', CAPTURE, ...places);
  expect(log).toMatch(new RegExp(`"flows":${expected.length},.*"msg":"stopped"`, 's'));

  run(project, join(ROOT, 'node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', 'program.ts');
  expect(parseRows(run(project, 'node', 'program.js'))).toEqual(expected);
  expect(run(project, 'node', '--print', 'typeof require("flowsieve").createClassifier')).toBe('function\n');

  // Every part of the command loads, so none needs a package that only the checkout has.
  const dist = join(project, 'node_modules/flowsieve/services/cli/dist');
  const parts = readdirSync(dist).filter((name) => /-.*\.cjs$/.test(name));
  const loadAll = `for (const part of ${JSON.stringify(parts)}) require('./' + part)`;
  run(dist, 'node', '--eval', loadAll, 'flowsieve', '--version');
  for (const proto of run(ROOT, 'git', 'ls-files', '*.proto').split('\n')) {
    expect(existsSync(join(project, 'node_modules/flowsieve', proto)), proto).toBe(true);
  }

  const lock = readFileSync(join(project, 'package-lock.json'), 'utf8');
  const { packages } = JSON.parse(lock) as { packages: Record<string, { hasInstallScript?: boolean }> };
  // These two scripts only check a version, and that a prebuilt binary loads.
  const scripted = Object.keys(packages).filter(
    (name) => packages[name].hasInstallScript && !/(protobufjs|koffi)$/.test(name),
  );
  expect(scripted).toEqual([]);
});

import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { FLOWSIEVE, output, ROOT, SAMPLE, scratchFolder } from '../cli.ts';
import { codeBlocksOf, PAGES } from '../docs.ts';
import { ServiceProcess } from '../servers/service.ts';

const state = mkdtempSync(join(tmpdir(), 'flowsieve-test-'));
const up = new ServiceProcess('up', ['--file', join(ROOT, SAMPLE), '--paced', '--loop', '--state-dir', state]);
await up.start();
afterAll(async () => {
  await up.stop();
  rmSync(state, { recursive: true });
});

const usageHasCome = () =>
  expect
    .poll(() => output(['usage', '--server', up.address]), { timeout: 120_000, interval: 1000 })
    .toContain('video-streaming');

/** Runs code in a project that has the package and the examples. */
function newProject() {
  const cwd = scratchFolder();
  const links = {
    examples: join(ROOT, 'examples'),
    'node_modules/flowsieve': ROOT,
    'node_modules/.bin/flowsieve': FLOWSIEVE,
    'node_modules/.bin/tsx': join(ROOT, 'node_modules/.bin/tsx'),
  };
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    symlinkSync(target, join(cwd, name));
  }
  const env = {
    ...process.env,
    PATH: `${cwd}/node_modules/.bin:${process.env.PATH}`,
    XDG_STATE_HOME: cwd,
    FLOWSIEVE_SERVER: up.address,
    FLOWSIEVE_LISTEN: '127.0.0.1:0',
    FLOWSIEVE_METRICS_LISTEN: '127.0.0.1:0',
  };
  return async (language: string, code: string) => {
    const [program, ...args] =
      language === 'js' ? ['node', '--input-type=module', '-e'] : ['bash', '-euo', 'pipefail', '-c'];
    const script = code.replaceAll('127.0.0.1:7400', up.address);
    return (await promisify(execFile)(program, [...args, script], { cwd, env })).stdout;
  };
}

const runnable = (page: string) => codeBlocksOf(page).filter(({ marker }) => marker?.startsWith('run'));

test.each(PAGES.filter((page) => runnable(page).length > 0))('the examples of %s run', async (page) => {
  const run = newProject();
  for (const { language, text, marker } of runnable(page)) {
    if (marker === 'run with up') await usageHasCome();
    await expect(run(language, text), text).resolves.toBeTypeOf('string');
  }
});

test('the TypeScript client gets an answer from each service', async () => {
  await usageHasCome();
  expect(await newProject()('sh', 'tsx examples/grpc/client.ts')).toMatch(
    /^calls are marked AF41\n.*video-streaming used [1-9]\d+ bytes\n.*local has a flow of \w/s,
  );
});

import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import manifest from '../package.json' with { type: 'json' };
import { classify, FLOWSIEVE, flowsieve, output, parseRows, ROOT, SAMPLE, scratchFolder } from './cli.ts';

it('prints its version, and its exit codes', () => {
  expect(output(['--version'])).toBe(`${manifest.version}\n`);
  expect(output(['--help'])).toMatch(/Examples:.*Exit codes:/s);
});

it("gives a service's options as help", () => {
  expect(output(['help', 'serve', 'catalog'])).toContain('--database-url');
});

it.each([
  [['clasify'], 'classify'],
  [['help', 'explian'], 'explain'],
  [['classify', SAMPLE, '--fromat', 'csv'], '--format'],
])('suggests what %j meant', (args, meant) => {
  const { status, stdout, stderr } = flowsieve(args);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain(`Did you mean ${meant}?`);
});

it('writes results only, in plain text, when piped', () => {
  const { stdout, stderr } = flowsieve(['classify', SAMPLE, '--report', join(scratchFolder(), 'report.html')]);
  expect(stderr).toBe('');
  expect(stdout).toMatch(/^[ -~\n]+$/);
});

describe('a stop', () => {
  const MANY_SAMPLES = new Array<string>(5000).fill(SAMPLE);

  function start(args: string[]) {
    const child = spawn(process.execPath, [FLOWSIEVE, 'classify', ...args], { cwd: ROOT });
    onTestFinished(() => void child.kill('SIGKILL'));
    return child;
  }

  async function outcome(child: ChildProcessWithoutNullStreams) {
    const text = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) child[name].on('data', (chunk) => (text[name] += String(chunk)));
    const [status, signal] = (await once(child, 'close')) as [number | null, string | null];
    return { ...text, status, signal };
  }

  it.each(['SIGINT', 'SIGTERM'] as const)('by %s on a quiet pipe gives the open flows', async (signal) => {
    const child = start(['--format=ndjson', '-']);
    const ended = outcome(child);
    // The sample is larger than a pipe's buffer, so the command is reading by the time that this is written.
    await new Promise((resolve) => child.stdin.write(readFileSync(join(ROOT, SAMPLE)), resolve));
    // Twice, as under npx.
    child.kill(signal);
    child.kill(signal);
    const { stdout, ...end } = await ended;
    expect(end).toEqual({ status: null, signal, stderr: '' });
    expect(parseRows(stdout)).toHaveLength(classify([SAMPLE]).length);
  });

  it('by Ctrl-C among files gives whole rows, and a report that says so', async () => {
    const report = join(scratchFolder(), 'report.html');
    const child = start(['--format=ndjson', '--report', report, ...MANY_SAMPLES]);
    child.stdout.once('data', () => child.kill('SIGINT'));
    const { stdout, ...end } = await outcome(child);
    expect(end).toEqual({ status: null, signal: 'SIGINT', stderr: '' });
    const rows = parseRows(stdout).length;
    expect(rows).toBeLessThan(MANY_SAMPLES.length * classify([SAMPLE]).length);
    expect(readFileSync(report, 'utf8')).toMatch(new RegExp(`Stopped before the end.*"name":"Flows","value":${rows},`));
  });

  it('by a closed pipe is quiet, and still writes the report', () => {
    const report = join(scratchFolder(), 'report.html');
    const command = [process.execPath, FLOWSIEVE, 'classify', '-f', 'csv', '--report', report, ...MANY_SAMPLES];
    const run = spawnSync('bash', ['-c', 'set -o pipefail; "$@" | head -n 1', 'bash', ...command], {
      cwd: ROOT,
      encoding: 'utf8',
    });
    expect(run).toMatchObject({ status: 0, stderr: '' });
    expect(readFileSync(report, 'utf8')).toContain('Stopped before the end');
  });
});

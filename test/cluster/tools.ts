import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { ROOT } from '../cli.ts';

export const TOOLS = process.env.FLOWSIEVE_CLUSTER_TOOLS ?? '/var/tmp/flowsieve-cluster-tools';

export const CHART = 'helm/flowsieve';
/** Finds what scripts/install-cluster-tools.sh installs. */
export const TOOLS_ENV = { ...process.env, PATH: `${String(process.env.PATH)}:${TOOLS}/bin` };

/** Runs a program in the repository's root and returns its output. A failure's message has that too. */
export async function run([program, ...args]: string[], input?: string, env: object = {}): Promise<string> {
  const running = promisify(execFile)(program, args, { cwd: ROOT, env: { ...TOOLS_ENV, ...env }, maxBuffer: 1 << 28 });
  running.child.stdin?.end(input);
  try {
    return (await running).stdout;
  } catch (error) {
    const { message, stdout } = error as Error & { stdout?: string };
    throw new Error(`${message}\n${stdout ?? ''}`, { cause: error });
  }
}

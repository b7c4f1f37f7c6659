import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../cli.ts';
import { run, TOOLS_ENV } from './tools.ts';

const KAFKA_JARS = process.env.FLOWSIEVE_TEST_KAFKA ?? '/var/tmp/flowsieve-kafka';

export interface Cluster {
  /** Holds the kubeconfig and the components' logs, and goes with the cluster. */
  folder: string;
  /** Runs a program in the node's namespaces, where Services have their names. */
  run(command: string[], input?: string): Promise<string>;
  /** The same, for one that ends with the cluster at the latest. */
  spawn(command: string[]): ChildProcessWithoutNullStreams;
  stop(): Promise<void>;
}

/** Assembles the images and starts a one-node cluster that has them. It also ends if this process does. */
export async function startCluster(): Promise<Cluster> {
  const folder = await mkdtemp(join(tmpdir(), 'flowsieve-cluster-'));
  await run(['scripts/install-kafka.sh', KAFKA_JARS]);
  await run(['test/cluster/node/images.sh', join(folder, 'images'), KAFKA_JARS]);
  const node = spawn('test/cluster/node/run.sh', [folder], { cwd: ROOT, env: TOOLS_ENV });
  const closed = once(node, 'close');
  let complaints = '';
  node.stderr.on('data', (chunk) => (complaints += String(chunk)));
  await Promise.race([once(node.stdout, 'data'), closed]);
  if (node.exitCode !== null) throw new Error(`the cluster did not start; its logs are in ${folder}\n${complaints}`);

  const first = (await readFile(`/proc/${String(node.pid)}/task/${String(node.pid)}/children`, 'utf8')).trim();
  const enter = ['nsenter', `--target=${first}`, '--net', '--mount', '--pid', `--wdns=${ROOT}`];
  const env = { KUBECONFIG: join(folder, 'kubeconfig'), KUBECACHEDIR: join(folder, 'cache') };
  return {
    folder,
    run: (command, input) => run([...enter, ...command], input, env),
    spawn: (command) => spawn(enter[0], [...enter.slice(1), ...command], { env: { ...TOOLS_ENV, ...env } }),
    async stop() {
      node.stdin.end();
      await closed;
      await rm(folder, { recursive: true });
    },
  };
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { type Daemon, PATIENCE, run, startDaemon } from './daemons.ts';

export interface Switch {
  target: string;
  vsctl: (...args: string[]) => string;
  ofctl: (command: string, ...args: string[]) => string;
  /** Ours only. */
  rules: () => string[];
  log: () => string;
  restart: () => Promise<void>;
}

export const inside = (namespace: string): string[] => ['ip', 'netns', 'exec', namespace];

/** Without a namespace the switch has a dummy datapath, which touches no interface of the host. */
export async function startSwitch(folder: string, namespace?: string): Promise<Switch> {
  const database = `unix:${folder}/db.sock`;
  const vsctl = (...args: string[]): string => run('ovs-vsctl', `--db=${database}`, '--timeout=30', ...args);
  run('ovsdb-tool', 'create', join(folder, 'db'));
  await startDaemon(['ovsdb-server', 'db', `--remote=p${database}`], folder);
  await expect.poll(() => existsSync(join(folder, 'db.sock')), PATIENCE).toBe(true);
  const daemon = ['ovs-vswitchd', database, '--disable-system'];
  const start = (): Promise<Daemon> =>
    startDaemon(namespace ? [...inside(namespace), ...daemon] : [...daemon, '--enable-dummy'], folder);
  let vswitchd = await start();
  vsctl('add-br', 'br0', '--', 'set', 'bridge', 'br0', `datapath_type=${namespace ? 'netdev' : 'dummy'}`);
  const target = `unix:${folder}/br0.mgmt`;
  const ofctl = (command: string, ...args: string[]): string =>
    run('ovs-ofctl', '-O', 'OpenFlow13', command, target, ...args);
  return {
    target,
    vsctl,
    ofctl,
    rules: () => ofctl('dump-flows').match(/cookie=0x666c7376.*/g) ?? [],
    log: () => vswitchd.output(),
    restart: async () => {
      await vswitchd.stop();
      vswitchd = await start();
    },
  };
}

import { mkdtempSync, rmSync } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import type { Namespace } from './network.ts';
import { Program } from './program.ts';

const FLOWSIEVE = fileURLToPath(new URL('../../services/cli/bin/flowsieve.cjs', import.meta.url));
/** Free, since each probe has a namespace of its own. */
const METRICS = '127.0.0.1:7506';

export const QUEUES = fileURLToPath(new URL('../../examples/gateway/queues.sh', import.meta.url));

/** `flowsieve serve capture`. */
export class Probe extends Program {
  private readonly namespace: Namespace;

  /** `wrapper` is options of setpriv, and then any command that runs another. */
  constructor(namespace: Namespace, options: string[], wrapper: string[] = []) {
    const state = mkdtempSync(join(tmpdir(), 'flowsieve-probe-'));
    const command = [
      process.execPath,
      FLOWSIEVE,
      'serve',
      'capture',
      '--metrics-listen',
      METRICS,
      '--state-dir',
      state,
    ];
    super(namespace, [...wrapper, ...command, ...options]);
    void this.ended.then(() => {
      rmSync(state, { recursive: true });
    });
    this.namespace = namespace;
  }

  async started(): Promise<this> {
    await this.until('it has started', () => this.stderr.includes('"msg":"started"'));
    await this.untilCapturing();
    return this;
  }

  /** The sum over all labels. */
  async metric(name: string): Promise<number> {
    this.namespace.enter();
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      get(`http://${METRICS}/metrics`, { agent: false }, resolve).on('error', reject);
    });
    const samples = [...(await text(response)).matchAll(new RegExp(`^${name}(?:{.*})? (\\S+)$`, 'gm'))];
    if (samples.length === 0) throw new Error(`there is no metric ${name}`);
    return samples.reduce((sum, [, value]) => sum + Number(value), 0);
  }
}

import { randomInt } from 'node:crypto';
import type { Socket } from 'node:net';
import type { FlowReport } from '@flowsieve/flows';
import { Command, flowMod, match } from './openflow.ts';
import { flowMatches, type Forwarding } from './rules.ts';
import type { SdnSettings } from './settings.ts';
import { COOKIE, COOKIE_MASK, SwitchSession } from './switch-session.ts';

/** Each report of a flow renews its rules, so none outlives a lost controller by more than this. */
export const HARD_SECONDS = 300;
const RULES_PER_FLOW = 2;
const RECONNECT_MILLISECONDS = 1000;
const CHECK_MILLISECONDS = 10_000;
const STOP_MILLISECONDS = 2000;
const EVERY_BIT = 2n ** 64n - 1n;

export class SwitchCounters {
  /** Sent to the switch, renewals included. */
  addedRules = 0;
  removedRules = 0;
  /** Verdicts that found the limit of rules reached. */
  droppedVerdicts = 0;
  /** Lost connections, and messages that the switch refused. */
  errors = 0;
  lastError: string | null = null;
  /** The rest are gauges: the rules wanted now, and whether the switch is taking them. */
  rules = 0;
  isReady = false;
}

interface MarkedFlow {
  matches: Buffer[];
  /** Undefined once the rules are to go. */
  actions: Buffer | undefined;
  /** The `end` of the report that decided, since reports come out of order. */
  asOf: number;
  renewedAt: number;
}

/** Holds the rules that one switch should have, and sends the changes as fast as the switch takes them. */
export class ManagedSwitch {
  readonly counters = new SwitchCounters();
  private readonly settings: SdnSettings;
  private readonly dial: () => Socket;
  private readonly onError: (cause: string) => void;
  /** Its lower half tells this process's rules from those of other replicas. */
  private readonly cookie = COOKIE | BigInt(randomInt(2 ** 32));
  private readonly flows = new Map<string, MarkedFlow>();
  private readonly changed = new Map<string, MarkedFlow>();
  private session: SwitchSession | undefined;
  private forwarding: Forwarding | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isStopped = false;

  constructor(settings: SdnSettings, dial: () => Socket, onError: (cause: string) => void) {
    this.settings = settings;
    this.dial = dial;
    this.onError = onError;
  }

  readonly start = (): void => {
    const socket = this.dial();
    const session = new SwitchSession(socket, this.settings.openflowTable, {
      onForwarding: (forwarding) => {
        this.follow(forwarding);
      },
      onRefusal: this.fail,
    });
    this.session = session;
    this.timer = setInterval(() => {
      this.forgetOld();
      session.check();
    }, CHECK_MILLISECONDS);
    let reason = 'it closed the connection';
    socket.on('drain', this.flush);
    socket.on('error', ({ message }) => (reason = message));
    socket.on('close', () => {
      clearInterval(this.timer);
      this.session = undefined;
      this.counters.isReady = false;
      if (this.isStopped) return;
      this.fail(reason);
      this.forgetOld();
      this.timer = setTimeout(this.start, RECONNECT_MILLISECONDS);
    });
  };

  /** Without `actions`, the flow loses its rules. */
  set(report: FlowReport, actions: Buffer | undefined): void {
    const key = `${report.protocol} ${report.client.join()} ${report.clientPort} ${report.server.join()} ${report.serverPort}`;
    const known = this.flows.get(key);
    if (known ? known.asOf > report.end : !actions) return;
    if (!known && (this.flows.size + 1) * RULES_PER_FLOW > this.settings.openflowMaxRules) {
      this.counters.droppedVerdicts++;
      return;
    }
    const flow = { matches: known?.matches ?? flowMatches(report), actions, asOf: report.end, renewedAt: Date.now() };
    this.flows.set(key, flow);
    this.changed.set(key, flow);
    // What the switch cannot be told now expires there by itself.
    if (!actions && !this.counters.isReady) this.forget(key);
  }

  readonly flush = (): void => {
    const { counters, forwarding, cookie } = this;
    const { openflowTable: table, openflowIdleSeconds: idleSeconds } = this.settings;
    const socket = this.session?.socket;
    socket?.cork();
    for (const [key, { matches, actions }] of this.changed) {
      if (!socket || !forwarding || !counters.isReady || socket.writableNeedDrain) break;
      const change = actions
        ? { command: Command.add, idleSeconds, hardSeconds: HARD_SECONDS, instructions: forwarding.after(actions) }
        : { command: Command.deleteStrict, cookieMask: COOKIE_MASK };
      for (const match of matches) socket.write(flowMod({ ...change, table, cookie, match }));
      counters[actions ? 'addedRules' : 'removedRules'] += RULES_PER_FLOW;
      if (actions) this.changed.delete(key);
      else this.forget(key);
    }
    socket?.uncork();
    counters.rules = this.flows.size * RULES_PER_FLOW;
  };

  /** Takes this process's rules off the switch. */
  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.timer);
    const socket = this.session?.socket;
    if (!socket) return;
    const closed = new Promise((resolve) => socket.once('close', resolve));
    const deadline = setTimeout(() => socket.destroy(), this.counters.isReady ? STOP_MILLISECONDS : 0);
    if (this.counters.isReady) socket.end(this.removeAll(EVERY_BIT));
    this.counters.isReady = false;
    await closed;
    clearTimeout(deadline);
  }

  private follow(forwarding: Forwarding | undefined): void {
    if (this.isStopped) return;
    const isSame = forwarding && this.forwarding?.instructions.equals(forwarding.instructions);
    if (isSame && this.counters.isReady) return;
    // Rules that forward in the old way must go at once, whichever replica made them.
    if (this.forwarding && !isSame) this.session?.socket.write(this.removeAll(COOKIE_MASK));
    this.forwarding = forwarding;
    this.counters.isReady = forwarding !== undefined;
    if (!forwarding) {
      this.fail(
        `table ${this.settings.openflowTable} needs an entry of priority 0 that matches every packet, ` +
          'and no other entry of priority 0 or 1',
      );
    }
    for (const [key, flow] of this.flows) this.changed.set(key, flow);
    this.flush();
  }

  private removeAll(cookieMask: bigint): Buffer {
    const table = this.settings.openflowTable;
    return flowMod({ command: Command.delete, table, cookie: this.cookie, cookieMask, match: match([]) });
  }

  private forget(key: string): void {
    this.flows.delete(key);
    this.changed.delete(key);
  }

  private forgetOld(): void {
    const oldest = Date.now() - HARD_SECONDS * 1000;
    for (const [key, { renewedAt }] of this.flows) if (renewedAt < oldest) this.forget(key);
    this.flush();
  }

  private readonly fail = (reason: string): void => {
    this.counters.errors++;
    this.counters.lastError = reason;
    this.onError(reason);
  };
}

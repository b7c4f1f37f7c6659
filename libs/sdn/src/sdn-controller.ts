import { connect, type Socket } from 'node:net';
import { connect as connectTls, createSecureContext, type SecureContext } from 'node:tls';
import type { Service } from '@flowsieve/catalog';
import { FlowsieveError, parseFile } from '@flowsieve/errors';
import type { LabelledFlow } from '@flowsieve/models';
import { ManagedSwitch, type SwitchCounters } from './managed-switch.ts';
import { markingActions } from './rules.ts';
import type { SdnSettings } from './settings.ts';
import { parseAssignment, type SwitchAssignment } from './switch-address.ts';

const MAX_PEM_BYTES = 1 << 20;

export interface SwitchStatus {
  target: string;
  /** Kept up to date. */
  counters: Readonly<SwitchCounters>;
}

/** Turns service verdicts into OpenFlow rules. It connects out to each switch, and listens on nothing. */
export class SdnController {
  readonly switches: SwitchStatus[] = [];
  onError: ((target: string, cause: string) => void) | undefined;
  private readonly settings: SdnSettings;
  private readonly byTarget = new Map<string, ManagedSwitch>();
  private readonly bySubscriber = new Map<string, ManagedSwitch[]>();
  private readonly queues: Map<string, number>;
  private readonly actions = new WeakMap<Service, Buffer>();
  private secureContext: SecureContext | undefined;

  constructor(settings: SdnSettings) {
    this.settings = settings;
    const queues = settings.openflowQueue.map((text) => text.split('='));
    this.queues = new Map(queues.map(([service, queue]) => [service, Number(queue)]));
    for (const assignment of settings.openflow.flatMap((text) => parseAssignment(text) ?? [])) {
      const { subscriber, target } = assignment;
      let managed = this.byTarget.get(target);
      if (!managed) {
        managed = new ManagedSwitch(
          settings,
          () => this.dial(assignment),
          (cause) => this.onError?.(target, cause),
        );
        this.byTarget.set(target, managed);
        this.switches.push({ target, counters: managed.counters });
      }
      this.bySubscriber.set(subscriber, [...(this.bySubscriber.get(subscriber) ?? []), managed]);
    }
  }

  /** Does not wait for the switches. One that is down shows in its counters, and is tried again. */
  async start(): Promise<void> {
    const { openflowCaFile, openflowCertFile, openflowKeyFile } = this.settings;
    const [ca, cert, key] = await Promise.all(
      [openflowCaFile, openflowCertFile, openflowKeyFile].map(
        async (path) => path && parseFile(path, MAX_PEM_BYTES, String),
      ),
    );
    try {
      this.secureContext = createSecureContext({ ca, cert, key });
    } catch (error) {
      throw new FlowsieveError('bad-input', `the OpenFlow certificate or key: ${(error as Error).message}`, error);
    }
    for (const managed of this.byTarget.values()) managed.start();
  }

  /** Takes reports of any kind, and returns at once. */
  send(flows: readonly LabelledFlow[]): void {
    const touched = new Set<ManagedSwitch>();
    for (const { report, service } of flows) {
      if (report.subscriber === null) continue;
      const { subscriber } = report;
      for (const managed of this.bySubscriber.get(subscriber) ??
        this.bySubscriber.get(subscriber.split('/')[0]) ??
        []) {
        managed.set(report, service && report.kind !== 'final' ? this.actionsFor(service) : undefined);
        touched.add(managed);
      }
    }
    for (const managed of touched) managed.flush();
  }

  async stop(): Promise<void> {
    await Promise.all([...this.byTarget.values()].map((managed) => managed.stop()));
  }

  /** Most flows are of services with the default DSCP. A rule for each would only fill the table. */
  private actionsFor(service: Service): Buffer | undefined {
    let actions = this.actions.get(service);
    if (!actions) {
      const dscp = this.settings.openflowKeepDscp || service.dscp === 0 ? undefined : service.dscp;
      this.actions.set(service, (actions = markingActions(dscp, this.queues.get(service.id))));
    }
    return actions.length > 0 ? actions : undefined;
  }

  private dial({ address, isTls }: SwitchAssignment): Socket {
    return isTls ? connectTls({ ...address, secureContext: this.secureContext }) : connect(address);
  }
}

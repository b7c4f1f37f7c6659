import { EventEmitter, once } from 'node:events';
import { type Catalog, disclosedLabel, PRIVATE_SERVICE, UNKNOWN_SERVICE } from '@flowsieve/catalog';
import { FlowsieveError } from '@flowsieve/errors';
import type { LabelledFlow } from '@flowsieve/models';
import { protocolName } from '@flowsieve/packets';
import type { Verdict, WatchVerdictsRequest, WatchVerdictsResponse } from '@flowsieve/proto/verdicts';
import { scopeOf } from '@flowsieve/usage/opt-outs';

/** A slow client loses verdicts, and never holds the classifier back. */
const MAX_WAITING_VERDICTS = 50_000;
/** Keeps a response well under gRPC's default limit of 4 MB. */
const MAX_RESPONSE_VERDICTS = 2000;

/** A filter that can never match is a mistake, and would look like a quiet network. */
export function checkFilter({ services }: WatchVerdictsRequest, catalog: Catalog): void {
  for (const id of services.filter((each) => each !== UNKNOWN_SERVICE && each !== PRIVATE_SERVICE)) {
    const service = catalog.services.find((each) => each.id === id);
    if (!service) throw new FlowsieveError('not-found', `the catalog has no service ${JSON.stringify(id)}`);
    if (service.sensitive) {
      throw new FlowsieveError('bad-input', `${id} is sensitive, so its flows show only as "${PRIVATE_SERVICE}"`);
    }
  }
}

/** One client's stream of verdicts. */
export class Watcher {
  private readonly subscribers: ReadonlySet<string>;
  private readonly services: ReadonlySet<string>;
  private readonly waiting: Verdict[] = [];
  private readonly events = new EventEmitter<{ offer: [] }>();
  private lost = 0;

  constructor({ subscribers, services }: WatchVerdictsRequest) {
    this.subscribers = new Set(subscribers);
    this.services = new Set(services);
  }

  offer(flows: readonly LabelledFlow[]): void {
    for (const flow of flows) {
      if (!this.wants(flow)) continue;
      if (this.waiting.length < MAX_WAITING_VERDICTS) this.waiting.push(toVerdict(flow));
      else this.lost++;
    }
    this.events.emit('offer');
  }

  async *responses(signal: AbortSignal): AsyncGenerator<WatchVerdictsResponse> {
    for (;;) {
      while (this.waiting.length === 0) await once(this.events, 'offer', { signal });
      const { lost } = this;
      this.lost = 0;
      yield { verdicts: this.waiting.splice(0, MAX_RESPONSE_VERDICTS), lost };
    }
  }

  private wants(flow: LabelledFlow): boolean {
    const { subscribers, services } = this;
    const subscriber = flow.report.subscriber ?? '';
    return (
      (subscribers.size === 0 || subscribers.has(subscriber) || subscribers.has(scopeOf(subscriber))) &&
      (services.size === 0 || services.has(disclosedLabel(flow, false).service ?? UNKNOWN_SERVICE))
    );
  }
}

function toVerdict(flow: LabelledFlow): Verdict {
  const { report } = flow;
  const label = disclosedLabel(flow, false);
  // A mark or a basis could tell one sensitive service from another.
  const details = label.service === PRIVATE_SERVICE ? undefined : flow;
  return {
    subscriber: report.subscriber ?? '',
    kind: report.kind,
    protocol: protocolName(report.protocol),
    start: new Date(report.start / 1000),
    end: new Date(report.end / 1000),
    class: label.class ?? '',
    service: label.service ?? '',
    application: label.application ?? '',
    confidence: details?.confidence ?? undefined,
    basis: details?.basis ?? '',
    dscp: details?.service?.dscp,
    bytesUp: report.clientIsHome ? report.bytesUp : report.bytesDown,
    bytesDown: report.clientIsHome ? report.bytesDown : report.bytesUp,
  };
}

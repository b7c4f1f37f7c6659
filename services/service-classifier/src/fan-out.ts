import type { Bus, Message } from '@flowsieve/bus';
import { type Service, UNKNOWN_SERVICE } from '@flowsieve/catalog';
import type { LabelledFlow } from '@flowsieve/models';
import { type FlowBatch, type ReceivedReports, serviceTopic, writeLabelled } from '@flowsieve/reports';

/** Sorts labelled flows into their services' topics. */
export class FanOut {
  private readonly bus: Bus;
  private readonly clusterKey: Buffer;
  private readonly existing = new Set<string>();

  constructor(bus: Bus, clusterKey: Buffer) {
    this.bus = bus;
    this.clusterKey = clusterKey;
  }

  async createTopics(services: readonly (Service | null)[]): Promise<void> {
    const missing = [null, ...services].map(topicOf).filter((topic) => !this.existing.has(topic));
    if (missing.length > 0) await this.bus.ensureTopics(missing);
    for (const topic of missing) this.existing.add(topic);
  }

  /** `flows` holds the labels of the batches' reports, in their order. */
  async messagesOf(batches: readonly ReceivedReports[], flows: readonly LabelledFlow[]): Promise<Message[]> {
    const byService = new Map<Service | null, FlowBatch[]>();
    let first = 0;
    for (const batch of batches) {
      for (const part of splitByService(batch, flows, first)) {
        const parts = byService.get(part.service) ?? [];
        byService.set(part.service, parts);
        parts.push(part);
      }
      first += batch.reports.length;
    }
    await this.createTopics([...byService.keys()]);
    return [...byService].flatMap(([service, parts]) => writeLabelled(topicOf(service), parts, this.clusterKey));
  }
}

export function topicOf(service: Service | null): string {
  return serviceTopic(service?.id ?? UNKNOWN_SERVICE);
}

function splitByService(batch: ReceivedReports, flows: readonly LabelledFlow[], first: number): FlowBatch[] {
  const { probe, scope, origin, messages } = batch;
  // It still brings the probe's counters.
  if (messages.length === 0) return [{ probe, scope, origin, service: null, flows: [] }];
  const parts = new Map<Service | null, FlowBatch>();
  for (let position = 0; position < messages.length; position++) {
    const message = messages[position];
    const { report, service, confidence, basis, application, applicationBasis } = flows[first + position];
    let part = parts.get(service);
    if (!part) parts.set(service, (part = { probe, scope, origin, service, flows: [] }));
    part.flows.push({ report, service, confidence, basis, application, applicationBasis, message, position });
  }
  return [...parts.values()];
}

import { type Consumer, Serial } from '@flowsieve/bus';
import type { Host } from '@flowsieve/runtime';

/** One consumer for each of a changing list of services. */
export class ConsumerSet {
  private readonly host: Host;
  private readonly open: (service: string) => Promise<Consumer>;
  private readonly consumers = new Map<string, Consumer>();
  private readonly changes = new Serial();

  constructor(host: Host, open: (service: string) => Promise<Consumer>) {
    this.host = host;
    this.open = open;
    host.readyWhen('consumer groups', () => [...this.consumers.values()].every(({ isRunning }) => isRunning));
    host.onStop(() => this.changes.run(() => this.close([...this.consumers.keys()])));
  }

  /** `list` is asked once earlier changes are done, so the last call decides. */
  serve(list: () => Promise<string[]>): Promise<void> {
    return this.changes.run(async () => {
      const wanted = new Set(await list());
      if (this.host.stopping.aborted) return;
      const added = [...wanted].filter((service) => !this.consumers.has(service));
      const removed = [...this.consumers.keys()].filter((service) => !wanted.has(service));
      for (const service of added) this.consumers.set(service, await this.open(service));
      await this.close(removed);
      if (added.length + removed.length > 0) this.host.log.info({ services: [...wanted] }, 'serving');
    });
  }

  private async close(services: readonly string[]): Promise<void> {
    await Promise.all(services.map(async (service) => this.consumers.get(service)?.stop()));
    for (const service of services) this.consumers.delete(service);
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import { FlowsieveError } from '@flowsieve/errors';
import type { Kafka } from 'kafkajs';
import type { Logger } from 'pino';
import { type Access, Link } from './link.ts';

/** Enough for a connection that was dropped while idle, or a partition's change of leader. */
const RETRY_PAUSES_MILLISECONDS = [20, 250];
/** After a failure this slow the broker is away, and the caller should hear of it. */
const QUICK_FAILURE_MILLISECONDS = 5000;

/** A producer or an admin client that connects when it is first used, and anew after each failure. */
export class RenewedClient<Client extends { connect(): Promise<void> }> {
  private readonly access: Access;
  private readonly log: Logger;
  private readonly create: (kafka: Kafka) => Client;
  private current: { link: Link; client: Promise<Client> } | undefined;
  private isClosed = false;

  constructor(access: Access, log: Logger, create: (kafka: Kafka) => Client) {
    this.access = access;
    this.log = log;
    this.create = create;
  }

  async use<Result>(work: (client: Client) => Promise<Result>): Promise<Result> {
    const start = performance.now();
    for (let attempt = 0; ; attempt++) {
      const used = (this.current ??= this.connect());
      try {
        return await work(await used.client);
      } catch (error) {
        used.link.cut();
        if (this.current === used) this.current = undefined;
        const pause = RETRY_PAUSES_MILLISECONDS.at(attempt);
        if (!pause || this.isClosed || performance.now() - start > QUICK_FAILURE_MILLISECONDS) throw this.named(error);
        await sleep(pause);
      }
    }
  }

  close(): void {
    this.isClosed = true;
    this.current?.link.cut();
  }

  private connect(): { link: Link; client: Promise<Client> } {
    const link = new Link(this.access, this.log);
    if (this.isClosed) link.cut();
    const client = this.create(link.kafka);
    return { link, client: client.connect().then(() => client) };
  }

  private named(error: unknown): FlowsieveError {
    const { message, errors } = error as Error & { errors?: Error[] };
    const cause = errors?.at(0)?.message ?? message;
    return new FlowsieveError('unavailable', `Kafka at ${this.access.brokers.join(',')}: ${cause}`, error);
  }
}

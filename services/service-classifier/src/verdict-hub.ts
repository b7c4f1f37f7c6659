import { type Bus, type Consumer, type Message, Serial } from '@flowsieve/bus';
import type { WatchVerdictsRequest, WatchVerdictsResponse } from '@flowsieve/proto/verdicts';
import { type FlowBatch, readLabelled, Refusal } from '@flowsieve/reports';
import type { RpcClient } from '@flowsieve/rpc';
import type { Host } from '@flowsieve/runtime';
import type { Feed } from '@flowsieve/serving';
import { FlowsieveError } from '@flowsieve/errors';
import { followOptOuts } from '@flowsieve/usage/follow-opt-outs';
import type { OptOuts } from '@flowsieve/usage/opt-outs';
import { topicOf } from './fan-out.ts';
import { checkFilter, Watcher } from './watcher.ts';

/** Each costs the classifier a look at every verdict. */
const MAX_WATCHERS = 64;

interface Sources {
  bus: Bus;
  clusterKey: Buffer;
  exporterApi: RpcClient | undefined;
  feed: Feed;
}

/** Reads the services' topics while anyone watches, so that each replica has the whole cluster's verdicts. */
export class VerdictHub {
  private readonly sources: Sources;
  private readonly host: Host;
  private readonly watchers = new Set<Watcher>();
  private readonly followers: Consumer[] = [];
  private readonly followed = new Set<string>();
  private optOuts: OptOuts | undefined;
  private readonly changes = new Serial();

  constructor(sources: Sources, host: Host) {
    this.sources = sources;
    this.host = host;
    host.metrics.gaugeOf('verdict_watchers', 'Open verdict streams', () => this.watchers.size);
    sources.feed.onChange(() => void host.persist('follow new topics', () => this.adjust()).catch(host.fail));
    host.onStop(() => {
      this.watchers.clear();
      return this.stopFollowing();
    });
  }

  async *watch(filter: WatchVerdictsRequest, signal: AbortSignal): AsyncGenerator<WatchVerdictsResponse> {
    if (!this.sources.exporterApi) {
      throw new FlowsieveError('precondition', 'the classifier needs --exporter-address, to know who has opted out');
    }
    checkFilter(filter, this.sources.feed.current.catalog);
    if (this.watchers.size >= MAX_WATCHERS) {
      throw new FlowsieveError('limit', `this replica has ${MAX_WATCHERS} verdict streams, which is its limit`);
    }
    const watcher = new Watcher(filter);
    this.watchers.add(watcher);
    try {
      await this.adjust();
      yield { verdicts: [], lost: 0 };
      yield* watcher.responses(signal);
    } finally {
      this.watchers.delete(watcher);
      this.adjust().catch(() => undefined);
    }
  }

  /** One change at a time, so that no topic is followed twice. */
  private adjust(): Promise<void> {
    return this.changes.run(() => (this.watchers.size > 0 ? this.followAll() : this.stopFollowing()));
  }

  private async followAll(): Promise<void> {
    const { bus, exporterApi, feed } = this.sources;
    this.optOuts ??= exporterApi && (await followOptOuts(exporterApi, this.host));
    const topics = [null, ...feed.current.catalog.services].map(topicOf).filter((topic) => !this.followed.has(topic));
    if (topics.length === 0) return;
    await bus.ensureTopics(topics);
    this.followers.push(await bus.follow(topics, this.deliver));
    for (const topic of topics) this.followed.add(topic);
  }

  private async stopFollowing(): Promise<void> {
    this.followed.clear();
    await Promise.all(this.followers.splice(0).map((follower) => follower.stop()));
  }

  private readonly deliver = (messages: Message[]): void => {
    const flows = messages
      .flatMap((message) => this.read(message))
      .flatMap((batch) => batch.flows)
      .filter(({ report }) => this.optOuts?.withholds(report.subscriber, report.countedFrom) === false);
    for (const watcher of this.watchers) watcher.offer(flows);
  };

  private read(message: Message): FlowBatch[] {
    try {
      return readLabelled(message, this.sources.clusterKey);
    } catch (error) {
      // The application classifier sends it to the dead letters.
      if (error instanceof Refusal) return [];
      throw error;
    }
  }
}

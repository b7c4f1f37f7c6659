import { type Database, migrate, type Queryable } from '@flowsieve/database';
import type * as api from '@flowsieve/proto/usage';
import { eraseSubscriber } from './erasure.ts';
import { ingest } from './ingest.ts';
import { beginReading } from './ledger-rows.ts';
import { queryLoss } from './loss-query.ts';
import { MIGRATIONS } from './migrations.ts';
import { type Calendar, calendarOf, checkTimeZone, type ResolvedPeriod, resolvePeriod } from './period.ts';
import { checkSubscriber, latestOptOut, listOptOuts, setOptOut } from './privacy.ts';
import type { UsageBatch } from './probe-boots.ts';
import { queryQuality } from './quality-query.ts';
import type { Tally } from './tally.ts';
import { expire, Folder, reclaim, setTimeZone } from './upkeep.ts';
import { queryUsage } from './usage-query.ts';

export interface StoreOptions {
  billingTimeZone: string;
  usageRetentionMonths: number;
  nameSensitive: boolean;
}

/** Usage, quality, loss and privacy choices. Any number of stores may share a database. */
export class UsageStore {
  private readonly database: Database;
  private readonly options: StoreOptions;
  private readonly hourOffsetSeconds: number;
  private readonly folder = new Folder();

  private constructor(database: Database, options: StoreOptions, hourOffsetSeconds: number) {
    this.database = database;
    this.options = options;
    this.hourOffsetSeconds = hourOffsetSeconds;
  }

  static async open(database: Database, options: StoreOptions): Promise<UsageStore> {
    checkTimeZone(options.billingTimeZone);
    const { hourOffsetSeconds } = await calendarOf(database, options.billingTimeZone);
    await migrate(database, 'usage', MIGRATIONS);
    await setTimeZone(database, options.billingTimeZone);
    return new UsageStore(database, options, hourOffsetSeconds);
  }

  ingest(batches: readonly UsageBatch[]): Promise<Tally> {
    const { hourOffsetSeconds, options } = this;
    return ingest(this.database, batches, { hourOffsetSeconds, nameSensitive: options.nameSensitive });
  }

  /** One step of folding and of expiry. Returns whether more is waiting. No answer depends on the folding. */
  async keepUp(): Promise<boolean> {
    const isBehind = await this.folder.step(this.database);
    const hasExpired = await expire(this.database, this.options.usageRetentionMonths);
    if (hasExpired) await reclaim(this.database);
    return hasExpired || isBehind;
  }

  usage(request: api.QueryUsageRequest): Promise<api.QueryUsageResponse> {
    return this.read(request, async (transaction, period, calendar) => ({
      rows: await queryUsage(transaction, calendar, period, request),
    }));
  }

  async statement(request: api.GetStatementRequest): Promise<api.GetStatementResponse> {
    const { subscriber } = request;
    checkSubscriber(subscriber);
    return this.read(request, async (transaction, period, calendar) => {
      const by = (...groupBy: string[]): Promise<api.UsageRow[]> =>
        queryUsage(transaction, calendar, period, { groupBy, subscriber, services: [], limit: 0 });
      return {
        subscriber,
        services: await by('service'),
        applications: await by('application'),
        total: (await by())[0],
        losses: await queryLoss(transaction, period, subscriber),
        optOut: await latestOptOut(transaction, subscriber, period.whole.hour[0]),
      };
    });
  }

  quality(request: api.QueryQualityRequest): Promise<api.QueryQualityResponse> {
    return this.read(request, async (transaction, period) => ({
      rows: await queryQuality(transaction, period, request),
    }));
  }

  loss(request: api.QueryLossRequest): Promise<api.QueryLossResponse> {
    return this.read(request, async (transaction, period) => ({
      losses: await queryLoss(transaction, period, request.subscriber),
    }));
  }

  optOuts({ knownEtag }: api.ListOptOutsRequest): Promise<api.ListOptOutsResponse> {
    return this.database.transaction(async (transaction) => {
      await beginReading(transaction);
      return listOptOuts(transaction, knownEtag);
    });
  }

  setOptOut({ subscriber, optedOut }: api.SetOptOutRequest): Promise<api.SetOptOutResponse> {
    return setOptOut(this.database, subscriber, optedOut);
  }

  async erase({ subscriber, wholeScope }: api.EraseSubscriberRequest): Promise<api.EraseSubscriberResponse> {
    const deletedRows = await eraseSubscriber(this.database, subscriber, wholeScope);
    await reclaim(this.database);
    return { deletedRows };
  }

  private read<Answer>(
    request: { period?: api.Period },
    answer: (transaction: Queryable, period: ResolvedPeriod, calendar: Calendar) => Promise<Answer>,
  ): Promise<Answer & { period: api.Period }> {
    return this.database.transaction(async (transaction) => {
      await beginReading(transaction);
      // Not our own setting: in a rolling update another replica may have changed the zone.
      const [{ time_zone }] = await transaction.query<{ time_zone: string }>('select time_zone from usage_settings');
      const calendar = await calendarOf(transaction, time_zone);
      const period = await resolvePeriod(transaction, calendar, request.period);
      return { ...(await answer(transaction, period, calendar)), period: period.stated };
    });
  }
}

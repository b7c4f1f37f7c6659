/** Only ever append. test/postgres/fixtures holds dumps of earlier versions, which must always open. */
export const MIGRATIONS = [
  `
  create table usage_settings (time_zone text not null);
  create table usage_months (start timestamptz primary key, first_stored timestamptz not null default now());

  create table probe_boots (
    probe text collate "C",
    boot text collate "C",
    scope text collate "C" not null,
    -- The first number of each range of reports that was counted, and the number after its last.
    counted jsonb not null default '[]',
    missing_reports bigint not null default 0,
    dropped_packets bigint not null default 0,
    dropped_reports bigint not null default 0,
    dropped_bytes bigint not null default 0,
    first_report timestamptz,
    last_report timestamptz,
    last_stored timestamptz not null default now(),
    primary key (probe, boot)
  ) with (fillfactor = 70);

  create table opt_outs (subscriber text collate "C" primary key, until timestamptz);

  create table usage_journal (
    subscriber text collate "C" not null,
    start timestamptz not null,
    service text collate "C" not null,
    application text collate "C" not null,
    evidence smallint not null,
    bytes_up bigint not null, bytes_down bigint not null, packets bigint not null, flows bigint not null
  );
  create table usage_hourly (like usage_journal, primary key (subscriber, start, service, application, evidence))
    with (fillfactor = 90);
  create table usage_daily (like usage_hourly including indexes) with (fillfactor = 80);
  create table usage_monthly (like usage_hourly including indexes) with (fillfactor = 70);
  create table usage_subscribers_daily (
    subscriber text collate "C",
    start timestamptz,
    evidence smallint,
    bytes_up bigint not null, bytes_down bigint not null, packets bigint not null, flows bigint not null,
    primary key (subscriber, start, evidence)
  ) with (fillfactor = 80);
  create table usage_services_hourly (like usage_journal) with (fillfactor = 80);
  alter table usage_services_hourly drop subscriber, add primary key (start, service, application, evidence);

  create table quality_journal (
    subscriber text collate "C" not null,
    start timestamptz not null,
    service text collate "C" not null,
    judged_ms bigint not null,
    home_delay_ms bigint not null, home_jitter_ms bigint not null, home_loss_ms bigint not null,
    network_delay_ms bigint not null, network_jitter_ms bigint not null, network_loss_ms bigint not null,
    rtt_samples_up bigint not null, rtt_samples_down bigint not null,
    rtt_microseconds_up bigint not null, rtt_microseconds_down bigint not null,
    prompt_samples_up bigint not null, prompt_samples_down bigint not null,
    prompt_microseconds_up bigint not null, prompt_microseconds_down bigint not null,
    numbered_up bigint not null, numbered_down bigint not null,
    missed_up bigint not null, missed_down bigint not null,
    repeated_up bigint not null, repeated_down bigint not null,
    jitter_samples_up bigint not null, jitter_samples_down bigint not null,
    jitter_microseconds_up bigint not null, jitter_microseconds_down bigint not null,
    busy_bytes_up bigint not null, busy_bytes_down bigint not null,
    busy_microseconds_up bigint not null, busy_microseconds_down bigint not null
  );
  create table quality_hourly (like quality_journal, primary key (subscriber, start, service)) with (fillfactor = 90);
  create table quality_daily (like quality_hourly including indexes) with (fillfactor = 80);
  create table quality_monthly (like quality_hourly including indexes) with (fillfactor = 70);

  create table loss_journal (
    -- The probe's scope.
    subscriber text collate "C" not null,
    start timestamptz not null,
    probe text collate "C" not null,
    dropped_packets bigint not null, dropped_reports bigint not null, dropped_bytes bigint not null
  );
  create table loss_hourly (like loss_journal, primary key (subscriber, start, probe));

  create index on usage_hourly (start);
  create index on usage_daily (start);
  create index on usage_monthly (start);
  create index on usage_subscribers_daily (start);
  create index on quality_hourly (start);
  create index on quality_daily (start);
  create index on quality_monthly (start);
  create index on loss_hourly (start);
  `,
  `
  create table usage_subscribers_monthly (like usage_subscribers_daily including indexes) with (fillfactor = 70);
  insert into usage_subscribers_monthly
  select subscriber, start, evidence, sum(bytes_up), sum(bytes_down), sum(packets), sum(flows)
  from usage_monthly group by subscriber, start, evidence;
  `,
  `
  -- It now spans the shelved gaps. Under its old name, a replica of an earlier release would take those for counted.
  alter table probe_boots rename counted to covered;
  alter table probe_boots add shelved_reports bigint not null default 0;
  create index on probe_boots (scope);
  create table report_gaps (
    probe text collate "C",
    boot text collate "C",
    first bigint,
    after bigint not null,
    -- The first number of each gap, and the number after its last.
    gaps json not null,
    primary key (probe, boot, first),
    foreign key (probe, boot) references probe_boots on delete cascade
  );
  `,
];

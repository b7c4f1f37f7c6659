import { execFile } from 'node:child_process';
import { at, flow, service } from '@flowsieve/usage/testing';
import { csvParse } from 'd3-dsv';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { FLOWSIEVE } from '../cli.ts';
import { labelledMessages, type RunningExporter, startExporter } from '../servers/exporter.ts';
import { type PostgresServer, startPostgres } from '../servers/postgres.ts';

const FORMULA = 'x;=1+1, "flat" 2';
const VIDEO = { service: service('video-streaming'), application: 'netflix' };
let postgres: PostgresServer;
let exporter: RunningExporter;

beforeAll(async () => {
  postgres = await startPostgres();
  exporter = await startExporter(postgres.url, { billingTimeZone: 'Europe/Berlin' });
  const ann = { subscriber: 'ann', packetsDown: 1e4 };
  const flows = [
    flow({ ...ann, bytesDown: 5e9 }, VIDEO),
    flow({ ...ann, bytesDown: 2e9 }, { ...VIDEO, basis: 'model', applicationBasis: 'model' }),
    flow({ ...ann, bytesDown: 3e6, quality: [4, 4, 1e5, 2e4, 0, 0, 0, 0, 1000, 0, 50] }),
    flow({ ...ann, bytesDown: 1e6 }, { basis: 'protocol', application: 'teams', applicationBasis: 'model' }),
    flow(ann, { service: null, basis: null, application: null, applicationBasis: null }),
    // April in Berlin.
    flow({ ...ann, countedFrom: at('2025-03-31T22:30Z') }),
    flow({ subscriber: FORMULA }),
    flow({ subscriber: 'leaver' }),
  ];
  flows.forEach(({ report }, index) => (report.sequence = index));
  await exporter.bus.produce(labelledMessages(flows, { droppedPackets: 12 }));
  await vi.waitUntil(async () => (await exporter.lag()) === 0, 60_000);
});
afterAll(async () => {
  await exporter.stop();
  await postgres.stop();
});

/** The exporter runs in this process, so the command cannot be waited for by blocking. */
function usage(...args: string[]) {
  return new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, [FLOWSIEVE, 'usage', ...args, '--server', exporter.address], (error, stdout, stderr) => {
      resolve({ status: error?.code ?? 0, stdout, stderr });
    });
  });
}

const json = async (...args: string[]) => JSON.parse((await usage(...args, '--format=json')).stdout) as unknown;

it('sums by service, and lists the top applications', async () => {
  expect((await usage('--subscriber', 'isp/ann')).stdout).toMatchInlineSnapshot(`
    "SERVICE          FLOWS     UP    DOWN  PROVED  ESTIMATED  UNKNOWN
    video-streaming      2  200 B  7.0 GB  5.0 GB     2.0 GB        -
    calls                3  300 B  4.0 MB  4.0 MB          -        -
    unknown              1  100 B  1.0 kB       -          -   1.1 kB

    7.0 GB, over all stored time (Europe/Berlin): 71.4% proved, 28.6% estimated, 0.0% unknown.
    "
  `);
  expect(await json('top', '-n', '1')).toMatchObject([
    { application: 'netflix', bytes_down: 7e9, estimated_down: 2e9 },
  ]);
});

it('writes CSV in which a name stays text', async () => {
  const { stdout } = await usage('--by', 'Month, subscriber', '--service=calls', '--format=csv');
  const rows = csvParse(stdout).map(({ month, subscriber, bytes_down }) => [month, subscriber, bytes_down]);
  expect(rows).toContainEqual(['2025-04', 'isp/ann', '1000']);
  expect(rows).toContainEqual(['2025-03', `isp/x;'=1+1, "flat" 2`, '1000']);
});

it('states a billing period with estimates apart from proof', async () => {
  const statement = ['statement', 'isp/ann', '--month', '2025-03'];
  expect((await usage(...statement)).stdout).toMatchInlineSnapshot(`
    "Usage of isp/ann, from 2025-03-01 and before 2025-04-01 (Europe/Berlin)

                                      UP    DOWN    BOTH
    Proved by a rule               300 B  5.0 GB  5.0 GB
      video-streaming              100 B  5.0 GB  5.0 GB
        netflix                    100 B  5.0 GB  5.0 GB
      calls                        200 B  4.0 MB  4.0 MB
        zoom                       100 B  3.0 MB  3.0 MB
        (application not proved)   100 B  1.0 MB  1.0 MB
    Estimated, and possibly wrong  100 B  2.0 GB  2.0 GB
      video-streaming              100 B  2.0 GB  2.0 GB
    Not classified                 100 B  1.0 kB  1.1 kB
    Total                          500 B  7.0 GB  7.0 GB

    Note: over all its subscribers, the probe mirror missed 12 packets.
    "
  `);
  expect(await json(...statement)).toMatchObject({
    period: { from: '2025-03-01T00:00', before: '2025-04-01T00:00', time_zone: 'Europe/Berlin' },
    total: { proved_down: 5_004_000_000, estimated_down: 2e9, unknown_down: 1000 },
  });
  const { stdout, stderr } = await usage(...statement, '--format=csv');
  expect(csvParse(stdout).map((row) => Number(row.bytes_down))).toEqual([7e9, 4e6, 1000]);
  expect(stderr).toMatch('missed 12 packets');
});

it('says which homes have poor quality, and on which side', async () => {
  expect((await usage('quality', '--poor')).stdout).toMatchInlineSnapshot(`
    "SUBSCRIBER  SERVICE  JUDGED  POOR  TROUBLE    HOME RTT  NETWORK RTT  JITTER  LOSS  DOWN RATE
    isp/ann     calls      59 s  100%  home loss    5.0 ms      25.0 ms       -  4.8%          -
    "
  `);
  expect(await json('quality')).toMatchObject([{ poor_side: 'home', network_rtt_ms: 25, jitter_up_ms: null }]);
});

it('opts out and erases in one call each, but a whole scope only when told', async () => {
  expect((await usage('opt-out', 'isp/leaver')).stderr).toMatch('is now opted out; earlier usage stays');
  expect(await usage('erase', 'isp')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching('is a scope') as string,
  });
  expect((await usage('erase', 'isp/leaver')).stderr).toMatch('erased isp/leaver');
  expect(await json('--subscriber', 'isp/leaver')).toEqual([]);
  expect(await json('opt-outs')).toEqual([{ subscriber: 'isp/leaver', state: 'opted-out', withheld_until: null }]);
});

it.each([
  [['--month', '03/2025'], 'expected a month like'],
  [['statment', 'isp/ann'], 'no command "statment"'],
  [['--by', 'home'], 'group by any of'],
])('refuses %j', async (args, cause) => {
  expect(await usage(...args)).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(cause) as string });
});

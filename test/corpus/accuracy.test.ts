import type { Evaluation } from '@flowsieve/training';
import { expect, it } from 'vitest';
import { classify, output } from '../cli.ts';
import { corpus } from './corpus.ts';

const evaluate = (folder: string, ...options: string[]) =>
  JSON.parse(output(['evaluate', corpus(folder), '--format', 'json', ...options])) as Evaluation;

it.each([
  [[], 0.95, 0.03],
  [['--hide-names'], 0.6, 0.1],
])('labels other networks with options %j', (options, leastRight, mostWrong) => {
  const { right, wrong } = evaluate('elsewhere', ...options).service.by_flows;
  expect(right).toBeGreaterThanOrEqual(leastRight);
  expect(wrong).toBeLessThanOrEqual(mostWrong);
});

it('labels later captures with the models alone', () => {
  const { service, application } = evaluate('later', '--model-only');
  expect(service.by_flows.wrong).toBeLessThanOrEqual(0.03);
  expect(application.by_flows.right).toBeGreaterThanOrEqual(0.85);
});

it.each([
  ['netflix.pcap', 'video-streaming/netflix'],
  ['youtube_quic.pcap', 'video-streaming/youtube'],
  ['zoom2.pcap', 'calls/zoom'],
  ['wechat.pcap', 'chat/wechat'],
  ['nest_log_sink.pcap', 'climate/nest'],
])('gives most bytes of %s to %s', (capture, label) => {
  const rows = classify([corpus(`full/${capture}`)]);
  const bytesOf = (own: typeof rows) => own.reduce((sum, { bytes }) => sum + bytes, 0);
  expect(bytesOf(rows.filter((row) => [row.service, row.application].join('/') === label))).toBeGreaterThan(
    bytesOf(rows) / 2,
  );
});

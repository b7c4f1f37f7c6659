import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../cli.ts';
import type { Cluster } from './cluster.ts';
import { NAMESPACE, type Release } from './release.ts';
import { CHART, TOOLS } from './tools.ts';

const ADDRESS = '127.0.0.1:9090';

export interface Sample {
  metric: Record<string, string>;
  value: [time: number, value: string];
}

/** Runs Prometheus beside the pods, with the example's settings, and returns a way to query it. */
export async function startPrometheus(
  cluster: Cluster,
  release: Release,
): Promise<(query: string) => Promise<Sample[]>> {
  const { folder } = cluster;
  const settings = readFileSync(join(ROOT, 'k8s/examples/prometheus.yaml'), 'utf8')
    .replace('/etc/flowsieve/alerts.yaml', join(ROOT, CHART, 'alerts.yaml'))
    .replace('/etc/flowsieve/token', await release.secretFile('metrics', 'token'))
    .replace(/^( +)- role: pod\n/m, `$&$1  kubeconfig_file: ${folder}/kubeconfig\n`);
  writeFileSync(join(folder, 'prometheus.yaml'), `global: { scrape_interval: 5s }\n${settings}`);
  const flags = [`--config.file=${folder}/prometheus.yaml`, `--storage.tsdb.path=${folder}/prometheus`];
  cluster.spawn([`${TOOLS}/bin/prometheus`, ...flags, `--web.listen-address=${ADDRESS}`]).stderr.resume();
  return async (query) =>
    JSON.parse(
      await cluster.run(['promtool', 'query', 'instant', '-o', 'json', `http://${ADDRESS}`, query]),
    ) as Sample[];
}

/** The queries in the chart's dashboards, with Grafana's variables filled in. */
export function dashboardQueries(): string[] {
  const folder = join(ROOT, CHART, 'dashboards');
  return readdirSync(folder)
    .map(
      (file) => JSON.parse(readFileSync(join(folder, file), 'utf8')) as { panels: { targets: { expr: string }[] }[] },
    )
    .flatMap(({ panels }) => panels.flatMap(({ targets }) => targets))
    .map(({ expr }) => expr.replaceAll('$namespace', NAMESPACE).replace(/\$__(rate_interval|range)/g, '5m'));
}

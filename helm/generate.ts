// Writes the files that follow from the code and the chart. With --check, it only names those that are out of date.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dashboards } from '@flowsieve/dashboards';
import { valuesSchema } from './values-schema.ts';

const CHART = 'helm/flowsieve';

function write(path: string, content: string): void {
  if (!process.argv.includes('--check')) writeFileSync(path, content);
  else if (!existsSync(path) || readFileSync(path, 'utf8') !== content) {
    console.error(`${path} is out of date: run npm run generate:chart`);
    process.exitCode = 1;
  }
}

const asJson = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

write(`${CHART}/values.schema.json`, asJson(valuesSchema));
for (const { name, dashboard } of dashboards) write(`${CHART}/dashboards/${name}.json`, asJson(dashboard));

const render = 'template flowsieve helm/flowsieve --namespace flowsieve --skip-tests --values k8s/examples/values.yaml';
const plain = '--set secrets.generate=false,monitoring.dashboards=false';
const manifests = execFileSync('helm', `${render} ${plain}`.split(' '), { encoding: 'utf8' })
  .replace(/^ *app\.kubernetes\.io\/managed-by: Helm\n/gm, '')
  .replace(/\n{2,}/g, '\n');
write('k8s/flowsieve.yaml', `# Written by npm run generate:chart, from: helm ${render} ${plain}\n${manifests}`);

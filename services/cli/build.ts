// Bundles the command, because loading hundreds of modules would take longer than classifying a small capture.
import { cp, rm, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { readCatalog } from '@flowsieve/catalog/file';
import { build } from 'rolldown';

await rm('dist', { recursive: true, force: true });
await build({
  input: 'src/main.ts',
  platform: 'node',
  optimization: { inlineConst: { mode: 'all' } },
  output: { dir: 'dist', format: 'esm', chunkFileNames: '[name].js' },
});

// Validated once here, so that no run pays for parsing YAML.
const catalog = await readCatalog(fileURLToPath(import.meta.resolve('@flowsieve/catalog/catalog.yaml')));
await writeFile('dist/catalog.json', JSON.stringify(catalog));
await cp('../../models/default', 'dist/models', { recursive: true });

// Bundles the command, because loading hundreds of modules would take longer than classifying a small capture.
import { execFileSync } from 'node:child_process';
import { cp, rm, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { readCatalog } from '@flowsieve/catalog/file';
import { build } from 'rolldown';

const fileOf = (specifier: string): string => fileURLToPath(import.meta.resolve(specifier));

await rm('dist', { recursive: true, force: true });
await build({
  input: 'src/classify-program.ts',
  platform: 'node',
  optimization: { inlineConst: { mode: 'all' } },
  checks: { eval: false },
  output: {
    file: 'dist/classify.cjs',
    format: 'cjs',
    codeSplitting: false,
    comments: { annotation: false, jsdoc: false },
    // What bin/flowsieve.cjs calls.
    postBanner: '(function (require, __dirname, __filename) {',
    postFooter: '})',
  },
});
await build({
  input: 'src/program.ts',
  platform: 'node',
  // These read files of their own package at run time.
  external: [/^@electric-sql\/pglite/, '@grpc/reflection', 'grpc-health-check', 'pg-native'],
  optimization: { inlineConst: { mode: 'all' } },
  checks: { eval: false },
  output: {
    dir: 'dist',
    format: 'cjs',
    entryFileNames: '[name].cjs',
    chunkFileNames: '[name]-[hash].cjs',
    comments: { annotation: false, jsdoc: false },
  },
});

// Validated once here, so that no run pays for parsing YAML.
await writeFile('dist/catalog.json', JSON.stringify(await readCatalog(fileOf('@flowsieve/catalog/catalog.yaml'))));
await cp('../../models/default', 'dist/models', { recursive: true });
await cp(fileOf('@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm'), 'dist/tfjs-backend-wasm-simd.wasm');

// The cache is taken after a real run, so that it holds the functions which classifying calls.
await writeFile('dist/classify.cjs.cache', '');
const warmUp = `
  const script = require('./bin/flowsieve.cjs');
  process.on('exit', () => require('node:fs').writeFileSync('dist/classify.cjs.cache', script.createCachedData()));`;
execFileSync(process.execPath, ['--eval', warmUp, 'flowsieve', 'classify', '--format=csv', '../../examples/home.pcap']);

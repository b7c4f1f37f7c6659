// Bundles the command, because loading hundreds of modules would take longer than classifying a small capture.
import { execFileSync } from 'node:child_process';
import { cp, readFile, rm, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { readCatalog } from '@flowsieve/catalog/file';
import { build } from 'rolldown';
import { isolatedDeclarationSync } from 'rolldown/experimental';
import manifest from '../../package.json' with { type: 'json' };

const fileOf = (specifier: string): string => fileURLToPath(import.meta.resolve(specifier));

/** The package's dependencies read files of their own at run time, so they are installed, not bundled. */
const external = [...Object.keys(manifest.dependencies), 'pg-native'].map((name) => new RegExp(`^${name}(/|$)`));

async function writeDeclarations(source: string, target: string): Promise<void> {
  const { code, errors } = isolatedDeclarationSync(source, await readFile(source, 'utf8'));
  if (errors.length > 0) throw new Error(`${source}: ${errors[0].message}`);
  await writeFile(target, code.replace('@flowsieve/errors', './error.cjs'));
}

await rm('dist', { recursive: true, force: true });
await build({
  input: 'src/classify-program.ts',
  platform: 'node',
  // TensorFlow.js would use it for URLs, where Node has no fetch of its own.
  external: [...external, 'node-fetch'],
  optimization: { inlineConst: { mode: 'all' } },
  checks: { eval: false },
  output: {
    file: 'dist/classify.cjs',
    format: 'cjs',
    codeSplitting: false,
    // The text is read at every start. Names stay, for stack traces.
    charset: 'ascii',
    minify: { compress: false, mangle: false },
    comments: { annotation: false, jsdoc: false },
    // What bin/flowsieve.cjs calls.
    postBanner: '(function (require, __dirname, __filename) {',
    postFooter: '})',
  },
});
await build({
  input: {
    program: 'src/program.ts',
    api: 'src/api.ts',
    'output-thread': 'src/output-thread.ts',
    'trainer-worker': fileOf('@flowsieve/trainer/worker'),
  },
  platform: 'node',
  external,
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
await build({
  input: fileOf('@flowsieve/html-report/browser'),
  transform: { define: { 'process.env.NODE_ENV': '"production"' } },
  output: {
    file: 'dist/report.js',
    format: 'iife',
    minify: true,
    comments: false,
    postBanner: '/* Holds Apache ECharts (Apache-2.0), ZRender (BSD-3-Clause) and tslib (0BSD). */',
  },
});
await cp(fileOf('@flowsieve/html-report/style.css'), 'dist/report.css');
await writeDeclarations('src/api.ts', 'dist/api.d.cts');
await writeDeclarations('../../libs/errors/src/error.ts', 'dist/error.d.cts');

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

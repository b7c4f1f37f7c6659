#!/usr/bin/env node
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');

const dist = join(__dirname, '../dist');
if (process.argv[2] === 'classify') {
  // V8's code cache saves compiling the bundle. V8 ignores a cache that another version made.
  const filename = join(dist, 'classify.cjs');
  const script = new Script(readFileSync(filename).toString('latin1'), {
    filename,
    cachedData: readFileSync(`${filename}.cache`),
  });
  script.runInThisContext()(require, dist, filename);
  module.exports = script;
} else {
  require('../dist/program.cjs');
}

#!/usr/bin/env node
// Starts the bundle from V8's code cache, which saves compiling it. V8 ignores a cache that another version made.
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');

const dist = join(__dirname, '../dist');
const filename = join(dist, 'main.cjs');
const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData: readFileSync(`${filename}.cache`) });
script.runInThisContext()(require, dist, filename);
module.exports = script;

/**
 * On one core, the optimising compiler of Node 20 takes a quarter of a run, much of it for code that it throws away at
 * the first packet of a new kind. Waiting three times as long, and compiling each loop once, saves a tenth of the run.
 * Later releases of V8 have other settings. Call this when loading is done: V8 refuses cached code afterwards.
 */
export function compileLess(): void {
  if (!process.versions.v8.startsWith('11.')) return;
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--interrupt-budget=200000');
  setFlagsFromString('--no-turbo-loop-peeling');
}

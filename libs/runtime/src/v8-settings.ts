/** V8 takes a batch's reports for long-lived objects, and making them in old space costs a fifth of a stage's time. */
export function tuneForBatches(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString('--no-allocation-site-pretenuring');
}

/** Kafka's buffers count towards a small heap's limit, and V8 would collect all of it ten times a second. */
export function tuneForManyMessages(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=300');
}

/** For `classify`. Call this when loading is done: V8 refuses cached code afterwards. */
export function tuneForLongRun(): void {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  // Otherwise garbage grows to three times the live heap, and a long capture takes far more memory than a short one.
  setFlagsFromString('--heap-growing-percent=20');
  tuneForBatches();
  if (!process.versions.v8.startsWith('11.')) return;
  // On one core, the optimising compiler of Node 20 takes a quarter of a run, much of it for code that it throws away at
  // the first packet of a new kind. Waiting three times as long, and compiling each loop once, saves a tenth of the run.
  setFlagsFromString('--interrupt-budget=200000');
  setFlagsFromString('--no-turbo-loop-peeling');
}

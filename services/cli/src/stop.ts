/** npx passes on a Ctrl-C that the terminal has already sent, so only a later one means "now". */
const REPEAT_MILLISECONDS = 1000;
const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

const controller = new AbortController();
let stopsCleanly = false;

/** Aborted when the command should read no more, and give what it has. */
export const stopSignal = controller.signal;

/** For when nobody takes the output any more. */
export function stopOrExit(): void {
  if (stopsCleanly) controller.abort();
  else process.exit();
}

/**
 * Runs a command that heeds `stopSignal`. If a signal cut it short, the process then dies of that signal, so that a
 * shell's loop ends too. For work that `isEndless`, a signal is the normal end.
 */
export async function withCleanStop(work: () => Promise<void>, isEndless: boolean = false): Promise<void> {
  let first: { signal: NodeJS.Signals; at: number } | undefined;
  const dieOf = (signal: NodeJS.Signals): void => {
    process.off(signal, onSignal).kill(process.pid, signal);
  };
  const onSignal = (signal: NodeJS.Signals): void => {
    first ??= { signal, at: performance.now() };
    controller.abort();
    if (performance.now() - first.at > REPEAT_MILLISECONDS) dieOf(signal);
  };
  stopsCleanly = true;
  for (const signal of SIGNALS) process.on(signal, onSignal);
  await work();
  if (first && !isEndless) dieOf(first.signal);
}

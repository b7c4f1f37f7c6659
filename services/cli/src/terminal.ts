import { FlowsieveError } from '@flowsieve/errors';

export const ExitCode = { failure: 1, usage: 2 } as const;

/** Writes results, and waits until they are out, so that a slow reader slows the work. */
export async function print(text: Uint8Array | string): Promise<void> {
  if (text.length > 0) await new Promise((resolve) => process.stdout.write(text, resolve));
}

export function printJson(result: unknown): Promise<void> {
  return print(`${JSON.stringify(result, null, 2)}\n`);
}

/** One line on standard error. File names and cells may hold anything, so control characters are spelled out. */
export function note(message: string): void {
  const line = message.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
  process.stderr.write(`flowsieve: ${line}\n`);
}

/** Anything but a `FlowsieveError` is a bug, and keeps its stack trace. */
export function reportError(error: unknown): void {
  if (!(error instanceof FlowsieveError)) throw error;
  note(error.message);
  process.exitCode = error.code === 'bad-usage' ? ExitCode.usage : ExitCode.failure;
}

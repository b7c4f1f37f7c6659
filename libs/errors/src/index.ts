/** What the user can do about a failure: mend the input, mend the call, or stay within a limit. */
export type ErrorCode = 'bad-input' | 'bad-usage' | 'limit' | 'unavailable';

/** A failure whose message is complete: it is shown as one line, without a stack trace. */
export class FlowsieveError extends Error {
  override readonly name = 'FlowsieveError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, cause?: unknown) {
    super(message, { cause });
    this.code = code;
  }
}

/** Runs `work`, and names `file` in any failure that the file or the file system caused. */
export async function namingFile<T>(file: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof FlowsieveError) throw new FlowsieveError(error.code, `${file}: ${error.message}`, error);
    if (error instanceof Error && 'syscall' in error) {
      // Node writes "ENOENT: no such file or directory, open 'x'".
      throw new FlowsieveError('bad-input', `${file}: ${error.message.replace(/^\w+: |, \w+( '.*)?$/g, '')}`, error);
    }
    throw error;
  }
}

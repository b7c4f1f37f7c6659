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

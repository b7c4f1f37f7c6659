/** What the user can do about a failure: mend the input or the call, stay within a limit, or try again. */
export type ErrorCode =
  | 'bad-input'
  | 'bad-usage'
  | 'limit'
  | 'unavailable'
  | 'not-found'
  | 'exists'
  /** Someone else changed the thing first. */
  | 'conflict'
  /** The thing's state does not allow it. */
  | 'precondition';

/** A failure whose message is complete: it is shown as one line, without a stack trace. */
export class FlowsieveError extends Error {
  override readonly name = 'FlowsieveError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, cause?: unknown) {
    super(message, { cause });
    this.code = code;
  }
}

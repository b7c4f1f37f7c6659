export type RefusalReason = 'too-large' | 'malformed' | 'unknown-probe' | 'bad-signature' | 'unsupported-version';

/** Why a message belongs with the dead letters. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly reason: RefusalReason;

  constructor(reason: RefusalReason, message: string) {
    super(message);
    this.reason = reason;
  }
}

export function requireValid(isValid: boolean, what: string): asserts isValid {
  if (!isValid) throw new Refusal('malformed', `${what} is missing or out of range`);
}

export function decodeOrRefuse<Message>(type: { decode(bytes: Uint8Array): Message }, bytes: Uint8Array): Message {
  try {
    // A plain view, because parts of a Buffer are slower to make.
    return type.decode(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length));
  } catch (error) {
    throw malformed(error);
  }
}

export function malformed(error: unknown): Refusal {
  return new Refusal('malformed', `not a flowsieve message: ${(error as Error).message}`);
}

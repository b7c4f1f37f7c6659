interface ArrayKind<Values> {
  readonly BYTES_PER_ELEMENT: number;
  new (memory: SharedArrayBuffer): Values;
}

/**
 * A large array of zeros, of which most is never touched and so takes no memory. Nothing shares it, but V8 does not
 * count shared memory: plain buffers of these sizes make it collect the whole heap, several times, at the start.
 */
export function reservedArray<Values>(Kind: ArrayKind<Values>, length: number): Values {
  return new Kind(new SharedArrayBuffer(length * Kind.BYTES_PER_ELEMENT));
}

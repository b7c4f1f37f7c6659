/** A method of a generated service definition. */
export interface Method {
  path: string;
  requestStream: false;
  responseStream: boolean;
  requestSerialize: (value: never) => Buffer;
  requestDeserialize: (bytes: Buffer) => unknown;
  responseSerialize: (value: never) => Buffer;
  responseDeserialize: (bytes: Buffer) => unknown;
}

export type Definition = Record<string, Method>;
export type RequestOf<Of extends Method> = ReturnType<Of['requestDeserialize']>;
export type ResponseOf<Of extends Method> = ReturnType<Of['responseDeserialize']>;

import { isIP } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import { Client, connectivityState, credentials, Metadata, type ServiceError } from '@grpc/grpc-js';
import { isLoopback, parseEndpoint } from './endpoint.ts';
import type { Definition, Method, RequestOf, ResponseOf } from './method.ts';
import { CHANNEL_OPTIONS, errorOfStatus } from './statuses.ts';

export interface Target {
  /** `host:port`. */
  address: string;
  token?: string;
  /** The authority to trust, in place of the system's. TLS is used unless this is unset and the address is loopback. */
  ca?: Buffer;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** Streams have none. */
  timeoutMilliseconds?: number;
}

/** A failed call throws a `FlowsieveError`. A stream that is aborted just ends. */
export type Calls<Service extends Definition> = {
  [Name in keyof Service]: (
    request: RequestOf<Service[Name]>,
    options?: CallOptions,
  ) => Service[Name]['responseStream'] extends true
    ? AsyncIterable<ResponseOf<Service[Name]>>
    : Promise<ResponseOf<Service[Name]>>;
};

/** Long enough to fetch a model set over a slow uplink. */
const DEFAULT_TIMEOUT_MILLISECONDS = 120_000;
const CONNECT_MILLISECONDS = 20_000;

/** One connection, for any of the server's services. It connects at the first call, and again when it must. */
export class RpcClient {
  readonly address: string;
  private readonly ca: Buffer | undefined;
  private readonly metadata = new Metadata();
  private client: Client;
  private watchdog: NodeJS.Timeout | undefined;

  constructor({ address, token, ca }: Target) {
    this.address = address;
    this.ca = ca;
    this.client = createClient(address, ca);
    if (token !== undefined) this.metadata.set('authorization', `Bearer ${token}`);
  }

  calls<Service extends Definition>(service: Service): Calls<Service> {
    const entries = Object.entries(service).map(([name, method]) => [
      name,
      (request: never, options: CallOptions = {}) =>
        method.responseStream ? this.stream(method, request, options) : this.unary(method, request, options),
    ]);
    return Object.fromEntries(entries) as Calls<Service>;
  }

  close(): void {
    clearTimeout(this.watchdog);
    this.client.close();
  }

  /** grpc-js waits for ever for a handshake that has gone silent, so a client that does not connect is replaced. */
  private watchedClient(): Client {
    const { client } = this;
    const isReady = (): boolean => client.getChannel().getConnectivityState(false) === connectivityState.READY;
    if (this.watchdog || isReady()) return client;
    this.watchdog = setTimeout(() => {
      this.watchdog = undefined;
      if (isReady() || client.getChannel().getConnectivityState(false) === connectivityState.SHUTDOWN) return;
      this.client = createClient(this.address, this.ca);
      client.close();
    }, CONNECT_MILLISECONDS).unref();
    return client;
  }

  private unary(method: Method, request: never, { signal, timeoutMilliseconds }: CallOptions): Promise<unknown> {
    const { path, requestSerialize, responseDeserialize } = method;
    const deadline = Date.now() + (timeoutMilliseconds ?? DEFAULT_TIMEOUT_MILLISECONDS);
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const settle = (error: ServiceError | null, response: unknown): void => {
        signal?.removeEventListener('abort', cancel);
        if (error) reject(errorOfStatus(this.address, error));
        else resolve(response);
      };
      const { metadata } = this;
      const call = this.watchedClient().makeUnaryRequest(
        path,
        requestSerialize,
        responseDeserialize,
        request,
        metadata,
        { deadline },
        settle,
      );
      const cancel = call.cancel.bind(call);
      signal?.addEventListener('abort', cancel);
    });
  }

  private async *stream(method: Method, request: never, { signal }: CallOptions): AsyncGenerator {
    if (signal?.aborted) return;
    const { path, requestSerialize, responseDeserialize } = method;
    const call = this.watchedClient().makeServerStreamRequest(
      path,
      requestSerialize,
      responseDeserialize,
      request,
      this.metadata,
    );
    const cancel = call.cancel.bind(call);
    signal?.addEventListener('abort', cancel);
    // Cancelling raises an error after the reader has left.
    call.on('error', () => undefined);
    try {
      yield* call;
    } catch (error) {
      if (!signal?.aborted) throw errorOfStatus(this.address, error as ServiceError);
    } finally {
      signal?.removeEventListener('abort', cancel);
      cancel();
    }
  }
}

function createClient(address: string, ca: Buffer | undefined): Client {
  const endpoint = parseEndpoint(address);
  const options = { ...CHANNEL_OPTIONS, 'grpc.max_reconnect_backoff_ms': 3000, 'grpc.use_local_subchannel_pool': 1 };
  if (isLoopback(endpoint) && !ca) return new Client(address, credentials.createInsecure(), options);
  const tls = credentials.createSsl(ca, null, null, {
    checkServerIdentity: (_, certificate) => checkServerIdentity(endpoint.host, certificate),
  });
  // grpc-js would send an address as the TLS server name, which RFC 6066 forbids and Node deprecates.
  const name = isIP(endpoint.host) > 0 && { 'grpc.ssl_target_name_override': 'flowsieve.invalid' };
  return new Client(address, tls, { ...options, ...name });
}

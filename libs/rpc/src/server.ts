import { once } from 'node:events';
import { promisify } from 'node:util';
import { FlowsieveError } from '@flowsieve/errors';
import type { HostPort } from '@flowsieve/packets';
import { FILE_DESCRIPTORS_BASE64 } from '@flowsieve/proto/descriptors';
import * as grpc from '@grpc/grpc-js';
import type { PackageDefinition } from '@grpc/proto-loader';
import { ReflectionService } from '@grpc/reflection';
import { HealthImplementation } from 'grpc-health-check';
import type { Target } from './client.ts';
import { formatEndpoint, isLoopback } from './endpoint.ts';
import { Gatekeeper, type Refusal } from './gatekeeper.ts';
import type { Definition, Method, RequestOf, ResponseOf } from './method.ts';
import { CHANNEL_OPTIONS, STATUS_OF } from './statuses.ts';
import type { Role, Tokens } from './tokens.ts';

export interface Call {
  role: Role;
  /** Aborts when the client leaves or the server stops. A stream must end on it. */
  signal: AbortSignal;
}

export type Handlers<Service extends Definition> = {
  [Name in keyof Service]: {
    /** An administrator may always call. */
    roles: readonly Role[];
    handle(
      request: RequestOf<Service[Name]>,
      call: Call,
    ): Service[Name]['responseStream'] extends true
      ? AsyncIterable<ResponseOf<Service[Name]>>
      : Promise<ResponseOf<Service[Name]>> | ResponseOf<Service[Name]>;
  };
};

export interface ServerOptions {
  listen: HostPort;
  tokens?: Tokens;
  /** Read again from time to time, so that a renewed certificate needs no restart. */
  tls?: { certificateFile: string; privateKeyFile: string };
  /** `error` is set if a handler threw anything but a `FlowsieveError`. The client is not told of it. */
  onCall?: (path: string, status: string, error?: unknown) => void;
}

type Incoming = grpc.ServerUnaryCall<unknown, unknown> | grpc.ServerWritableStream<unknown, unknown>;
type Handle = (request: unknown, call: Call) => unknown;

/** Reflection reads only this part of a package definition. proto-loader's own would lose the files' imports. */
const DESCRIPTORS = {
  all: { fileDescriptorProtos: FILE_DESCRIPTORS_BASE64.map((file) => Buffer.from(file, 'base64')) },
} as unknown as PackageDefinition;

const CERTIFICATE_REFRESH_MILLISECONDS = 30_000;
const STOP_GRACE_MILLISECONDS = 3000;
const STOPPING = new FlowsieveError('unavailable', 'the server is stopping');

/** A gRPC server with roles, health and reflection. Services may be added while it listens. */
export class RpcServer {
  private readonly options: ServerOptions;
  private readonly gatekeeper: Gatekeeper;
  private readonly server: grpc.Server;
  private readonly health = new HealthImplementation({ '': 'SERVING' });
  private readonly serviceNames = ['grpc.health.v1.Health'];
  private readonly streams = new Set<AbortController>();
  private reflection: grpc.ServiceDefinition[] = [];

  constructor(options: ServerOptions) {
    if (!isLoopback(options.listen) && !(options.tokens && options.tls)) {
      const address = formatEndpoint(options.listen);
      throw new FlowsieveError('bad-usage', `${address} is beyond loopback, so gRPC needs tokens and TLS there`);
    }
    this.options = options;
    this.gatekeeper = new Gatekeeper(options.tokens);
    this.server = new grpc.Server({ ...CHANNEL_OPTIONS, interceptors: [this.intercept] });
    this.health.addToServer(this.server);
  }

  add<Service extends Definition>(service: Service, handlers: Handlers<Service>): void {
    const implementation: grpc.UntypedServiceImplementation = {};
    for (const [name, method] of Object.entries(service)) {
      const handle: Handle = (request, call) => handlers[name].handle(request as never, call);
      this.gatekeeper.restrict(method.path, handlers[name].roles);
      implementation[name] = method.responseStream ? this.streaming(method, handle) : this.unary(method, handle);
    }
    this.server.addService(service as unknown as grpc.ServiceDefinition, implementation);
    const serviceName = Object.values(service)[0].path.split('/')[1];
    this.health.setStatus(serviceName, 'SERVING');
    this.serviceNames.push(serviceName);
    this.reflect();
  }

  /** Returns the address, which has the real port where 0 was asked for. */
  listen(): Promise<string> {
    return this.bind(this.options);
  }

  /** Opens a second port, on loopback and without TLS, for services in the server's own process. */
  async listenToOwnProcess(): Promise<Target> {
    const address = await this.bind({ listen: { host: '127.0.0.1', port: 0 } });
    return { address, token: this.options.tokens?.grant('service') };
  }

  /** Ends the streams, and lets the other calls finish. */
  async close(): Promise<void> {
    for (const name of ['', ...this.serviceNames]) this.health.setStatus(name, 'NOT_SERVING');
    for (const stream of this.streams) stream.abort(STOPPING);
    await new Promise((resolve) => {
      this.server.tryShutdown(resolve);
      setTimeout(resolve, STOP_GRACE_MILLISECONDS).unref();
    });
    this.server.forceShutdown();
  }

  private async bind({ listen, tls }: Pick<ServerOptions, 'listen' | 'tls'>): Promise<string> {
    const { createCertificateProviderServerCredentials, FileWatcherCertificateProvider } = grpc.experimental;
    const watcher =
      tls && new FileWatcherCertificateProvider({ ...tls, refreshIntervalMs: CERTIFICATE_REFRESH_MILLISECONDS });
    const credentials = watcher
      ? createCertificateProviderServerCredentials(watcher, null, false)
      : grpc.ServerCredentials.createInsecure();
    try {
      const port = await promisify(this.server.bindAsync.bind(this.server))(formatEndpoint(listen), credentials);
      return formatEndpoint({ ...listen, port });
    } catch (error) {
      const cause = (error as Error).message.replace(/^.*errors: \[|\]$/g, '');
      throw new FlowsieveError('unavailable', `gRPC on ${formatEndpoint(listen)}: ${cause}`, error);
    }
  }

  private readonly intercept: grpc.ServerInterceptor = ({ path }, call) =>
    new grpc.ServerInterceptingCall(call, {
      start: (next) => {
        next({
          onReceiveMetadata: (metadata, proceed) => {
            const refusal = this.gatekeeper.refusal(path, call.getPeer(), metadata);
            if (refusal) call.sendStatus(this.counted(path, refusal));
            else proceed(metadata);
          },
        });
      },
    });

  private unary({ path }: Method, handle: Handle): grpc.handleUnaryCall<unknown, unknown> {
    const run = async (call: Incoming): Promise<unknown> => await handle(call.request, this.describe(call));
    return (call, respond) => {
      run(call).then(
        (response) => {
          this.options.onCall?.(path, 'OK');
          respond(null, response);
        },
        (error: unknown) => {
          respond(this.failure(path, error));
        },
      );
    };
  }

  private streaming({ path }: Method, handle: Handle): grpc.handleServerStreamingCall<unknown, unknown> {
    const run = async (call: grpc.ServerWritableStream<unknown, unknown>, ending: AbortController): Promise<void> => {
      const { signal } = ending;
      for await (const response of handle(call.request, this.describe(call, ending)) as AsyncIterable<unknown>) {
        if (!call.write(response)) await once(call, 'drain', { signal });
      }
      signal.throwIfAborted();
      this.options.onCall?.(path, 'OK');
      call.end();
    };
    return (call) => {
      const ending = new AbortController();
      this.streams.add(ending);
      run(call, ending)
        .catch((error: unknown) => {
          if (call.cancelled) this.options.onCall?.(path, 'CANCELLED');
          else call.emit('error', this.failure(path, ending.signal.aborted ? STOPPING : error));
        })
        .finally(() => this.streams.delete(ending));
    };
  }

  private describe(call: Incoming, ending = new AbortController()): Call {
    call.on('cancelled', () => {
      ending.abort();
    });
    // The interceptor has refused callers with no role.
    return { role: this.gatekeeper.roleOf(call.metadata) as Role, signal: ending.signal };
  }

  private failure(path: string, error: unknown): Refusal {
    return error instanceof FlowsieveError
      ? this.counted(path, { code: STATUS_OF[error.code], details: error.message })
      : this.counted(path, { code: grpc.status.INTERNAL, details: "failed; the server's log says why" }, error);
  }

  private counted(path: string, refusal: Refusal, error?: unknown): Refusal {
    this.options.onCall?.(path, grpc.status[refusal.code], error);
    return refusal;
  }

  /** Reflection lists a fixed set of services, so it is made anew for each one that is added. */
  private reflect(): void {
    for (const definition of this.reflection.splice(0)) this.server.removeService(definition);
    new ReflectionService(DESCRIPTORS, { services: this.serviceNames }).addToServer({
      addService: (definition, implementation) => {
        this.reflection.push(definition);
        this.server.addService(definition, implementation);
      },
    });
  }
}

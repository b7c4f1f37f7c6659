import { createSecureContext } from 'node:tls';
import { FlowsieveError, readSecret } from '@flowsieve/errors';
import { parseEndpoint, parseTokens } from '@flowsieve/rpc';
import type { RpcServer, ServerOptions } from '@flowsieve/rpc/server';
import type { Host } from '@flowsieve/runtime';
import type * as z from 'zod';
import type { serverSettings } from './resource-settings.ts';
import { missingSetting } from './settings-options.ts';

type Settings = z.output<typeof serverSettings>;

export async function openServer(settings: Settings, host: Host): Promise<RpcServer> {
  const { RpcServer } = await import('@flowsieve/rpc/server');
  const calls = host.metrics.counter('grpc_calls_total', 'gRPC calls that have ended', ['method', 'status']);
  const server = new RpcServer({
    listen: parseEndpoint(settings.listen),
    tokens: settings.tokensFile ? await readSecret(settings.tokensFile, parseTokens) : undefined,
    tls: await checkTls(settings),
    onCall(method, status, error) {
      calls.inc({ method, status });
      if (error !== undefined) host.log.error({ method, err: error }, 'a call failed');
    },
  });
  host.onStop(() => server.close());
  return server;
}

/** Call once every service is added, so that no client is told that a method does not exist. */
export async function listen(server: RpcServer, host: Host): Promise<string> {
  const address = await server.listen();
  host.log.info({ address }, 'serving gRPC');
  return address;
}

async function checkTls({ tlsCertFile, tlsKeyFile }: Settings): Promise<ServerOptions['tls']> {
  if (!tlsCertFile && !tlsKeyFile) return undefined;
  if (!tlsCertFile || !tlsKeyFile) throw missingSetting(tlsCertFile ? 'tlsKeyFile' : 'tlsCertFile');
  const [certificate, key] = await Promise.all(
    [tlsCertFile, tlsKeyFile].map((path) => readSecret(path, (pem) => Buffer.from(pem))),
  );
  try {
    createSecureContext({ cert: certificate, key });
  } catch (error) {
    throw new FlowsieveError('bad-input', `${tlsCertFile} and ${tlsKeyFile} are not a certificate and its key`, error);
  }
  return { certificateFile: tlsCertFile, privateKeyFile: tlsKeyFile };
}

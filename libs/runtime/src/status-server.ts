import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { FlowsieveError } from '@flowsieve/errors';
import type { HostPort } from '@flowsieve/packets';
import { formatEndpoint, isLoopback, type Tokens } from '@flowsieve/rpc';
import type { Lifecycle } from './host.ts';

type Answer = [status: number, body: string, contentType?: string];

/** Serves /livez, /readyz and /metrics. Only the last needs a token, since a kubelet has none. */
export async function startStatusServer(
  listen: HostPort,
  tokens: Tokens | undefined,
  lifecycle: Lifecycle,
): Promise<{ server: Server; address: string }> {
  if (!tokens && !isLoopback(listen)) {
    throw new FlowsieveError(
      'bad-usage',
      `${formatEndpoint(listen)} is beyond loopback, so it needs --metrics-token-file`,
    );
  }
  const server = createServer((request, response) => {
    void answer(request, tokens, lifecycle)
      .catch((error: unknown): Answer => [500, `${String(error)}\n`])
      .then(([status, body, type = 'text/plain']) => response.writeHead(status, { 'content-type': type }).end(body));
  });
  try {
    await once(server.listen(listen), 'listening');
  } catch (error) {
    throw new FlowsieveError('unavailable', `--metrics-listen: ${(error as Error).message}`, error);
  }
  return { server, address: formatEndpoint({ ...listen, port: (server.address() as AddressInfo).port }) };
}

export function failingChecks({ readinessChecks }: Lifecycle): string[] {
  return [...readinessChecks].filter(([, check]) => !check()).map(([what]) => what);
}

async function answer(request: IncomingMessage, tokens: Tokens | undefined, lifecycle: Lifecycle): Promise<Answer> {
  const { metrics } = lifecycle;
  switch (request.url?.split('?')[0]) {
    case '/livez':
      return [200, 'ok\n'];
    case '/readyz': {
      const failing = failingChecks(lifecycle);
      return failing.length === 0 ? [200, 'ok\n'] : [503, `not ready: ${failing.join(', ')}\n`];
    }
    case '/metrics':
      if (tokens && !tokens.roleOf(request.headers.authorization)) return [401, 'the token is missing or wrong\n'];
      return [200, await metrics.scrape(), metrics.registry.contentType];
    default:
      return [404, 'try /metrics, /livez or /readyz\n'];
  }
}

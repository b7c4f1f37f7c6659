import { FlowsieveError, readSecret } from '@flowsieve/errors';
import type { RpcClient } from '@flowsieve/rpc';
import { type Command, Option } from 'commander';

export const DEFAULT_API_ADDRESS = '127.0.0.1:7400';

export interface ApiOptions {
  server: string;
  tokenFile?: string;
  caFile?: string;
}

export function addApiOptions(command: Command): void {
  const add = (flags: string, description: string, variable: string, fallback?: string): void => {
    command.addOption(new Option(flags, description).env(variable).default(fallback));
  };
  add(
    '--server <host:port>',
    "the service's gRPC API, or that of `flowsieve up`",
    'FLOWSIEVE_SERVER',
    DEFAULT_API_ADDRESS,
  );
  add('--token-file <file>', 'your token', 'FLOWSIEVE_TOKEN_FILE');
  add('--ca-file <file>', "authority of the server's certificate, in place of the system's", 'FLOWSIEVE_CA_FILE');
}

export async function connect({ server, tokenFile, caFile }: ApiOptions): Promise<RpcClient> {
  const { RpcClient } = await import('@flowsieve/rpc/client');
  const token = tokenFile ? await readSecret(tokenFile, oneToken) : undefined;
  const ca = caFile ? await readSecret(caFile, (pem) => Buffer.from(pem)) : undefined;
  return new RpcClient({ address: server, token, ca });
}

/** Runs a client command's calls, and closes the connection after them. */
export async function withApi<Result>(options: ApiOptions, work: (api: RpcClient) => Promise<Result>): Promise<Result> {
  const api = await connect(options);
  try {
    return await work(api);
  } finally {
    api.close();
  }
}

function oneToken(text: string): string {
  if (/^[!-~]+$/.test(text)) return text;
  throw new FlowsieveError('bad-input', 'expected one token, with no role and no spaces');
}

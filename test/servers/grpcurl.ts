import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const PREFIX = process.env.FLOWSIEVE_TEST_GRPCURL ?? '/var/tmp/flowsieve-grpcurl';
const INSTALL = fileURLToPath(new URL('../../scripts/install-grpcurl.sh', import.meta.url));

/** Returns grpcurl's output, and first fetches it if need be. */
export async function grpcurl(...args: string[]): Promise<string> {
  await promisify(execFile)(INSTALL, [PREFIX]);
  return (await promisify(execFile)(join(PREFIX, 'bin/grpcurl'), args)).stdout;
}

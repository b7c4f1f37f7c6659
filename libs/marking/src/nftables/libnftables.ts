import { promisify } from 'node:util';
import { FlowsieveError } from '@flowsieve/errors';
import { loadSystemLibrary, type Pointer } from '@flowsieve/native';

/** One netlink socket to nftables. The kernel deletes the tables that it owns when it closes, however we end. */
export interface Nftables {
  /** Runs commands as one transaction, off the main thread, and returns what they print. One call at a time. */
  run(commands: string): Promise<string>;
  close(): void;
}

/** libnftables(3) rather than `nft -i`, which acknowledges nothing and saves every command in a history file. */
export function openNftables(): Nftables {
  const library = loadSystemLibrary(['libnftables.so.1'], 'marking needs Linux and the package nftables');
  const context = library.func('void *nft_ctx_new(uint32_t)')(0) as Pointer;
  library.func('int nft_ctx_buffer_output(void *)')(context);
  library.func('int nft_ctx_buffer_error(void *)')(context);
  const runCommands = promisify<Pointer, string, number>(
    library.func('int nft_run_cmd_from_buffer(void *, const char *)').async,
  );
  const takeOutput: (context: Pointer) => string = library.func('const char *nft_ctx_get_output_buffer(void *)');
  const takeErrors: (context: Pointer) => string = library.func('const char *nft_ctx_get_error_buffer(void *)');
  return {
    async run(commands) {
      if ((await runCommands(context, commands)) === 0) return takeOutput(context);
      // The lines after the first quote the command, and so subscribers' addresses.
      const cause = takeErrors(context).split('\n', 1)[0];
      throw new FlowsieveError('unavailable', `nftables: ${cause.replace(/^.*Error: /, '')}`);
    },
    close() {
      library.func('void nft_ctx_free(void *)')(context);
    },
  };
}

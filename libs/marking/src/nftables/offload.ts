import type { Nftables } from './libnftables.ts';

/** A flowtable forwards established flows past every hook of ours, in software or in the switch chip. */
export async function offloadWarning(nftables: Nftables): Promise<string | undefined> {
  const names = Array.from(
    (await nftables.run('list flowtables')).matchAll(/^\s*flowtable (\S+)/gm),
    ([, name]) => name,
  );
  if (names.length === 0) return undefined;
  return (
    `flow offloading is on (nftables flowtable ${names.join(', ')}), and offloaded packets are not marked: ` +
    'turn it off in the firewall'
  );
}

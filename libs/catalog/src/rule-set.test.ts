import { fileURLToPath } from 'node:url';
import { IpProtocol, parsePrefix } from '@flowsieve/packets';
import { expect, it } from 'vitest';
import { applicationPath } from './catalog.ts';
import { readCatalog } from './file/read-catalog.ts';
import { type Evidence, RuleSet } from './rule-set.ts';

const rules = new RuleSet(await readCatalog(fileURLToPath(new URL('../catalog.yaml', import.meta.url))));
const udp = IpProtocol.udp;

function match({
  server = '203.0.113.1',
  dns,
  ...seen
}: Partial<Omit<Evidence, 'server'>> & { server?: string; dns?: string }) {
  const result = rules.match({
    ipProtocol: IpProtocol.tcp,
    server: parsePrefix(server)?.words ?? expect.unreachable(),
    serverPort: 443,
    protocol: undefined,
    name: undefined,
    nameSource: 'server-name',
    resolution: dns === undefined ? undefined : { name: dns, application: rules.findByName(dns) },
    ...seen,
  });
  return result && `${applicationPath(result.application)} ${result.basis}`;
}

it.each<[Parameters<typeof match>[0], string | undefined]>([
  [{ name: 'a.b.nflxvideo.net' }, 'video-streaming/netflix server-name'],
  [{ name: 'notnetflix.com' }, 'web/other unlisted-name'],
  [{ name: 'netflix.com.evil.example' }, 'web/other unlisted-name'],
  [{ name: 'unlisted.example', serverPort: 8883 }, undefined],
  [{ name: 'edge-mqtt.facebook.com' }, 'chat/messenger server-name'],
  [{ name: 'audio-ak-spotify-com.akamaized.net' }, 'music-streaming/spotify server-name'],
  [{ dns: 'www.netflix.com' }, 'video-streaming/netflix dns'],
  [{ dns: 'www.netflix.com', name: 'unlisted.example' }, 'web/other unlisted-name'],
  [{ dns: 'www.netflix.com', protocol: 'icmp', ipProtocol: IpProtocol.icmp }, 'network/icmp protocol'],
  [{ dns: 'd111.cloudfront.net' }, undefined],
  [{ name: 'cloudflare-ech.com' }, undefined],
  [{ name: 'cloudflare-ech.com', dns: 'discord.com' }, 'chat/discord dns'],
  [{ server: '45.57.1.1' }, 'video-streaming/netflix address'],
  ...['104.16.1.1', '162.159.128.1', '151.101.1.1', '142.250.1.1', '13.32.1.1', '23.32.1.1'].map(
    (server): [{ server: string }, undefined] => [{ server }, undefined],
  ),
  [{ server: '157.240.9.60' }, 'chat/whatsapp address'],
  [{ server: '2a03:2880:f200::167' }, 'chat/whatsapp address'],
  [{ server: '157.240.9.35' }, undefined],
  [{ server: '52.113.1.1' }, 'chat/teams address'],
  [{ server: '52.113.1.1', ipProtocol: udp, serverPort: 50_000 }, 'calls/teams address'],
  [{ dns: 'www.facebook.com', ipProtocol: udp }, 'social-media/facebook dns'],
  [{ dns: 'www.facebook.com', ipProtocol: udp, protocol: 'stun' }, 'calls/messenger dns'],
  [{ dns: 'www.google.com', ipProtocol: udp, protocol: 'rtp' }, 'calls/other protocol'],
])('%j is %s', (evidence, expected) => {
  expect(match(evidence)).toBe(expected);
});

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Catalog } from '@flowsieve/catalog';
import { protocolName } from '@flowsieve/packets';
import { flowKey } from '@flowsieve/training';

/** The services that each of nDPI's categories may stand for. */
const SERVICES_BY_CATEGORY: Partial<Record<string, string[]>> = {
  Advertisement: ['web'],
  Chat: ['chat', 'calls'],
  Cloud: ['file-transfer', 'web'],
  Collaborative: ['chat', 'calls', 'web'],
  DataTransfer: ['file-transfer'],
  Download: ['file-transfer'],
  Email: ['email'],
  Game: ['gaming', 'game-download', 'cloud-gaming'],
  Media: ['video-streaming', 'calls'],
  Music: ['music-streaming'],
  SocialNetwork: ['social-media', 'chat'],
  SoftwareUpdate: ['software-update'],
  Streaming: ['video-streaming', 'live-streaming', 'music-streaming'],
  Video: ['video-streaming', 'live-streaming', 'calls'],
  VirtAssistant: ['voice-assistant'],
  VoIP: ['calls', 'chat'],
  Web: ['web'],
};
/** These name a carrier or a host and no service, so they are right for web flows and otherwise unknown. */
const GENERIC = /^(TLS|QUIC|HTTP|Google|Microsoft|Azure|Amazon|AmazonAWS|Apple|Cloudflare|GoogleServices|GoogleCloud)$/;
// Columns of `ndpiReader -C`.
const [PROTOCOL, SOURCE, SOURCE_PORT, DESTINATION, DESTINATION_PORT, VERDICT] = [1, 5, 6, 7, 8, 10];

/** Scores nDPI generously: a verdict is right if any service that it could mean is the true one. */
export class Ndpi {
  private readonly catalog: Catalog;
  private readonly categories: Map<string, string>;

  constructor(catalog: Catalog) {
    this.catalog = catalog;
    const listed = execFileSync('ndpiReader', ['-h'], { encoding: 'utf8' }).matchAll(/^ *\d+ (\S+) .* (\S+)$/gm);
    this.categories = new Map([...listed].map(([, name, category]) => [name, category]));
  }

  /** Verdicts such as `TLS.Spotify`, by `flowKey`. */
  verdicts(capture: string, scratch: string): Map<string, string> {
    const csv = join(scratch, 'ndpi.csv');
    execFileSync('ndpiReader', ['-q', '-i', capture, '-C', csv], { stdio: 'ignore' });
    const rows = readFileSync(csv, 'latin1')
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => line.split(','));
    const keyOf = (row: string[]): string =>
      flowKey(
        protocolName(Number(row[PROTOCOL])),
        row[SOURCE],
        Number(row[SOURCE_PORT]),
        row[DESTINATION],
        Number(row[DESTINATION_PORT]),
      );
    return new Map(rows.map((row) => [keyOf(row), row[VERDICT]]));
  }

  answer(verdict: string | undefined, truth: string): string | null {
    const names = verdict?.split('.') ?? [];
    const name = names.at(-1) ?? '';
    if (names.includes('STUN')) return 'calls';
    if (GENERIC.test(name)) return truth === 'web' ? truth : null;
    const services = [
      ...this.catalog.applications.filter(({ id }) => id === name.toLowerCase()).map(({ service }) => service),
      ...(SERVICES_BY_CATEGORY[this.categories.get(name) ?? ''] ?? []),
    ];
    return services.includes(truth) ? truth : (services.at(0) ?? null);
  }
}

import type { KeptFlow } from './sample/kept-flow.ts';

let made = 0;

/** `label` is service/application, or empty for an unknown flow. */
export function keptFlows(count: number, label: string, subscriber: string = 'home', keptAt: number = 0): KeptFlow[] {
  const [service, application = null] = label.split('/');
  return Array.from({ length: count }, () => ({
    id: String(++made),
    scope: subscriber.split('/')[0],
    subscriber,
    service: service || null,
    application,
    start: made,
    end: made + 1,
    bytesUp: 1,
    bytesDown: 2,
    keptAt,
    windows: new Uint8Array(),
  }));
}

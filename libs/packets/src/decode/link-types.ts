import { FlowsieveError } from '@flowsieve/errors';

// Numbers from draft-ietf-opsawg-pcaplinktype. 12 and 14 are what some systems wrote for raw IP.
export const LinkType = {
  bsdLoopback: 0,
  ethernet: 1,
  ppp: 9,
  rawLegacy: 12,
  rawOpenBsd: 14,
  pppHdlc: 50,
  pppoe: 51,
  raw: 101,
  ciscoHdlc: 104,
  openBsdLoopback: 108,
  linuxCooked: 113,
  ipv4: 228,
  ipv6: 229,
  nflog: 239,
  linuxCookedV2: 276,
} as const;

const SUPPORTED = new Set<number>(Object.values(LinkType));

/** What people capture by mistake, so that the refusal can say it in words. */
const UNSUPPORTED_NAMES: Partial<Record<number, string>> = {
  105: 'IEEE 802.11',
  119: 'IEEE 802.11 with a Prism header',
  127: 'IEEE 802.11 with a radiotap header',
  187: 'Bluetooth HCI',
  189: 'USB',
  192: 'PPI',
  195: 'IEEE 802.15.4',
  201: 'Bluetooth HCI',
  220: 'USB',
  227: 'CAN',
  249: 'USB',
};

export function isSupportedLinkType(linkType: number): boolean {
  return SUPPORTED.has(linkType);
}

export function unsupportedLinkType(linkType: number): FlowsieveError {
  const name = UNSUPPORTED_NAMES[linkType];
  return new FlowsieveError(
    'bad-input',
    `link type ${linkType}${name ? ` (${name})` : ''} is not supported: ` +
      'capture on an Ethernet, Linux cooked, raw IP, loopback, PPP or NFLOG interface',
  );
}

export const CLASSES = ['entertainment', 'home-automation', 'health-care', 'general'] as const;

/** Protocols that say what a flow is, whoever runs the server: a ping to a video server is not video. */
export const DECISIVE_PROTOCOLS = [
  'dns',
  'mdns',
  'llmnr',
  'netbios',
  'ntp',
  'dhcp',
  'ssdp',
  'icmp',
  'igmp',
  'bittorrent',
  'discord-voice',
  'zoom-media',
  'whatsapp',
] as const;

/** Protocols that many applications use, so that a name or an address says more. */
const CARRIER_PROTOCOLS = [
  'stun',
  'rtp',
  'dtls',
  'quic',
  'sip',
  'rtsp',
  'mpeg-ts',
  'wireguard',
  'ipsec',
  'openvpn',
  'ssh',
  'smtp',
  'imap',
  'pop3',
  'ftp',
] as const;

export const PROTOCOLS = [...DECISIVE_PROTOCOLS, ...CARRIER_PROTOCOLS] as const;
export type Protocol = (typeof PROTOCOLS)[number];

/** Of a service or an application. It fits in a topic's name and in a DNS label. */
export const ID_PATTERN = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

/** The application id for "this service, and no application that the catalog lists". */
export const OTHER_APPLICATION = 'other';

/** What flows with no label go under, in topics and totals. No catalog may use the id. */
export const UNKNOWN_SERVICE = 'unknown';

export interface Service {
  id: string;
  class: (typeof CLASSES)[number];
  dscp: number;
  /** The worst round-trip delay, jitter and loss at which the service still works well. */
  needs: { delayMs: number; jitterMs: number; lossPercent: number };
  /** Its traffic tells who is home or ill. */
  sensitive: boolean;
}

export interface Endpoint {
  addresses: string[];
  transport?: 'tcp' | 'udp';
  ports?: [first: number, last: number][];
  /** The last byte of an IPv4 address, or the last group of an IPv6 one. */
  hosts?: { isIpv4: boolean; value: number }[];
}

export interface Application {
  service: string;
  /** Unique within its service. */
  id: string;
  name: string;
  domains: string[];
  endpoints: Endpoint[];
  /** Paths of the applications whose calls belong here. */
  mediaOf: string[];
  protocols: Protocol[];
}

/** Plain data that survives JSON. */
export interface Catalog {
  services: Service[];
  applications: Application[];
  echPublicNames: string[];
  /** Path of the application for web flows whose name matches no rule. */
  unlistedSites?: string;
}

/** `service/application`, unique in a catalog. */
export function applicationPath(application: Pick<Application, 'service' | 'id'>): string {
  return `${application.service}/${application.id}`;
}

import type { Resolution, RuleSet } from '@flowsieve/catalog';
import { DnsResponse } from '@flowsieve/inspect';
import {
  ADDRESS_WORDS,
  copyAddress,
  copyUntranslated,
  DESTINATION,
  IpProtocol,
  isIpv4,
  type Packet,
  SOURCE,
} from '@flowsieve/packets';
import { KeyTable } from './key-table.ts';
import { reservedArray } from './reserved-array.ts';
import { NOT_FOUND } from './slot-table.ts';

const MAX_ANSWERS = 1 << 18;
/** Devices keep using an address long after its time to live. */
const ANSWER_MICROSECONDS = 4 * 3600 * 1e6;
const DEVICE = 0;
const SERVER = ADDRESS_WORDS;
const SUBSCRIBER = 2 * ADDRESS_WORDS;
const ANY_DEVICE = new Int32Array(ADDRESS_WORDS);
/** fc00::/6, which holds the unique local and the link-local addresses. */
const LOCAL_IPV6_BITS = 0b111111;
const HOME_IPV4_BITS = 0xc0a8;
const TCP_LENGTH_BYTES = 2;

interface Answer extends Resolution {
  /** The alias that matched a rule, where the name did not. */
  alias: string | undefined;
}

/**
 * Remembers which name led each device to each address. Answers are kept by device as well as by subscriber,
 * because an untagged mirror port shows many homes as one subscriber.
 */
export class DnsAnswers {
  private rules: RuleSet | undefined;
  private readonly response = new DnsResponse();
  private readonly cache = new KeyTable(SUBSCRIBER + 1, MAX_ANSWERS);
  private readonly answeredAt = reservedArray(Float64Array, MAX_ANSWERS);
  private resolutions: Answer[] = [];

  constructor(rules: RuleSet | undefined) {
    this.rules = rules;
  }

  setRules(rules: RuleSet): void {
    this.rules = rules;
    for (const answer of this.resolutions) {
      answer.application = rules.findByName(answer.name) ?? (answer.alias ? rules.findByName(answer.alias) : undefined);
    }
  }

  /** Takes a packet from a DNS server. */
  add(subscriber: number, packet: Packet): void {
    const { response } = this;
    const start = packet.payloadStart + (packet.protocol === IpProtocol.tcp ? TCP_LENGTH_BYTES : 0);
    if (!response.read(packet.bytes, start, packet.capturedEnd)) return;
    const resolution = this.resolve();
    if (resolution.name === '') return;
    for (let at = 0; at < response.addressCount * ADDRESS_WORDS; at += ADDRESS_WORDS) {
      const isShared = needsSharing(packet.addresses, isIpv4(response.addresses, at));
      this.setKey(subscriber, isShared ? ANY_DEVICE : packet.addresses, isShared ? 0 : DESTINATION);
      copyUntranslated(response.addresses, at, this.cache.key, SERVER);
      const slot = this.cache.findOrAdd();
      this.resolutions[slot] = resolution;
      this.answeredAt[slot] = packet.time;
    }
  }

  find(
    subscriber: number,
    addresses: Int32Array,
    clientAt: number,
    serverAt: number,
    time: number,
  ): Resolution | undefined {
    const { cache } = this;
    copyUntranslated(addresses, serverAt, cache.key, SERVER);
    this.setKey(subscriber, addresses, clientAt);
    const own = this.unexpired(cache.find(), time);
    if (own) return own;
    this.setKey(subscriber, ANY_DEVICE, 0);
    return this.unexpired(cache.find(), time);
  }

  clear(): void {
    this.cache.clear();
    this.resolutions = [];
  }

  /** The question's name decides. If it matches no rule, an alias may. */
  private resolve(): Answer {
    const { response, rules } = this;
    const name = response.name(0);
    let application = rules?.findByName(name);
    let alias: string | undefined;
    for (let index = 1; rules && !application && index < response.nameCount; index++) {
      application = rules.findByName((alias = response.name(index)));
    }
    return { name, application, alias: application && alias };
  }

  private unexpired(slot: number, time: number): Answer | undefined {
    return slot !== NOT_FOUND && Math.abs(time - this.answeredAt[slot]) < ANSWER_MICROSECONDS
      ? this.resolutions[slot]
      : undefined;
  }

  private setKey(subscriber: number, device: Int32Array, deviceAt: number): void {
    copyAddress(device, deviceAt, this.cache.key, DEVICE);
    this.cache.key[SUBSCRIBER] = subscriber;
  }
}

/**
 * A device will connect from another address than it asked from if the answer is of the other IP version, or if it
 * asked from a local IPv6 address. Only a resolver on its own network shows that the subscriber is one home, though.
 */
function needsSharing(addresses: Int32Array, isIpv4Answer: boolean): boolean {
  const askedFromLocalIpv6 = addresses[DESTINATION] >>> 26 === LOCAL_IPV6_BITS;
  return askedFromLocalIpv6 || (isIpv4Answer !== isIpv4(addresses, SOURCE) && isOnLink(addresses));
}

/** Whether both ends share a /24, a /64 or 192.168.0.0/16, of which mesh routers take more than a /24. */
function isOnLink(addresses: Int32Array): boolean {
  if (isIpv4(addresses, SOURCE)) {
    const hostBits = addresses[SOURCE + 3] >>> 16 === HOME_IPV4_BITS ? 16 : 8;
    return (addresses[SOURCE + 3] ^ addresses[DESTINATION + 3]) >>> hostBits === 0;
  }
  return addresses[SOURCE] === addresses[DESTINATION] && addresses[SOURCE + 1] === addresses[DESTINATION + 1];
}

import type { FlowReport } from '@flowsieve/flows';
import { type Address, IpProtocol, isIpv4 } from '@flowsieve/packets';
import { match, padded, split, unsigned } from './openflow.ts';

const BASIC_CLASS = 0x8000;
/** `oxm_ofb_match_fields`. Each destination field follows its source field. */
const Field = { etherType: 5, dscp: 8, protocol: 10, ipv4Source: 11, ipv6Source: 26 } as const;
const SOURCE_PORT_FIELDS: Partial<Record<number, number>> = {
  [IpProtocol.tcp]: 13,
  [IpProtocol.udp]: 15,
  [IpProtocol.sctp]: 17,
};
const ETHER_TYPE_IPV4 = 0x0800;
const ETHER_TYPE_IPV6 = 0x86dd;
const APPLY_ACTIONS = 4;
const INSTRUCTION_HEADER_BYTES = 8;
const SET_QUEUE = 21;
const SET_FIELD = 25;

function field(id: number, value: Buffer): Buffer {
  return Buffer.concat([unsigned(BASIC_CLASS, 2), Buffer.from([id << 1, value.length]), value]);
}

/** A type, a length that counts the padding, and a body: the form of actions and instructions alike. */
function element(type: number, body: Buffer): Buffer {
  const length = padded(4 + body.length);
  return Buffer.concat([unsigned(type, 2), unsigned(length, 2), body], length);
}

/** The matches of a flow's two directions. */
export function flowMatches({ protocol, client, clientPort, server, serverPort }: FlowReport): Buffer[] {
  const isShort = isIpv4(client, 0) && isIpv4(server, 0);
  const addressField = isShort ? Field.ipv4Source : Field.ipv6Source;
  const portField = SOURCE_PORT_FIELDS[protocol];
  const bytesOf = (address: Address): Buffer =>
    Buffer.from(Int32Array.from(address.slice(isShort ? 3 : 0)).buffer).swap32();
  const direction = (addresses: Address[], ports: number[]): Buffer =>
    match([
      field(Field.etherType, unsigned(isShort ? ETHER_TYPE_IPV4 : ETHER_TYPE_IPV6, 2)),
      field(Field.protocol, unsigned(protocol, 1)),
      ...addresses.map((address, index) => field(addressField + index, bytesOf(address))),
      ...(portField ? ports.map((port, index) => field(portField + index, unsigned(port, 2))) : []),
    ]);
  return [direction([client, server], [clientPort, serverPort]), direction([server, client], [serverPort, clientPort])];
}

export function markingActions(dscp: number | undefined, queue: number | undefined): Buffer {
  return Buffer.concat([
    ...(dscp === undefined ? [] : [element(SET_FIELD, field(Field.dscp, unsigned(dscp, 1)))]),
    ...(queue === undefined ? [] : [element(SET_QUEUE, unsigned(queue, 4))]),
  ]);
}

/** What the table does with packets that match no rule. A marking rule does the same after its own actions. */
export class Forwarding {
  readonly instructions: Buffer;
  private readonly actions: Buffer[];
  private readonly otherInstructions: Buffer[];

  constructor(instructions: Buffer) {
    this.instructions = instructions;
    const all = split(instructions, 2, INSTRUCTION_HEADER_BYTES);
    const applies = (instruction: Buffer): boolean => instruction.readUInt16BE(0) === APPLY_ACTIONS;
    this.actions = all.filter(applies).map((instruction) => instruction.subarray(INSTRUCTION_HEADER_BYTES));
    this.otherInstructions = all.filter((instruction) => !applies(instruction));
  }

  /** A rule may hold only one list of actions to apply, so the two lists are joined. */
  after(marking: Buffer): Buffer {
    const apply = element(APPLY_ACTIONS, Buffer.concat([Buffer.alloc(4), marking, ...this.actions]));
    return Buffer.concat([apply, ...this.otherInstructions]);
  }
}

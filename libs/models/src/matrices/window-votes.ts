import { type FlowReport, LATER_WINDOWS, type PacketWindow } from '@flowsieve/flows';
import { IpProtocol } from '@flowsieve/packets';
import { SERVICE_SIDE, type Vote } from './representation.ts';

/** Fewer are keep-alives, scans and announcements, of which the models know nothing. */
const MIN_PACKETS_MID_FLOW = 4;
const MIN_DATAGRAMS = 3;
/** The opening says most about a flow. */
const FIRST_WINDOW_WEIGHT = 4;

/** A later window shorter than a small matrix shows only how the flow ended. */
export function isUsable({ isUdp, atOpening, offset, packets }: PacketWindow): boolean {
  if (offset > 0) return packets.length >= SERVICE_SIDE;
  return packets.length >= (!atOpening ? MIN_PACKETS_MID_FLOW : isUdp ? MIN_DATAGRAMS : 1);
}

/**
 * A flow's own windows together weigh as much as each other flow to its server. One with too little data to judge goes
 * by those alone, if they are of its transport.
 */
export function windowVotes({ protocol, windows, earlierWindows }: FlowReport): Vote<PacketWindow>[] {
  const votes: Vote<PacketWindow>[] = [];
  let ownWeight = 0;
  for (let index = 0; index < windows.length; index = Math.max(index + 1, windows.length - LATER_WINDOWS)) {
    if (!isUsable(windows[index])) continue;
    const weight = index === 0 ? FIRST_WINDOW_WEIGHT : 1;
    votes.push({ sample: windows[index], weight });
    ownWeight += weight;
  }
  for (const sample of earlierWindows) {
    if (isUsable(sample) && (ownWeight > 0 || protocol === (sample.isUdp ? IpProtocol.udp : IpProtocol.tcp)))
      votes.push({ sample, weight: ownWeight || 1 });
  }
  return votes;
}

import { parsePrefix, isIpv4 } from '@flowsieve/packets';
import { type DatagramSender, MAX_DATAGRAM_BYTES } from '../datagram-sender.ts';
import type { ExportLabel } from '../export-label.ts';

// sflow.org/sflow_version_5.txt.
const VERSION = 5;
const AddressType = { ipv4: 1, ipv6: 2 } as const;
const FLOW_SAMPLE = 1;
const SAMPLED_HEADER = 1;
const HeaderProtocol = { ipv4: 11, ipv6: 12 } as const;
/** An entity of its own, since the probe sees both sides. */
const DATA_SOURCE = (2 << 24) | 1;
/** pmacct's record of two 64-bit tags. No standard record carries a label. */
const TAG_RECORD = (43874 << 12) | 2;
const TAG_BYTES = 16;
const MAX_HEADER_BYTES = 40;

export interface Sample {
  /** From the IP header to the end of the transport header. */
  header: Buffer;
  ipLength: number;
  /** How many packets went by since the sample before, this one included. */
  pool: number;
}

function words(...values: number[]): Buffer {
  return Buffer.from(Uint32Array.from(values).buffer).swap32();
}

/** Packs samples into datagrams for one collector. */
export class SampleWriter {
  private readonly sender: DatagramSender;
  private readonly sampling: number;
  private readonly startedAt = performance.now();
  private readonly samples: Buffer[] = [];
  private size = MAX_HEADER_BYTES;
  private datagramSequence = 0;
  private sampleSequence = 0;
  private pool = 0;

  constructor(sender: DatagramSender, sampling: number) {
    this.sender = sender;
    this.sampling = sampling;
  }

  add({ header, ipLength, pool }: Sample, label: ExportLabel, input: number, output: number): void {
    const { counters, hasRoom } = this.sender;
    this.pool += pool;
    if (!hasRoom) {
      counters.droppedRecords++;
      return;
    }
    const headerBytes = 16 + ((header.length + 3) & ~3);
    const protocol = header[0] >> 4 === 4 ? HeaderProtocol.ipv4 : HeaderProtocol.ipv6;
    const body = Buffer.concat([
      words(++this.sampleSequence, DATA_SOURCE, this.sampling, this.pool, counters.droppedRecords, input, output, 2),
      words(SAMPLED_HEADER, headerBytes, protocol, ipLength, 0, header.length),
      header,
      Buffer.alloc(-header.length & 3),
      words(TAG_RECORD, TAG_BYTES, 0, label.id, 0, label.serviceId),
    ]);
    const sample = Buffer.concat([words(FLOW_SAMPLE, body.length), body]);
    if (this.size + sample.length > MAX_DATAGRAM_BYTES) this.flush();
    this.samples.push(sample);
    this.size += sample.length;
  }

  flush(): void {
    const samples = this.samples.splice(0);
    if (samples.length === 0) return;
    const address = parsePrefix(this.sender.localAddress ?? '')?.words ?? new Int32Array(4);
    const agent = isIpv4(address, 0) ? [AddressType.ipv4, address[3]] : [AddressType.ipv6, ...address];
    const uptime = performance.now() - this.startedAt;
    const header = words(VERSION, ...agent, 0, ++this.datagramSequence, uptime, samples.length);
    this.sender.add(Buffer.concat([header, ...samples]), samples.length);
    this.size = MAX_HEADER_BYTES;
  }
}

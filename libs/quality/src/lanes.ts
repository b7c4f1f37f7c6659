// The state of one direction of one flow is 32 bytes: a time, and these words. A flow uses TCP's or UDP's.
const LANE_WORDS = 8;
const LANE_NUMBERS = 4;
export const Word = {
  flags: 2,
  nextSequence: 3,
  /** Acknowledgements up to here may answer a retransmission, or have waited for one. */
  ambiguousUntil: 4,
  acknowledged: 5,
  missingBytes: 6,
  /** The low 32 bits of the time, in microseconds. */
  holeOpenedAt: 7,
  quicConnectionId: 3,
  quicSentAt: 4,
  /** 1 once offload has been seen to merge the lane's datagrams. */
  hasMergedDatagrams: 5,
} as const;

/** What the meters remember of each direction of each flow. Both lanes of a flow share a cache line. */
export class Lanes {
  private readonly words: Int32Array;
  private readonly numbers: Float64Array;
  private readonly serials: Int32Array;
  private nextSerial = 0;

  constructor(capacity: number) {
    this.words = new Int32Array(2 * capacity * LANE_WORDS);
    this.numbers = new Float64Array(this.words.buffer);
    this.serials = new Int32Array(capacity);
  }

  open(flow: number): void {
    for (let at = 2 * flow * LANE_NUMBERS; at < 2 * (flow + 1) * LANE_NUMBERS; at++) this.numbers[at] = 0;
    this.serials[flow] = this.nextSerial = (this.nextSerial + 2) | 0;
  }

  /** Names the lane in shared tables. Flow numbers are used again, so they cannot. */
  identity(lane: number): number {
    return this.serials[lane >> 1] | (lane & 1);
  }

  get(lane: number, word: number): number {
    return this.words[lane * LANE_WORDS + word];
  }

  set(lane: number, word: number, value: number): void {
    this.words[lane * LANE_WORDS + word] = value;
  }

  lastDataAt(lane: number): number {
    return this.numbers[lane * LANE_NUMBERS];
  }

  setLastDataAt(lane: number, time: number): void {
    this.numbers[lane * LANE_NUMBERS] = time;
  }
}

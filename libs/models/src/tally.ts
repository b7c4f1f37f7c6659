import type { Vote } from './matrices/representation.ts';

/** The votes of a batch of flows. A sample that several flows share goes through the network once. */
export class Tally {
  readonly samples: unknown[] = [];
  /** For each vote: its sample's index, its flow, and its share of that flow's weight. */
  readonly rows: Int32Array;
  private readonly voters: Int32Array;
  private readonly shares: Float32Array;
  private readonly flowCount: number;

  constructor(ballots: readonly Vote<unknown>[][]) {
    let count = 0;
    for (const votes of ballots) count += votes.length;
    this.flowCount = ballots.length;
    this.rows = new Int32Array(count);
    this.voters = new Int32Array(count);
    this.shares = new Float32Array(count);
    const rowOf = new Map<unknown, number>();
    for (let flow = 0, vote = 0; flow < ballots.length; flow++) {
      let total = 0;
      for (const { weight } of ballots[flow]) total += weight;
      for (const { sample, weight } of ballots[flow]) {
        const row = rowOf.get(sample) ?? this.samples.push(sample) - 1;
        rowOf.set(sample, row);
        this.rows[vote] = row;
        this.voters[vote] = flow;
        this.shares[vote++] = weight / total;
      }
    }
  }

  /** For each flow, the weighted mean of its samples' rows of `values`. */
  mean(values: Float32Array, width: number): Float32Array {
    const { rows, voters, shares } = this;
    const means = new Float32Array(this.flowCount * width);
    for (let vote = 0; vote < rows.length; vote++) {
      for (let column = 0; column < width; column++) {
        means[voters[vote] * width + column] += shares[vote] * values[rows[vote] * width + column];
      }
    }
    return means;
  }

  /** For each flow, the weighted mean of its votes' `values`. */
  meanOfVotes(values: Float32Array): Float32Array {
    const { voters, shares } = this;
    const means = new Float32Array(this.flowCount);
    for (let vote = 0; vote < values.length; vote++) means[voters[vote]] += shares[vote] * values[vote];
    return means;
  }

  /** For each vote, its flow's entry in `values`. */
  spreadToVotes(values: Int32Array): Int32Array {
    const { voters } = this;
    const spread = new Int32Array(voters.length);
    for (let vote = 0; vote < voters.length; vote++) spread[vote] = values[voters[vote]];
    return spread;
  }

  /** For each flow, the largest of its votes' `values`, which are not negative. */
  most(values: Float32Array): Float32Array {
    const { voters } = this;
    const most = new Float32Array(this.flowCount);
    for (let vote = 0; vote < values.length; vote++) most[voters[vote]] = Math.max(most[voters[vote]], values[vote]);
    return most;
  }
}

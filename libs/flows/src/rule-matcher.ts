import { isConclusive, type Resolution, type RuleMatch, type RuleSet } from '@flowsieve/catalog';
import { DNS_PORT, Inspector } from '@flowsieve/inspect';
import { ADDRESS_WORDS, copyUntranslated, type Packet } from '@flowsieve/packets';
import { DnsAnswers } from './dns-answers.ts';
import { RULE_STATE } from './flow-rows.ts';
import type { FlowTable } from './flow-table.ts';

const State = { inspecting: 0, leftToModels: 1, settled: 2 } as const;

/** Gathers each flow's name, protocol and DNS answer, and matches the catalog's rules on them. */
export class RuleMatcher {
  private readonly table: FlowTable;
  private rules: RuleSet | undefined;
  private readonly inspector: Inspector;
  private readonly dnsAnswers: DnsAnswers | undefined;
  private readonly resolutions: (Resolution | undefined)[] = [];
  private readonly matches: (RuleMatch | undefined)[] = [];
  private readonly server = new Int32Array(ADDRESS_WORDS);

  constructor(table: FlowTable, rules: RuleSet | undefined, readsNames: boolean) {
    this.table = table;
    this.rules = rules;
    this.inspector = new Inspector(table.slots.capacity, readsNames);
    this.dnsAnswers = readsNames ? new DnsAnswers(rules) : undefined;
  }

  setRules(rules: RuleSet): void {
    this.rules = rules;
    this.dnsAnswers?.setRules(rules);
  }

  open(flow: number, packet: Packet): void {
    const { table } = this;
    const client = table.clientSide(flow);
    const clientAt = table.addressAt(flow, client);
    const serverAt = table.addressAt(flow, 1 - client);
    this.matches[flow] = undefined;
    this.resolutions[flow] =
      table.port(flow, 1 - client) === DNS_PORT
        ? undefined
        : this.dnsAnswers?.find(table.subscriber(flow), table.rows.words, clientAt, serverAt, packet.time);
    this.inspector.open(flow, table.protocol(flow));
  }

  /** Takes a packet with payload. Returns whether a rule has settled the flow, so that no model will be asked. */
  add(flow: number, side: number, packet: Packet, inOrder: boolean): boolean {
    if (packet.sourcePort === DNS_PORT) {
      this.dnsAnswers?.add(this.table.subscriber(flow), packet);
    }
    if (this.state(flow) === State.inspecting) this.inspect(flow, side, packet, inOrder);
    return this.state(flow) === State.settled;
  }

  rule(flow: number): RuleMatch | undefined {
    return this.state(flow) === State.inspecting ? this.match(flow) : this.matches[flow];
  }

  /** Whether inspection has ended in a match. */
  hasMatched(flow: number): boolean {
    return this.matches[flow] !== undefined;
  }

  serverName(flow: number): string | null {
    return this.inspector.name(flow) ?? this.resolutions[flow]?.name ?? null;
  }

  close(flow: number): void {
    if (this.state(flow) === State.inspecting) this.inspector.close(flow);
  }

  clear(): void {
    this.dnsAnswers?.clear();
  }

  private state(flow: number): number {
    return this.table.rows.byte(flow, RULE_STATE);
  }

  private inspect(flow: number, side: number, packet: Packet, inOrder: boolean): void {
    if (this.inspector.add(flow, packet, side === this.table.clientSide(flow), inOrder)) return;
    this.inspector.close(flow);
    const match = (this.matches[flow] = this.match(flow));
    this.table.rows.setByte(flow, RULE_STATE, match && isConclusive(match) ? State.settled : State.leftToModels);
  }

  private match(flow: number): RuleMatch | undefined {
    const { table, inspector } = this;
    const server = 1 - table.clientSide(flow);
    copyUntranslated(table.rows.words, table.addressAt(flow, server), this.server, 0);
    return this.rules?.match({
      ipProtocol: table.protocol(flow),
      server: this.server,
      serverPort: table.port(flow, server),
      protocol: inspector.protocol(flow),
      name: inspector.name(flow),
      nameSource: inspector.nameSource(flow),
      resolution: this.resolutions[flow],
    });
  }
}

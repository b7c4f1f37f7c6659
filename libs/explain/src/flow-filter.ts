import type { LabelledFlow } from '@flowsieve/models';
import { type Address, parsePrefix, PrefixTable, protocolName } from '@flowsieve/packets';

type FlowTest = (flow: LabelledFlow) => boolean;

/**
 * A flow must match every term: a port, an address or prefix, an address with its port, or a word. A word is a
 * protocol, a subscriber, a basis, a label, `unknown`, or part of the server's name.
 */
export function flowFilter(terms: readonly string[]): FlowTest {
  const tests = terms.map((term) => testOf(term.toLowerCase()));
  return (flow) => tests.every((test) => test(flow));
}

function testOf(term: string): FlowTest {
  if (/^\d+$/.test(term)) return endTest(undefined, Number(term));
  if (parsePrefix(term)) return endTest(term, undefined);
  const [, address = '', port] = /^\[?(.+?)\]?:(\d+)$/.exec(term) ?? [];
  if (parsePrefix(address)) return endTest(address, Number(port));
  return ({ report, service, application, basis }) =>
    [
      protocolName(report.protocol),
      report.subscriber,
      basis,
      service?.class,
      service?.id ?? 'unknown',
      application,
      `${service?.id}/${application}`,
    ].includes(term) ||
    (report.serverName?.includes(term) ?? false);
}

function endTest(prefix: string | undefined, port: number | undefined): FlowTest {
  const table = prefix === undefined ? undefined : new PrefixTable([[prefix, true]]);
  const matches = (address: Address, own: number): boolean =>
    (port ?? own) === own && (!table || table.find(Int32Array.from(address), 0) !== undefined);
  return ({ report }) => matches(report.client, report.clientPort) || matches(report.server, report.serverPort);
}

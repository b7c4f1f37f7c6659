import type { Explanation, LevelExplanation, RuleExplanation } from '@flowsieve/explain';
import { byteSize, percent, textTable } from '@flowsieve/export';
import type { Flow } from '../api.ts';

const SHOWN_LABELS = 5;
const BAR_LENGTH = 20;

const OUTCOMES: Record<LevelExplanation['outcome'], string> = {
  'by-rule': 'from the rule',
  accepted: 'from the model',
  unsure: 'the model is not sure enough',
  'too-short': 'too few packets with data for the model to judge',
  'no-model': 'this service has no application model',
  'no-service': 'not asked without a service',
};

const SEEN: Record<RuleExplanation['basis'], string> = {
  'server-name': 'the server name',
  'unlisted-name': 'the name',
  'http-host': 'the HTTP host',
  dns: 'the DNS answer for',
  protocol: 'the protocol',
  address: "the server's address",
};

export function explanationText(flow: Flow, { rule, service_level, application_level }: Explanation): string {
  const end = (address: string, port: number): string => (port === 0 ? address : `${address} port ${port}`);
  const subscriber = flow.subscriber === null ? '' : `, ${flow.subscriber}`;
  return [
    `${flow.protocol} ${end(flow.client, flow.client_port)} to ${end(flow.server, flow.server_port)}${subscriber}`,
    `  Traffic      ${byteSize(flow.bytes)} in ${flow.packets} ${flow.packets === 1 ? 'packet' : 'packets'}, from ${flow.start}`,
    `  Name         ${flow.server_name ?? 'none seen'}`,
    `  Rule         ${rule ? ruleText(rule) : 'none'}`,
    `  Service      ${levelText(flow.service, service_level)}`,
    `  Application  ${levelText(flow.application, application_level)}\n`,
  ].join('\n');
}

function ruleText({ basis, seen, entry, entry_of, gives }: RuleExplanation): string {
  const subject = seen === null ? SEEN[basis] : `${SEEN[basis]} ${seen}`;
  if (basis === 'protocol') return `${subject} belongs to ${gives}`;
  if (basis === 'unlisted-name') return `${subject} is in no entry, and a web flow with such a name is ${gives}`;
  const matched = entry === null ? `has an alias in a domain of ${entry_of}` : `matches ${entry} of ${entry_of}`;
  return `${subject} ${matched}${gives === entry_of ? '' : `, whose calls are ${gives}`}`;
}

function levelText(label: string | null, { outcome, model }: LevelExplanation): string {
  const verdict = `${label ?? 'unknown'}: ${OUTCOMES[outcome]}`;
  if (!model) return verdict;
  const { likeliest, confidence, threshold, probabilities } = model;
  const rows = probabilities
    .slice(0, SHOWN_LABELS)
    .map(({ label, probability }) => [
      label ?? '(none of these)',
      percent(probability),
      '#'.repeat(Math.round(BAR_LENGTH * probability)),
    ]);
  const details = `calibrated confidence in ${likeliest} ${percent(confidence)}, threshold ${percent(threshold)}; uncalibrated outputs:\n${textTable(rows, 'lrl')}`;
  return `${verdict}\n${details.trimEnd().replace(/^/gm, ' '.repeat(15))}`;
}

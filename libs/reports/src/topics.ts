const PREFIX = 'flowsieve.v1.';
const SERVICE_PREFIX = `${PREFIX}service.`;

export const REPORTS_TOPIC = `${PREFIX}reports`;
export const LABELLED_TOPIC = `${PREFIX}labelled`;
export const DEAD_LETTER_TOPIC = `${PREFIX}dead-letters`;

export const SERVICE_CLASSIFIER_GROUP = 'flowsieve.service-classifier';

/** Of a stage that reads the labelled topic. */
export function sinkGroup(name: string): string {
  return `flowsieve.${name}`;
}

export function serviceTopic(service: string): string {
  return SERVICE_PREFIX + service;
}

export function serviceOfTopic(topic: string): string | undefined {
  return topic.startsWith(SERVICE_PREFIX) ? topic.slice(SERVICE_PREFIX.length) : undefined;
}

/** The same whichever instance serves the topic, so that a hand-over loses nothing. */
export function applicationClassifierGroup(service: string): string {
  return `flowsieve.application-classifier.${service}`;
}

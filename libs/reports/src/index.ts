export { consumeLabelled, consumeStage } from './consume.ts';
export { CUT_SHORT, resendDeadLetters } from './dead-letters.ts';
export { withoutMatrices } from './encoded-reports.ts';
export { type CarriedFlow, type FlowBatch, flowsOf, readLabelled, writeLabelled } from './labelled-batch.ts';
export { Refusal } from './refusal.ts';
export { nowMicroseconds, type ProbeState, readReports, type ReceivedReports, ReportWriter } from './report-batch.ts';
export { fromMessage, MATRIX_VERSION, NO_ADDRESS } from './report-codec.ts';
export { SUBSCRIBER_NAME } from './report-limits.ts';
export { Unsealer } from './sealing.ts';
export {
  applicationClassifierGroup,
  DEAD_LETTER_TOPIC,
  LABELLED_TOPIC,
  REPORTS_TOPIC,
  SERVICE_CLASSIFIER_GROUP,
  serviceOfTopic,
  serviceTopic,
  sinkGroup,
} from './topics.ts';

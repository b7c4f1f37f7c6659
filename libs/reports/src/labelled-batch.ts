import { BinaryWriter } from '@bufbuild/protobuf/wire';
import { type Message, runsWithin } from '@flowsieve/bus';
import { OTHER_APPLICATION, type RuleMatch, type Service } from '@flowsieve/catalog';
import type { Basis, LabelledFlow } from '@flowsieve/models';
import {
  type LabelledBatch,
  LabelledBatches,
  type LabelledReport,
  type LabelledService,
  type Origin,
} from '@flowsieve/proto/reports';
import { ReportDecoder } from './encoded-reports.ts';
import { decodeOrRefuse, requireValid } from './refusal.ts';
import { checkOrigin, MAX_BATCH_REPORTS, MAX_REPORTS_BYTES } from './report-batch.ts';
import { fromMessage } from './report-codec.ts';
import type { Unsealer } from './sealing.ts';
import { signAsCluster, verifyCluster } from './signing.ts';

/** Above a batch with no reports. */
const BATCH_BYTES = 1024;
/** Above a report's label. */
const LABEL_BYTES = 128;
/** Keeps its buffer. A new one would grow by doubling for each message. */
const writer = new BinaryWriter();

/** A labelled flow, with what is needed to send it on unchanged. */
export interface CarriedFlow extends LabelledFlow {
  /** Its report, encoded. */
  message: Uint8Array;
  position: number;
}

/** Flows of one service, from one batch of one probe. A batch with no flows still brings the probe's counters. */
export interface FlowBatch {
  probe: string;
  scope: string;
  origin: Origin;
  service: Service | null;
  flows: CarriedFlow[];
}

/** `flatMap` is several times slower. */
export function flowsOf(batches: readonly FlowBatch[]): CarriedFlow[] {
  const flows: CarriedFlow[] = [];
  for (const batch of batches) for (const flow of batch.flows) flows.push(flow);
  return flows;
}

export function writeLabelled(topic: string, batches: readonly FlowBatch[], clusterKey: Buffer): Message[] {
  const parts = batches.flatMap(toParts);
  return runsWithin(parts, MAX_REPORTS_BYTES, ({ size }) => size).map((run) => {
    // Drops what an encoding that threw has left.
    writer.finish();
    const payload = LabelledBatches.encode({ batches: run.map(({ batch }) => batch) }, writer).finish();
    return signAsCluster(topic, payload, clusterKey);
  });
}

/** Throws a `Refusal` for a message that is malformed or wrongly signed. What is not unsealed is `NO_ADDRESS`. */
export function readLabelled(message: Message, clusterKey: Buffer, unsealer?: Unsealer): FlowBatch[] {
  const payload = verifyCluster(message, clusterKey);
  const decoder = new ReportDecoder(payload);
  return decodeOrRefuse(LabelledBatches, payload).batches.map((batch) => readBatch(batch, decoder, unsealer));
}

/** Each fits a message. */
function toParts({ probe, scope, origin, service, flows }: FlowBatch): { size: number; batch: LabelledBatch }[] {
  const runs = runsWithin(flows, MAX_REPORTS_BYTES - BATCH_BYTES, sizeOf);
  const parts = [];
  for (const run of runs.length > 0 ? runs : [[]]) {
    let size = BATCH_BYTES;
    for (const flow of run) size += sizeOf(flow);
    const reports = run.map(toLabelledReport);
    parts.push({
      size,
      batch: { probe, scope, origin, service: service ? toServiceMessage(service) : undefined, reports },
    });
  }
  return parts;
}

function sizeOf({ message }: CarriedFlow): number {
  return message.length + LABEL_BYTES;
}

function readBatch(batch: LabelledBatch, decoder: ReportDecoder, unsealer: Unsealer | undefined): FlowBatch {
  const { probe, scope } = batch;
  const origin = checkOrigin(batch.origin);
  const service = batch.service ? fromServiceMessage(batch.service) : null;
  let positions = 0;
  for (const { position } of batch.reports) positions = Math.max(positions, position + 1);
  requireValid(positions <= MAX_BATCH_REPORTS, "a report's position");
  const unseal = unsealer?.open(origin, positions);
  const flows: CarriedFlow[] = [];
  for (const labelled of batch.reports) {
    const { report: message, position, applicationByModel } = labelled;
    const fields = decoder.decode(message);
    const basis = service && (labelled.basis as Basis);
    const application = labelled.application || null;
    const report = fromMessage(
      fields,
      origin,
      scope,
      ruleOf(service, basis, applicationByModel ? null : application),
      decoder.windows,
    );
    if (unseal && fields.sealedEnds.length > 0) Object.assign(report, unseal(fields.sealedEnds, position));
    flows.push({
      report,
      service,
      confidence: service && labelled.confidence,
      basis,
      application,
      applicationBasis: application === null ? null : applicationByModel ? 'model' : basis,
      message,
      position,
    });
  }
  return { probe, scope, origin, service, flows };
}

function ruleOf(service: Service | null, basis: Basis | null, application: string | null): RuleMatch | undefined {
  if (!service || !basis || basis === 'model') return undefined;
  return { application: { service: service.id, id: application ?? OTHER_APPLICATION }, basis };
}

function toLabelledReport({
  message,
  position,
  basis,
  confidence,
  application,
  applicationBasis,
}: CarriedFlow): LabelledReport {
  return {
    report: message,
    position,
    basis: basis ?? '',
    confidence: confidence ?? 0,
    application: application ?? '',
    applicationByModel: applicationBasis === 'model',
  };
}

function toServiceMessage({ needs, ...service }: Service): LabelledService {
  return { ...service, ...needs };
}

function fromServiceMessage({ delayMs, jitterMs, lossPercent, ...service }: LabelledService): Service {
  return { ...service, class: service.class as Service['class'], needs: { delayMs, jitterMs, lossPercent } };
}

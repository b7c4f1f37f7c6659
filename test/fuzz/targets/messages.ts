import { ok } from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { address, labelledFlow } from '@flowsieve/flow-export/testing';
import type { FlowReport } from '@flowsieve/flows';
import { SignedMessage } from '@flowsieve/proto/reports';
import { LABELLED_TOPIC, readLabelled, readReports, Refusal, REPORTS_TOPIC, ReportWriter } from '@flowsieve/reports';
import { Unsealer, writeLabelled } from '@flowsieve/reports';
import { signAsCluster, signAsProbe } from '../../../libs/reports/src/signing.ts';
import type { Target } from '../target.ts';

const signing = generateKeyPairSync('ed25519');
const sealing = generateKeyPairSync('ec', { namedCurve: 'prime256v1' });
const probe = { id: 'probe', key: signing.privateKey };
const probes = new Map([[probe.id, { scope: 'town', publicKey: signing.publicKey }]]);
const clusterKey = Buffer.alloc(32, 1);
const unsealer = new Unsealer(sealing.privateKey);

const window = { isUdp: true, atOpening: true, offset: 0, packets: [100, 200, 300] };
const EMPTY = { sequence: 1, windows: [], earlierWindows: [], firstPackets: [] };
const VARIANTS: Partial<FlowReport>[] = [
  {
    rule: { application: { service: 'calls', id: 'zoom' }, basis: 'protocol' },
    quality: [1, 2 ** 33],
    appliedDscp: 34,
  },
  { kind: 'early', sequence: null, windows: [window], earlierWindows: [window], firstPackets: [Buffer.from('x')] },
  { kind: 'final', endReason: 'closed', client: address('fd00::1'), server: address('fd00::2') },
];
const STATE = {
  boot: 'b',
  catalogRevision: 1,
  modelVersion: 1,
  droppedPackets: 0,
  droppedReports: 0,
  droppedBytes: 0,
};
const writer = new ReportWriter({ probe, sealingKey: sealing.publicKey, sendsPackets: true });
const reportMessages = VARIANTS.map((fields) => writer.write([labelledFlow({ ...EMPTY, ...fields }).report], STATE));
const labelledMessages = reportMessages.flatMap((written) => {
  const received = readReports(written, probes);
  const flow = { ...labelledFlow(), report: received.reports[0], message: received.messages[0], position: 0 };
  return writeLabelled(LABELLED_TOPIC, [{ ...received, service: flow.service, flows: [flow] }], clusterKey);
});

const payloadOf = ({ value }: { value: Buffer }): Buffer => Buffer.from(SignedMessage.decode(value).payload);

function checkRead(read: () => FlowReport[]): void {
  let accepted: FlowReport[] = [];
  try {
    accepted = read();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  for (const { sequence, start, countedFrom, end, packetsUp, packetsDown, bytesUp, bytesDown, quality } of accepted) {
    const counts = [sequence ?? 0, start, packetsUp, packetsDown, bytesUp, bytesDown, ...(quality ?? [])];
    ok(
      counts.every((count) => Number.isSafeInteger(count) && count >= 0) && start <= countedFrom && countedFrom <= end,
    );
  }
}

export const reports: Target = {
  seeds: reportMessages.map(payloadOf),
  run(input) {
    checkRead(() => readReports(signAsProbe(REPORTS_TOPIC, input, probe), probes).reports);
  },
};

/** The input is tried as the signed envelope too, which both kinds of message share. */
export const labelled: Target = {
  seeds: [...labelledMessages.map(payloadOf), labelledMessages[0].value],
  run(input) {
    for (const message of [signAsCluster(LABELLED_TOPIC, input, clusterKey), { topic: LABELLED_TOPIC, value: input }]) {
      checkRead(() =>
        readLabelled(message, clusterKey, unsealer).flatMap(({ flows }) => flows.map(({ report }) => report)),
      );
    }
  },
};

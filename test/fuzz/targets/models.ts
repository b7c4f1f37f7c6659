import { ok } from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { track } from '@flowsieve/flows/testing';
import type { FlowReport } from '@flowsieve/flows';
import { Classifier, decodeModelSet, elementCount, embeddingWidth, loadBackend } from '@flowsieve/models';
import { type Model, type ModelSet, type RepresentationName, weightShapes } from '@flowsieve/models';
import { bytes, Conversation, pcap, spaced, zeros } from '@flowsieve/packets/testing';
import { architectureOf } from '../../../libs/models/src/model-set.ts';
import { allowRefusal, type Target } from '../target.ts';

type ModelEntry = Omit<Model, 'weights' | 'prototypes'> & { prototypeCounts: number[] };

const MAX_WEIGHTS = 100_000;
const CHECKSUM = '#';
const backend = await loadBackend('wasm');
const talk = new Conversation('192.168.1.2', 40_000, '203.0.113.1', 443);
const packets = [...talk.handshake(), ...[500, 1400, 80, 900].map((size) => talk.down(zeros(size)))];
const reports = (await track(pcap(spaced(packets)), { firstPackets: 1 })).flows as unknown as FlowReport[];

function seed(representation: RepresentationName, size: [number, number], version: Model['format']): Buffer {
  const layers: Model['layers'] = [
    { kind: 'conv', size, stride: 2, filters: 2 },
    { kind: 'maxPool', size, stride: 2 },
    { kind: 'dense', units: 2 },
  ];
  const calibration = { slope: 1, intercept: 0 };
  const service = { side: 20, layers, labels: ['web', null], calibration, prototypeCounts: [1, 0], threshold: 0.5 };
  const applications = representation === 'shape' ? { web: { ...service, side: 39, layers: [] } } : {};
  return bytes(JSON.stringify({ version, representation, weightsSha256: CHECKSUM, service, applications }));
}

/** As many as the manifest asks for, so that the search gets past the checks of length and checksum. */
function weightsFor(text: string): Buffer {
  try {
    const { version, representation, service, applications } = JSON.parse(text) as {
      version: Model['format'];
      representation: RepresentationName;
      service: ModelEntry;
      applications: Record<string, ModelEntry>;
    };
    const sizes = [service, ...Object.values(applications)].flatMap((model) => [
      ...weightShapes(architectureOf(representation, { ...model, format: version })).map(elementCount),
      ...model.prototypeCounts.map((count) => count * embeddingWidth(model.layers)),
    ]);
    const count = sizes.reduce((sum, size) => sum + size);
    return Buffer.alloc(4 * Math.min(count, MAX_WEIGHTS), 0x3c);
  } catch {
    return zeros(0);
  }
}

function decode(text: string): ModelSet | undefined {
  const weights = weightsFor(text);
  const manifest = bytes(text.replace(CHECKSUM, createHash('sha256').update(weights).digest('hex')));
  try {
    return decodeModelSet({ manifest, weights });
  } catch (error) {
    allowRefusal(error);
    return undefined;
  }
}

const networksRun = new Set<string>();

/** A model set is refused in words, or else it runs. */
export const models: Target = {
  seeds: [seed('shape', [1, 2], 2), seed('shape', [2, 1], 1), seed('bytes', [2, 2], 1)],
  run(input) {
    const set = decode(input.toString('latin1'));
    if (!set) return;
    for (const model of [set.service, ...set.applications.values()]) {
      const { side, layers, labels, prototypes } = model;
      const network = JSON.stringify([
        set.representation,
        model.format,
        side,
        layers,
        labels.map(Boolean),
        prototypes.map(({ length }) => length),
      ]);
      if (networksRun.has(network)) continue;
      networksRun.add(network);
      const classifier = new Classifier(backend, set.representation, model);
      const [prediction] = classifier.predict(reports);
      classifier.dispose();
      ok(prediction && (!prediction.accepted || labels.includes(prediction.label)));
    }
  },
};

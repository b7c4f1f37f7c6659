import { gapCode, isFromServer, packetSize } from '@flowsieve/flows';
import { SERVICE_SIDE } from '@flowsieve/models';
import type { Example } from '@flowsieve/training';

/** Signed sizes, then gaps, of the first packets. Gaps count for a quarter, since they vary with the network. */
function featuresOf({ report }: Example): Float32Array {
  const features = new Float32Array(2 * SERVICE_SIDE);
  for (const [row, packet] of (report.windows.at(0)?.packets.slice(0, SERVICE_SIDE) ?? []).entries()) {
    features[row] = (packetSize(packet) / 1500) * (isFromServer(packet) ? -1 : 1);
    features[SERVICE_SIDE + row] = gapCode(packet) / 256 / 4;
  }
  return features;
}

/** The baseline: the service of the training flow at the least Manhattan distance. It never says unknown. */
export function nearestNeighbour(training: Example[]): (example: Example) => string {
  const known = training.map(featuresOf);
  return (example) => {
    const features = featuresOf(example);
    const distances = known.map((other) =>
      other.reduce((sum, value, index) => sum + Math.abs(value - features[index]), 0),
    );
    return training[distances.reduce((best, distance, index) => (distance < distances[best] ? index : best), 0)]
      .service;
  };
}

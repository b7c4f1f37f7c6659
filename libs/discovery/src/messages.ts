import type { FlowGroups } from '@flowsieve/proto/trainer';
import type { Discovery, GroupShape } from './group.ts';

export function discoveryToMessage({ unknown_flows, unknown_bytes, groups }: Discovery): FlowGroups {
  return {
    unknownFlows: unknown_flows,
    unknownBytes: unknown_bytes,
    groups: groups.map(({ id, flows, bytes, subscribers, shape, nearest_service, nearest_share }) => ({
      id,
      flows,
      bytes,
      subscribers,
      transport: shape.transport,
      flowBytes: shape.flow_bytes,
      flowSeconds: shape.flow_seconds,
      uploadShare: shape.upload_share,
      packetSizes: shape.packet_sizes,
      nearestService: nearest_service ?? '',
      nearestShare: nearest_share,
    })),
  };
}

export function discoveryFromMessage({ unknownFlows, unknownBytes, groups }: FlowGroups): Discovery {
  return {
    unknown_flows: unknownFlows,
    unknown_bytes: unknownBytes,
    groups: groups.map(({ id, flows, bytes, subscribers, ...group }) => ({
      id,
      flows,
      bytes,
      subscribers,
      shape: {
        transport: group.transport as GroupShape['transport'],
        flow_bytes: group.flowBytes,
        flow_seconds: group.flowSeconds,
        upload_share: group.uploadShare,
        packet_sizes: group.packetSizes,
      },
      nearest_service: group.nearestService || null,
      nearest_share: group.nearestShare,
      server_names: [],
    })),
  };
}

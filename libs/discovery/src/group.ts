/** What a group's flows look like. */
export interface GroupShape {
  transport: 'tcp' | 'udp';
  /** Medians over the flows. */
  flow_bytes: number;
  flow_seconds: number;
  /** The share of the bytes that the clients sent. */
  upload_share: number;
  /** The first payload sizes of the most typical flow. A negative one is from the server. */
  packet_sizes: number[];
}

/** Unknown flows that look alike, and so may be one application. */
export interface Group {
  id: string;
  flows: number;
  bytes: number;
  subscribers: number;
  shape: GroupShape;
  /** The service that the service model finds likeliest for most of the flows, and for what share of them. */
  nearest_service: string | null;
  nearest_share: number;
  /** The commonest, where the flows showed any. They never reach a cluster. */
  server_names: string[];
}

export interface Discovery {
  /** All that were looked at, in a group or not. */
  unknown_flows: number;
  unknown_bytes: number;
  /** Largest first, by flows. */
  groups: Group[];
}

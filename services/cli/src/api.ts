// The package's API. Its declarations are shipped as they stand, so no signature may name another workspace's type.
import { namingFile } from '@flowsieve/errors';
import { createFlowPrinter } from '@flowsieve/export';
import { CaptureFlows } from '@flowsieve/flows';
import { Labeller } from '@flowsieve/models';
import { type ByteSource, fileSource, streamSource } from '@flowsieve/packets';
import { loadLabelling } from './labelling.ts';

export { FlowsieveError } from '@flowsieve/errors';

/** What gave a label: one of the catalog's kinds of rule, or a model. */
export type Basis = 'server-name' | 'http-host' | 'dns' | 'address' | 'protocol' | 'unlisted-name' | 'model';

/** A row of `flowsieve classify --format ndjson`. What is unknown is null. */
export interface Flow {
  /** The path as given, or `-` for standard input, bytes and streams. */
  capture: string;
  /** `tcp`, `udp`, `icmp` and so on, or the IP protocol number. */
  protocol: string;
  /** The address of the end that began the flow. */
  client: string;
  /** 0 for a protocol without ports. */
  client_port: number;
  /** The other end's address. */
  server: string;
  /** 0 for a protocol without ports. */
  server_port: number;
  /** Of the first packet: ISO 8601 in UTC, with microseconds. */
  start: string;
  /** Of the last packet. */
  end: string;
  /** IP packets in both directions, retransmissions included. */
  packets: number;
  /** Their IP bytes. In a tunnel, those of the inner packets. */
  bytes: number;
  /** From TLS, QUIC or HTTP, or else from the DNS answer that led to the flow. */
  server_name: string | null;
  /** The service's class, such as `entertainment`. */
  class: string | null;
  /** Such as `video-streaming`. */
  service: string | null;
  /** Such as `netflix`. `other` is one that the catalog does not list. */
  application: string | null;
  /** Of the service: the model's calibrated estimate, 1 for a rule, and 0.5 for `unlisted-name`. */
  confidence: number | null;
  /** What gave the service: `server-name`, `http-host`, `dns`, `address`, `protocol`, `unlisted-name` or `model`. */
  basis: Basis | null;
  /** The catalog's mark for the service. It is not what the packets carried. */
  dscp: number | null;
  /** What gave the application. A rule may give the service and a model the application. */
  application_basis: Basis | null;
  /** From the client. */
  bytes_up: number;
  /** From the server. */
  bytes_down: number;
  /** The tags, session or tunnel, such as `vlan:10.200` or `pppoe:7`. Plain traffic has none. */
  subscriber: string | null;
}

export interface ClassifierOptions {
  /** The folder of a model set from `flowsieve train`, in place of the built-in one. */
  models?: string;
  /** A catalog file, in place of the built-in one. */
  catalog?: string;
  /** Uses no rules. */
  modelOnly?: boolean;
  /** Reads no DNS answer, server name or HTTP host, as if all were encrypted. */
  hideNames?: boolean;
  /** The home side's public prefixes. Private ranges always count. */
  home?: string[];
}

/** The path of a pcap or pcapng file, its bytes, or a stream of them. Any may be gzipped. */
export type Capture = string | Uint8Array | AsyncIterable<Uint8Array>;

export interface Classifier {
  /**
   * Yields each flow some time after it ends, and reads no faster than flows are taken. Leaving the loop closes the
   * capture. A damaged capture yields the flows before the damage, and then throws a `FlowsieveError`. One that ends
   * inside a packet is not damaged: it calls `onCutOff` with the offset of that packet.
   */
  classify(capture: Capture, onCutOff?: (offset: number) => void): AsyncGenerator<Flow, void>;
}

/** Loads the catalog and the models. Keep the classifier: it serves any number of captures, also at once. */
export async function createClassifier(options: ClassifierOptions = {}): Promise<Classifier> {
  const { catalog, models, backend, trackerOptions } = await loadLabelling({ ...options, backend: 'wasm' });
  const labeller = new Labeller(backend, models, catalog);
  return {
    async *classify(capture, onCutOff) {
      const name = typeof capture === 'string' ? capture : '-';
      const printer = createFlowPrinter('ndjson');
      const { readable, writable } = new TransformStream<string, string>();
      const writer = writable.getWriter();
      const reading = namingFile(name, async () =>
        new CaptureFlows(trackerOptions).read(await sourceOf(capture), (reports) =>
          writer.write(printer.add(name, labeller.label(reports)).toString()),
        ),
      );
      // A failure is thrown below. Leaving the loop early fails the reading too, which is how it stops.
      const close = (): Promise<void> => writer.close().catch(() => undefined);
      reading.then(close, close);
      for await (const rows of readable) {
        for (const row of rows.trimEnd().split('\n')) yield JSON.parse(row) as Flow;
      }
      const { cutOffAt } = await reading;
      if (cutOffAt !== undefined) onCutOff?.(cutOffAt);
    },
  };
}

async function sourceOf(capture: Capture): Promise<ByteSource> {
  if (typeof capture === 'string') return fileSource(capture);
  return streamSource(capture instanceof Uint8Array ? [capture] : capture);
}

// Traffic between the two hosts of a `HomeNetwork`, and what arrives of it.
import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { clientHello, tlsRecords } from '@flowsieve/inspect/testing';
import { openInterface } from '@flowsieve/live';
import { CaptureReader, formatAddress, addressAt, DESTINATION, Packet, PacketDecoder } from '@flowsieve/packets';
import { bytes, u16, u32, zeros } from '@flowsieve/packets/testing';
import { type Family, HOME, type HomeNetwork, type Namespace, SERVER } from './network.ts';

const STUN_BINDING = bytes(u16(1), u16(0), u32(0x2112a442), 'transaction!');
const RTP_HEADER_BYTES = 12;

async function boundSocket(host: Namespace, family: Family): Promise<Socket> {
  host.enter();
  const socket = createSocket(family === 'IPv4' ? 'udp4' : 'udp6').bind();
  await once(socket, 'listening');
  return socket;
}

export interface Traffic {
  serverPort: number;
  stop(): void;
}

export interface Call extends Traffic {
  /** Of the packets that came back, in milliseconds. */
  roundTrips: number[];
}

/** STUN and then RTP from the home, which the server echoes. */
export async function startCall(network: HomeNetwork, family: Family, gapMilliseconds: number = 20): Promise<Call> {
  const server = await boundSocket(network.internet, family);
  const client = await boundSocket(network.home, family);
  const serverPort = server.address().port;
  const roundTrips: number[] = [];
  server.on('message', (message, from) => {
    server.send(message, from.port, from.address);
  });
  client.on('message', (message) => {
    if (message[0] === 0x80) roundTrips.push(performance.now() - message.readDoubleBE(RTP_HEADER_BYTES));
  });
  client.send(STUN_BINDING, serverPort, SERVER[family]);
  let sequence = 0;
  const timer = setInterval(() => {
    const packet = bytes([0x80, 111], u16(++sequence), u32(960 * sequence), u32(7), zeros(160));
    packet.writeDoubleBE(performance.now(), RTP_HEADER_BYTES);
    client.send(packet, serverPort, SERVER[family]);
  }, gapMilliseconds);
  return {
    serverPort,
    roundTrips,
    stop() {
      clearInterval(timer);
      client.close();
      server.close();
    },
  };
}

/** An endless download that opens with a TLS ClientHello for `name`. */
export async function startDownload(network: HomeNetwork, family: Family, name: string): Promise<Traffic> {
  const block = Buffer.alloc(1 << 16, 0x17);
  network.internet.enter();
  const server = createServer((socket) => {
    const pump = (): void => void socket.write(block, (error) => error ?? setImmediate(pump));
    socket.once('data', pump).on('error', () => undefined);
  }).listen(0, SERVER[family]);
  await once(server, 'listening');
  const serverPort = (server.address() as AddressInfo).port;
  network.home.enter();
  const client = connect(serverPort, SERVER[family]).resume();
  await once(client, 'connect');
  client.write(tlsRecords(clientHello(name)));
  return {
    serverPort,
    stop() {
      client.resetAndDestroy();
      server.close();
    },
  };
}

export interface Arrival {
  /** In milliseconds. */
  time: number;
  protocol: number;
  dscp: number;
  ecn: number;
}

/** Notes the packets that arrive at one host. */
export class Arrivals {
  private readonly byPort = new Map<number, Arrival[]>();
  private readonly source;

  constructor(network: HomeNetwork, at: 'home' | 'internet') {
    network[at].enter();
    this.source = openInterface('eth0');
    const own = Object.values(at === 'home' ? HOME : SERVER);
    const decoder = new PacketDecoder();
    const packet = new Packet();
    void new CaptureReader().read(this.source, (frame) => {
      if (!decoder.decode(frame, packet)) return;
      if (!own.includes(formatAddress(addressAt(packet.addresses, DESTINATION)))) return;
      const firstWord = packet.view.getUint16(packet.ipStart);
      const trafficClass = (firstWord >> 12 === 4 ? firstWord : firstWord >> 4) & 0xff;
      this.of({ serverPort: at === 'home' ? packet.sourcePort : packet.destinationPort }).push({
        time: packet.time / 1000,
        protocol: packet.protocol,
        dscp: trafficClass >> 2,
        ecn: trafficClass & 3,
      });
    });
  }

  of({ serverPort }: Pick<Traffic, 'serverPort'>): Arrival[] {
    const arrivals = this.byPort.get(serverPort) ?? [];
    this.byPort.set(serverPort, arrivals);
    return arrivals;
  }

  stop(): void {
    this.source.stop();
  }
}

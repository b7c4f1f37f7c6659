import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls, type ConnectionOptions } from 'node:tls';
import kafkajs, { type ISocketFactory, type Kafka, type SASLOptions } from 'kafkajs';
import type { Logger } from 'pino';
import { quietIdleTimers } from './quiet-timers.ts';

/** Read for each new link, so its owner may renew the credentials in it. */
export interface Access {
  brokers: string[];
  tls?: ConnectionOptions;
  sasl?: { mechanism: 'plain' | 'scram-sha-256' | 'scram-sha-512'; username: string; password: string };
}

const CONNECT_MILLISECONDS = 10_000;
const KEEP_ALIVE_MILLISECONDS = 60_000;

/**
 * A kafkajs client and its sockets, to be thrown away after a failure. kafkajs itself would keep a socket that has
 * gone silent, and read a new one's bytes as the rest of the old one's last response.
 */
export class Link {
  readonly kafka: Kafka;
  private readonly sockets = new Set<Socket>();
  private isCut = false;

  constructor({ brokers, tls, sasl }: Access, log: Logger) {
    quietIdleTimers();
    this.kafka = new kafkajs.Kafka({
      clientId: 'flowsieve',
      brokers,
      ssl: tls,
      sasl: sasl as SASLOptions | undefined,
      socketFactory: this.open,
      connectionTimeout: CONNECT_MILLISECONDS,
      // Enough to try each broker in the list. Callers try again, and say why.
      retry: { retries: brokers.length + 1, initialRetryTime: 50, maxRetryTime: 500 },
      logLevel: log.isLevelEnabled('debug') ? kafkajs.logLevel.INFO : kafkajs.logLevel.NOTHING,
      logCreator: () => (entry) => {
        log.debug({ kafkajs: entry.log }, entry.log.message);
      },
    });
  }

  /** Fails every request, now and later. */
  cut(): void {
    this.isCut = true;
    for (const socket of this.sockets) socket.destroy(new Error('the connection was given up'));
  }

  private readonly open: ISocketFactory = ({ host, port, ssl, onConnect }) => {
    if (this.isCut) throw new Error('the connection was given up');
    const socket = (ssl as ConnectionOptions | undefined)
      ? connectTls({ host, port, servername: isIP(host) ? undefined : host, ...ssl }, onConnect)
      : connect({ host, port }, onConnect);
    this.sockets.add(socket);
    // Without an error, kafkajs fails no request on a connection that it had begun to close.
    socket.on('end', () => socket.destroy(new Error('closed by the broker')));
    socket.on('close', () => this.sockets.delete(socket));
    return socket.setNoDelay().setKeepAlive(true, KEEP_ALIVE_MILLISECONDS);
  };
}

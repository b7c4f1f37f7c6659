import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { parseEndpoint } from '@flowsieve/rpc';

/** A TCP relay that can fail as a line does: in silence. Connections from before or during a cut stay dead. */
export class Uplink {
  address = '';
  /** Where it leads. */
  target = '';
  private isCut = false;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer((near) => {
    this.track(near);
    if (this.isCut) near.resume();
    else near.pipe(this.track(connect(parseEndpoint(this.target)), near)).pipe(near);
  });

  async listen(): Promise<this> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.address = `127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  cut(): void {
    this.isCut = true;
    for (const socket of this.sockets) socket.unpipe().resume();
  }

  mend(): void {
    this.isCut = false;
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private track(socket: Socket, peer?: Socket): Socket {
    this.sockets.add(socket);
    return socket.on('error', () => this.isCut || peer?.destroy()).on('close', () => this.sockets.delete(socket));
  }
}

import { addBytes, entryOf, largestFirst, type ServiceBytes, Usage } from './usage.ts';

/** A flood from forged addresses must not fill the memory. */
export const MAX_DEVICES = 100_000;

export class Device extends Usage {
  readonly address: string;
  readonly subscriber: string | null;
  readonly services: ServiceBytes = new Map();

  constructor(address: string, subscriber: string | null) {
    super();
    this.address = address;
    this.subscriber = subscriber;
  }
}

/** The usage of each address on the home's side. When there are too many, the smaller half is forgotten. */
export class Devices {
  /** If not, a device's traffic may be short of what it had before it was forgotten. */
  isExact = true;
  private readonly devices = new Map<string, Device>();

  add(address: string, subscriber: string | null, service: string, usage: Usage): void {
    if (this.devices.size === MAX_DEVICES) {
      for (const device of this.all().slice(MAX_DEVICES / 2))
        this.devices.delete(keyOf(device.address, device.subscriber));
      this.isExact = false;
    }
    const device = entryOf(this.devices, keyOf(address, subscriber), () => new Device(address, subscriber));
    device.add(usage);
    addBytes(device.services, service, usage.bytes);
  }

  all(): Device[] {
    return largestFirst(this.devices.values());
  }
}

function keyOf(address: string, subscriber: string | null): string {
  return subscriber === null ? address : `${address} ${subscriber}`;
}

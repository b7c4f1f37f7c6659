import { clientHello, tlsRecords } from '@flowsieve/inspect/testing';
import { Conversation } from '@flowsieve/packets/testing';
import { Random } from '@flowsieve/training';

/** An application with its own sizes, where a negative one is from the server, and its own payload byte. */
export interface Kind {
  name: string;
  sizes: number[];
  fill: number;
}

/** The packets of one flow after another, each to a server of its own. */
export function flowsOf(
  { name, sizes, fill }: Kind,
  seed: number,
  flows: number,
  { client = '192.168.1.2', closes = false } = {},
): Buffer[] {
  const random = new Random(seed);
  return Array.from({ length: flows }, (_, index) => {
    const talk = new Conversation(client, 40_000 + index, `203.0.113.${index % 256}`, 443);
    const send = (size: number): Buffer =>
      size > 0 ? talk.up(Buffer.alloc(size + random.below(3), fill)) : talk.down(Buffer.alloc(-size, fill));
    return [
      ...talk.handshake().slice(0, 1),
      talk.up(tlsRecords(clientHello(name))),
      ...sizes.map(send),
      ...sizes.map(send),
      ...(closes ? talk.close() : []),
    ];
  }).flat();
}

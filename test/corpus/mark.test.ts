import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { output, scratchFolder } from '../cli.ts';
import { capturesIn, corpus } from './corpus.ts';

/** With the place of each in its bytes: IPv6's traffic class straddles two. */
const CHANGING = { 'ip.dsfield': 0, 'ip.checksum': 0, 'ipv6.tclass': 4 };
const CHECKSUMS = ['ip', 'tcp', 'udp'];
const KEPT = ['ip.dsfield.ecn', 'ipv6.tclass.ecn', 'ipv6.flow', 'frame.protocols', 'gre.checksum.status'].concat(
  CHECKSUMS.map((protocol) => `${protocol}.checksum.status`),
);

function dissect(path: string) {
  const checks = CHECKSUMS.flatMap((protocol) => ['-o', `${protocol}.check_checksum:TRUE`]);
  const fields = [...Object.keys(CHANGING), ...KEPT].flatMap((field) => ['-e', field]);
  const options = { encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28 } as const;
  const lines = execFileSync('tshark', ['-n', '-r', path, ...checks, '-T', 'fields', ...fields], options).split('\n');
  const rows = lines.filter(Boolean).map((line) => line.split('\t'));
  const shifts = Object.values(CHANGING);
  const words = rows.flatMap((row) =>
    shifts.flatMap((shift, column) => row[column].split(',').map((value) => Number(value) << shift)),
  );
  return {
    changing: Buffer.from(Uint16Array.from(words).buffer),
    kept: rows.map((row) => row.slice(shifts.length).join()),
  };
}

const differences = (one: Buffer, other: Buffer) =>
  one.reduce((count, byte, at) => count + Number(byte !== other[at]), 0);

it.each(['formats/links', 'formats/handshakes', 'full'])(
  'tshark accounts for every byte that mark changes in %s',
  (folder) => {
    const scratch = scratchFolder();
    const [input, marked] = [join(scratch, 'in'), join(scratch, 'out')];
    execFileSync('mergecap', ['-a', '-w', input, ...capturesIn(folder).map(corpus)]);
    output(['mark', input, marked]);
    const [before, after] = [input, marked].map(dissect);
    expect(after.kept).toEqual(before.kept);
    const [inputBytes, markedBytes] = [readFileSync(input), readFileSync(marked)];
    expect(markedBytes.length).toBe(inputBytes.length);
    const changed = differences(inputBytes, markedBytes);
    expect(changed).toBeGreaterThan(0);
    expect(changed).toBe(differences(before.changing, after.changing));
  },
);

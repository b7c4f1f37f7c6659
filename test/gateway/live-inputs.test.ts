import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { AWKWARD_CASES, awkwardCapture, rowsOf } from '../awkward-traffic.ts';
import { FLOWSIEVE, parseRows, scratchFolder } from '../cli.ts';
import { quietLink } from './network.ts';
import { Program } from './program.ts';

// `any` gives Linux cooked frames, and each of them twice: as it is sent, and as it is received.
test.each(['receive', 'any'])('awkward traffic, live on "%s", gives the rows of its file', async (name) => {
  const capture = join(scratchFolder({ 'awkward.pcap': awkwardCapture() }), 'awkward.pcap');
  const link = quietLink();
  const program = new Program(link, [process.execPath, FLOWSIEVE, 'classify', '--format=ndjson', '--interface', name]);
  onTestFinished(() => void program.stop('SIGKILL'));
  await program.untilCapturing();
  link.run(`tcpreplay --quiet --intf1 send --topspeed ${capture}`);
  await program.stop();
  const rows = parseRows(program.stdout);
  for (const each of AWKWARD_CASES) expect.soft(rowsOf(each, rows), each.name).toMatchObject(each.rows);
});

import { stateDirectory } from '@flowsieve/capture';
import { FlowsieveError } from '@flowsieve/errors';
import { FILE_EXPORT_RATE } from '@flowsieve/flow-export/limits';
import { processSettings, runProcess } from '@flowsieve/runtime';
import type { Command } from 'commander';
import * as z from 'zod';
import { note } from '../terminal.ts';
import { openEmbeddedResources } from '../wiring/embedded-resources.ts';
import { listen } from '../wiring/open-server.ts';
import { serverSettings } from '../wiring/resource-settings.ts';
import { defaultAddresses, loadService, type ServiceName } from '../wiring/services.ts';
import { addSettings, readSettings, withDefaults } from '../wiring/settings-options.ts';

/** They stop in the reverse order, so each drains into one that still runs. */
const START_ORDER: ServiceName[] = [
  'catalog',
  'exporter',
  'trainer',
  'application-classifier',
  'service-classifier',
  'capture',
];
/** One site has few flows to learn from, and they cross no network here. */
const DEFAULTS = { ...defaultAddresses('catalog'), sampleShare: 1 };
/** A file comes faster than a collector can take it, and can wait. */
const UNPACED_DEFAULTS = { exportWait: true, exportRate: FILE_EXPORT_RATE };
/** These are not the user's to choose, since there is one of each service. */
const FIXED = { everyService: true, service: undefined, probes: undefined, restoreProbes: true };

const upSettings = z.object({
  once: z.boolean().default(false).describe('stop when the file is read and counted'),
  probeId: z.string().default('local').describe("the probe's id, which subscribers' names begin with"),
});

interface CaptureSettings {
  file?: string;
  interface?: string;
  paced?: boolean;
  stateDir?: string;
}

export async function defineUp(command: Command): Promise<void> {
  const services = await Promise.all(START_ORDER.map(loadService));
  const schemas = services.map(({ settings }) => withDefaults(withoutFixed(settings), DEFAULTS));
  const ownServer = withDefaults(serverSettings, DEFAULTS);
  // A person gets a few plain lines in place of the routine log.
  const { isTTY } = process.stderr;
  const ownProcess = withDefaults(processSettings, isTTY ? { ...DEFAULTS, logLevel: 'warn' } : DEFAULTS);
  addSettings(command, [upSettings, ...schemas.toReversed(), ownServer, ownProcess]);

  command.action(async () => {
    const { once, probeId } = readSettings(command, upSettings);
    const capture = readSettings(command, schemas[START_ORDER.indexOf('capture')]) as CaptureSettings;
    const defaults = capture.file && !capture.paced ? UNPACED_DEFAULTS : {};
    const given = schemas.map((schema) => readSettings(command, withDefaults(schema, defaults)));
    if (once && !capture.file) throw new FlowsieveError('bad-usage', '--once needs --file');
    const server = readSettings(command, ownServer);

    await runProcess('up', readSettings(command, ownProcess), async (host) => {
      const directory = stateDirectory(capture);
      const say = isTTY ? note : host.log.info.bind(host.log);
      say(`keeping the catalog, the models and usage in ${directory}`);
      const { resources, probeKeyFile } = await openEmbeddedResources({ directory, probeId, server }, host);
      const fixed = { ...FIXED, probes: [`${probeId}=${probeKeyFile}`] };
      const sayEnded = (): void => {
        say('the capture has ended; `flowsieve usage` shows it, and Ctrl-C stops');
      };
      // A stop has a deadline, which a backlog for the collectors may not meet.
      const onEnd = (): void => void resources.bus.settled().then(once ? host.finish : sayEnded);
      for (const [index, name] of START_ORDER.entries()) {
        if (name === 'capture') {
          const address = await listen(resources.server, host);
          if (!once) say(`ready on ${address}; try \`flowsieve watch\` or \`flowsieve usage\``);
          if (!capture.file && !capture.interface) break;
        }
        const settings = { ...given[index], ...fixed };
        await services[index].start(settings, resources, host.child(name, onEnd));
      }
    });
    if (once && isTTY) note('counted; to see it, start `flowsieve up` and run `flowsieve usage`');
  });
}

function withoutFixed(settings: z.ZodObject): z.ZodObject {
  return z.object(Object.fromEntries(Object.entries(settings.shape).filter(([key]) => !(key in FIXED))));
}

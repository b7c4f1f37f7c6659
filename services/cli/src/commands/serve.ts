import { type Given, type Needs, processSettings, type Resources, runProcess } from '@flowsieve/runtime';
import type { Command } from 'commander';
import { listen } from '../wiring/open-server.ts';
import { OPENERS } from '../wiring/resources.ts';
import { defaultAddresses, loadService, type ServiceName } from '../wiring/services.ts';
import { addSettings, missingSetting, readSettings, withDefaults } from '../wiring/settings-options.ts';

/** Fills in the command of one service, whose flags are known only once its code is loaded. */
export async function defineServe(name: ServiceName, command: Command): Promise<void> {
  const service = await loadService(name);
  const needed = (Object.keys(OPENERS) as (keyof Resources)[]).filter((resource) => resource in service.needs);
  const defaults = defaultAddresses(name);
  const schemas = needed.map((resource) => withDefaults(OPENERS[resource].settings, defaults));
  const ownProcess = withDefaults(processSettings, defaults);
  addSettings(command, [service.settings, ...schemas, ownProcess]);

  command.description(service.description).action(async () => {
    const settings = readSettings(command, service.settings);
    const given = schemas.map((schema) => readSettings(command, schema));
    await runProcess(name, readSettings(command, ownProcess), async (host) => {
      const resources: Partial<Resources> = {};
      for (const [index, resource] of needed.entries()) {
        const opened = await OPENERS[resource].open(given[index] as never, host);
        if (!opened && service.needs[resource] === 'required') throw missingSetting(OPENERS[resource].key);
        Object.assign(resources, { [resource]: opened });
      }
      await service.start(settings, resources as Given<Needs>, host);
      if (resources.server) await listen(resources.server, host);
    });
  });
}

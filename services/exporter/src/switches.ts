import { consumeLabelled } from '@flowsieve/reports';
import type { Given, Host } from '@flowsieve/runtime';
import { SdnController } from '@flowsieve/sdn';
import type { UsageStore } from '@flowsieve/usage';
import { pollOptOuts } from '@flowsieve/usage/opt-outs';
import { addressedOnly } from './addressed.ts';
import type { Settings } from './settings.ts';

const WARNING_MILLISECONDS = 5000;

/** Reads the labelled topic in a group of its own, so that a verdict never waits for the database. */
export async function programSwitches(
  settings: Settings,
  { bus, clusterKey, addressKey }: Given<{ bus: 'required'; clusterKey: 'required'; addressKey: 'optional' }>,
  store: UsageStore,
  host: Host,
): Promise<void> {
  const controller = new SdnController(settings);
  await controller.start();
  host.onStop(() => controller.stop());
  observe(controller, host);
  const optOuts = await pollOptOuts(() => store.optOuts(), host);
  const addressed = addressedOnly('switches', host);
  await consumeLabelled(bus, host, {
    name: 'sdn',
    clusterKey,
    addressKey,
    handle(batches) {
      const flows = batches.flatMap((batch) => batch.flows);
      controller.send(
        addressed(flows.filter(({ report }) => !optOuts.withholds(report.subscriber, report.countedFrom))),
      );
    },
  });
}

/** Summed over the switches, since there may be one in each home. The log names the one that fails. */
function observe({ switches }: SdnController, host: Host): void {
  const { metrics } = host;
  const sum = (name: Exclude<keyof (typeof switches)[number]['counters'], 'lastError'>) => (): number =>
    switches.reduce((total, { counters }) => total + Number(counters[name]), 0);
  metrics.gaugeOf('sdn_switches', 'OpenFlow switches that are configured', () => switches.length);
  metrics.gaugeOf('sdn_ready_switches', 'Those that take rules now', sum('isReady'));
  metrics.gaugeOf('sdn_rules', 'Rules that the switches should have now', sum('rules'));
  metrics.counterOf('sdn_added_rules_total', 'Rules sent to a switch, renewals included', sum('addedRules'));
  metrics.counterOf(
    'sdn_dropped_verdicts_total',
    'Verdicts that found the limit of rules reached',
    sum('droppedVerdicts'),
  );
  metrics.counterOf('sdn_errors_total', 'Lost connections, and messages that a switch refused', sum('errors'));
  const errorsSeen = switches.map(() => 0);
  setInterval(() => {
    switches.forEach(({ target, counters }, index) => {
      if (counters.errors > errorsSeen[index])
        host.warn('an OpenFlow switch failed', { target, cause: counters.lastError });
      errorsSeen[index] = counters.errors;
    });
  }, WARNING_MILLISECONDS).unref();
}

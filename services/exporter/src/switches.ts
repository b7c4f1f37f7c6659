import { consumeLabelled, flowsOf, nowMicroseconds } from '@flowsieve/reports';
import type { Given, Host } from '@flowsieve/runtime';
import { HARD_SECONDS, SdnController } from '@flowsieve/sdn';
import type { UsageStore } from '@flowsieve/usage';
import { pollOptOuts } from '@flowsieve/usage/follow-opt-outs';
import { addressedOnly } from './addressed.ts';
import type { Settings } from './settings.ts';

/** Reads the labelled topic in a group of its own, so that a verdict never waits for the database. */
export async function programSwitches(
  settings: Settings,
  { bus, clusterKey, addressKey }: Given<{ bus: 'required'; clusterKey: 'required'; addressKey: 'optional' }>,
  store: UsageStore,
  host: Host,
): Promise<void> {
  const controller = new SdnController(settings);
  controller.onError = (target, cause) => {
    host.warn('an OpenFlow switch failed', { target, cause });
  };
  await controller.start();
  host.onStop(() => controller.stop());
  observe(controller, host);
  const optOuts = await pollOptOuts((request) => store.optOuts(request), host);
  const addressed = addressedOnly('switches', host);
  const stale = host.metrics.counter('sdn_stale_batches_total', 'Batches of verdicts that were too old for rules');
  await consumeLabelled(bus, host, {
    name: 'sdn',
    clusterKey,
    addressKey,
    handle(batches) {
      // A backlog's flows have ended, and their rules would crowd out those of live ones.
      const fresh = batches.filter(({ origin }) => nowMicroseconds() - origin.sentAt < HARD_SECONDS * 1e6);
      if (fresh.length < batches.length) {
        stale.inc(batches.length - fresh.length);
        host.warn("old verdicts get no rules; if this goes on, check the stages' lag and the probes' clocks");
      }
      const flows = flowsOf(fresh);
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
}

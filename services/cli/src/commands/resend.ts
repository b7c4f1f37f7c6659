import { textTable } from '@flowsieve/export';
import { CUT_SHORT, resendDeadLetters } from '@flowsieve/reports';
import { pino } from 'pino';
import type { Command } from 'commander';
import { note, print } from '../terminal.ts';
import { openKafka } from '../wiring/open-kafka.ts';
import { kafkaSettings } from '../wiring/resource-settings.ts';
import { addSettings, missingSetting, readSettings } from '../wiring/settings-options.ts';

export function defineResend(command: Command): void {
  addSettings(command, [kafkaSettings.omit({ kafkaPartitions: true, kafkaReplicas: true, kafkaRetentionHours: true })]);
  command.action(async () => {
    const settings = readSettings(command, kafkaSettings);
    if (!settings.kafkaBrokers?.length) throw missingSetting('kafkaBrokers');
    const bus = await openKafka(settings.kafkaBrokers, settings, pino({ level: 'warn' }, process.stderr));
    const byReason = await resendDeadLetters(bus).finally(() => bus.close());
    if (byReason.size === 0) note('there are no new dead letters');
    if (byReason.has(CUT_SHORT)) note(`${byReason.get(CUT_SHORT) ?? 0} were too large to keep whole, and are not sent`);
    byReason.delete(CUT_SHORT);
    if (byReason.size > 0) await print(textTable([['REASON', 'SENT AGAIN'], ...byReason], 'lr'));
  });
}

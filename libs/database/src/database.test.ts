import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { lockDirectory } from './directory-lock.ts';
import { migrate, openEmbedded, openPostgres } from './index.ts';

function folder() {
  const path = mkdtempSync(join(tmpdir(), 'flowsieve-database-'));
  onTestFinished(() => {
    rmSync(path, { recursive: true });
  });
  return path;
}

it('keeps data in a directory, and migrates forward only, all or nothing', async () => {
  const directory = folder();
  const steps = ['create table t (n integer)', 'insert into t values (1)'];
  const first = await openEmbedded(directory);
  await migrate(first, 'test', steps.slice(0, 1));
  await expect(migrate(first, 'test', [...steps, 'not sql'])).rejects.toThrow('syntax error');
  await expect(openEmbedded(directory)).rejects.toThrow('open already');
  await first.close();

  const second = await openEmbedded(directory);
  await migrate(second, 'test', steps);
  await migrate(second, 'test', steps);
  expect(await second.query('select n from t')).toEqual([{ n: 1 }]);
  await expect(migrate(second, 'test', steps.slice(0, 1))).rejects.toThrow('from a newer release: version 2');
  await second.close();
});

it("refuses a live process's directory, and takes over a dead one's", async () => {
  const [live, dead] = [folder(), folder()];
  writeFileSync(join(live, `${process.ppid}.lock`), '');
  await expect(lockDirectory(live)).rejects.toThrow(`in use by process ${process.ppid}`);

  writeFileSync(join(dead, `${spawnSync(process.execPath, ['--version']).pid}.lock`), '');
  const beforeReboot = join(dead, `${process.ppid}.lock`);
  writeFileSync(beforeReboot, '');
  utimesSync(beforeReboot, Date.now() / 1000 + 3600, Date.now() / 1000 + 3600);
  const unlock = await lockDirectory(dead);
  await unlock();
  expect(readdirSync(dead)).toEqual([]);
});

it('refuses a URL of another kind without repeating it', async () => {
  await expect(openPostgres('mysql://user:secret@127.0.0.1')).rejects.toThrow(/^(?!.*secret)a database URL/);
});

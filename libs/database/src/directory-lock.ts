import { mkdir, readdir, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { FlowsieveError, namingFile } from '@flowsieve/errors';

const LOCK_NAME = /^(\d+)\.lock$/;
const CLOCK_SLACK_MILLISECONDS = 60_000;

/** A lock file with our own id proves nothing: a container's process has the same id at every start. */
const heldHere = new Set<string>();

/**
 * Two engines on one directory would corrupt it. Each process leaves its own file before it looks for others', so two
 * that start together cannot both win. Returns the function that unlocks.
 */
export function lockDirectory(directory: string): Promise<() => Promise<void>> {
  return namingFile(directory, async () => {
    await mkdir(directory, { recursive: true, mode: 0o700 });
    const own = join(await realpath(directory), `${process.pid}.lock`);
    if (heldHere.has(own)) throw new FlowsieveError('bad-usage', 'this process has the database open already');
    heldHere.add(own);
    const unlock = async (): Promise<void> => {
      await rm(own, { force: true }).finally(() => heldHere.delete(own));
    };
    try {
      await writeFile(own, '');
      for (const name of await readdir(directory)) await clearStaleLock(directory, name);
    } catch (error) {
      await unlock();
      throw error;
    }
    return unlock;
  });
}

async function clearStaleLock(directory: string, name: string): Promise<void> {
  const pid = Number(LOCK_NAME.exec(name)?.[1]);
  if (!pid || pid === process.pid) return;
  const path = join(directory, name);
  if (isRunning(pid) && isSinceBoot((await stat(path)).mtimeMs)) {
    throw new FlowsieveError('bad-usage', `in use by process ${pid}. If that is not flowsieve, delete ${path}`);
  }
  await rm(path, { force: true });
}

/** A gateway with no battery boots with a time from before its old lock. */
function isSinceBoot(time: number): boolean {
  return time > Date.now() - uptime() * 1000 && time < Date.now() + CLOCK_SLACK_MILLISECONDS;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { chown, mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from './free-port.ts';

const DEBIAN_VERSIONS = '/usr/lib/postgresql';

export interface PostgresServer {
  /** Of the database `postgres`. */
  url: string;
  /** Returns the URL of a new, empty database. */
  createDatabase(): Promise<string>;
  /** Runs one of PostgreSQL's programs, such as psql or pg_dump, and returns its output. */
  run(program: string, ...args: string[]): Promise<string>;
  /** Stops as in a crash, and keeps the data for `resume`. */
  crash(): Promise<void>;
  resume(): Promise<void>;
  restart(): Promise<void>;
  /** Also removes the data. */
  stop(): Promise<void>;
}

/** Starts Debian's PostgreSQL on a free loopback port. */
export async function startPostgres(): Promise<PostgresServer> {
  const newest = Math.max(...(await readdir(DEBIAN_VERSIONS)).map(Number));
  const programs = join(DEBIAN_VERSIONS, String(newest), 'bin');
  const directory = await mkdtemp(join(tmpdir(), 'flowsieve-postgres-'));
  // The server refuses to run as root.
  const idOf = (flag: string): number => Number(execFileSync('id', [flag, 'postgres']));
  const owner = process.getuid?.() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : undefined;
  if (owner) await chown(directory, owner.uid, owner.gid);
  const run = async (program: string, ...args: string[]): Promise<string> => {
    return (await promisify(execFile)(join(programs, program), args, { ...owner, cwd: directory, maxBuffer: 1 << 28 }))
      .stdout;
  };

  const port = await freePort();
  const urlOf = (name: string): string => `postgres://flowsieve@127.0.0.1:${port}/${name}`;
  const settings = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=`;
  let isRunning = false;
  const control = async (action: 'start' | 'stop', ...args: string[]): Promise<void> => {
    if (isRunning !== (action === 'start')) await run('pg_ctl', action, '--pgdata=data', '--wait', ...args);
    isRunning = action === 'start';
  };
  const resume = (): Promise<void> => control('start', '--log=log', '--options', settings);
  const crash = (): Promise<void> => control('stop', '--mode=immediate');
  await run('initdb', '--username=flowsieve', '--auth=trust', '--encoding=UTF8', '--no-locale', '--no-sync', 'data');
  await resume();
  const kill = (): void =>
    void spawnSync(join(programs, 'pg_ctl'), ['stop', '--pgdata=data', '--mode=immediate'], {
      ...owner,
      cwd: directory,
    });
  process.on('exit', kill);

  let databases = 0;
  return {
    url: urlOf('postgres'),
    run,
    crash,
    resume,
    async createDatabase() {
      const name = `test_${++databases}`;
      await run('psql', urlOf('postgres'), '--command', `create database ${name}`);
      return urlOf(name);
    },
    async restart() {
      await control('stop', '--mode=fast');
      await resume();
    },
    async stop() {
      await crash();
      process.off('exit', kill);
      await rm(directory, { recursive: true });
    },
  };
}

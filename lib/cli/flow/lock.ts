import { appendFileSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { lock } from 'proper-lockfile';
import { cannotWrite, Checkpoint, OWNER_ONLY } from './checkpoint';

// A lock that is lost anyway does no harm: each line of the checkpoint has its offset, which shows a second writer.
const OPTIONS = { realpath: false, stale: 4_000, onCompromised: (): void => {} };
/** Long enough for the lock of a killed command to go stale. */
const WAIT = { retries: 12, factor: 1, minTimeout: 500 };

/** Runs `work` as the only user of the checkpoint at `path`. The file exists then, and may be empty. */
export async function withCheckpoint<Header extends object, State, Item, Result>(
  path: string,
  command: string,
  work: (checkpoint: Checkpoint<Header, State, Item>) => Promise<Result>,
): Promise<Result> {
  // The target of a symbolic link is what must be locked, and removed at the end.
  const realPath = realpathSync(createFile(resolve(path)));
  const release = await acquire(realPath, command);
  try {
    // The run that held the lock may have removed the file.
    return await work(new Checkpoint(createFile(realPath), command));
  } finally {
    await release().catch(() => {});
  }
}

function createFile(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) appendFileSync(path, '', { mode: OWNER_ONLY });
    if (!stats || stats.isFile()) return path;
  } catch (error) {
    throw cannotWrite(error);
  }
  throw new Error(`${path} is not a file. Pass a file's path as --checkpoint.`);
}

function acquire(path: string, command: string): Promise<() => Promise<void>> {
  const isHeld = (error: NodeJS.ErrnoException): boolean => error.code === 'ELOCKED';
  return lock(path, OPTIONS)
    .catch((error: Error) => (isHeld(error) ? lock(path, { ...OPTIONS, retries: WAIT }) : Promise.reject(error)))
    .catch((cause: Error) => {
      if (!isHeld(cause)) throw cannotWrite(cause);
      throw new Error(`Another ${command} is using ${path}. Wait until it has finished.`, { cause });
    });
}

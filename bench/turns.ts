import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

const TURN_MS = 500;
let lastTurn = Promise.resolve(false);

/**
 * The seconds for which a new process runs, if only one measured process runs at a time. The speed of a virtual machine
 * can change by a fifth from one minute to the next. With short turns, such a change reaches each process alike.
 */
export async function secondsInTurns(child: ChildProcess): Promise<number> {
  const exit = once(child, 'exit').then(() => true);
  let ms = 0;
  const turn = async (): Promise<boolean> => {
    const start = performance.now();
    child.kill('SIGCONT');
    const hasEnded = await Promise.race([exit, sleep(TURN_MS, false)]);
    child.kill('SIGSTOP');
    ms += performance.now() - start;
    return hasEnded;
  };
  child.kill('SIGSTOP');
  while (!(await (lastTurn = lastTurn.then(turn))));
  return ms / 1_000;
}

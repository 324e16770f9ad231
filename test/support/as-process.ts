import { Readable, Writable } from 'node:stream';
import { DefaultRateLimiter } from '@smithy/core/retry';
import { version } from '../../package.json';
import type { Outcome } from './run';

export interface Surroundings {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** What the user types. Without it, none of the three streams is a terminal. */
  typed?: string | Readable;
}

let isRunning = false;

/** Runs `work`, which returns an exit code, with the folder, environment and streams of a process of its own. */
export async function asProcess({ cwd, env, typed }: Surroundings, work: () => Promise<number>): Promise<Outcome> {
  if (isRunning) throw new Error('Two commands cannot share one process. Use world.spawn for one of them.');
  isRunning = true;
  const isTTY = typed === undefined ? undefined : true;
  const printed = { stdout: '', stderr: '' };
  const capture = (name: keyof typeof printed) => {
    const write = (chunk: Buffer, _: unknown, done: () => void) => {
      printed[name] += chunk.toString();
      done();
    };
    return Object.assign(new Writable({ write }), { isTTY });
  };
  const previousFolder = process.cwd();
  process.chdir(cwd);
  const undo = [
    replace(process, 'env', Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined))),
    replace(process, 'stdin', Object.assign(typed instanceof Readable ? typed : Readable.from(typed ?? []), { isTTY })),
    replace(process, 'stdout', capture('stdout')),
    replace(process, 'stderr', capture('stderr')),
    replace(globalThis, 'PACKAGE_VERSION', version),
    // The SDK would slow down on the real clock after a throttled call.
    replace(DefaultRateLimiter.prototype, 'getSendToken', async () => {}),
  ];
  try {
    return { code: await work(), ...printed };
  } finally {
    undo.forEach((restore) => restore());
    process.chdir(previousFolder);
    isRunning = false;
  }
}

function replace(object: object, name: string, value: unknown): () => void {
  const original = Object.getOwnPropertyDescriptor(object, name);
  Object.defineProperty(object, name, { value, configurable: true, writable: true });
  return () => (original ? Object.defineProperty(object, name, original) : Reflect.deleteProperty(object, name));
}

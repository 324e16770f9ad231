import { SYSTEM_CLOCK, type StepClock } from '../../lib/engine/step';
import { createClients } from './clients';
import { createHandler, type Handler } from './handler';

/** Set by the build. */
declare const PACKAGE_VERSION: string;

// Not console.log, to which Lambda adds a prefix or a JSON wrapper that would hide the metrics.
const log = (line: string): void => void process.stdout.write(`${line}\n`);

export { createClients };

/** Exported so that tests and the demo can run this same bundle with a clock that skips days. */
export function handlerWith(clock: StepClock, clients = createClients(), logTo = log): Handler {
  return createHandler({ clients, clock, version: PACKAGE_VERSION, log: logTo });
}

export const handler = handlerWith(SYSTEM_CLOCK);

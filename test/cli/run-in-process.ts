import { main } from '../../lib/cli/main';
import { asProcess, type Surroundings } from '../support/as-process';
import type { Outcome } from '../support/run';

export function runInProcess(args: string[], surroundings: Surroundings): Promise<Outcome> {
  return asProcess(surroundings, () => main(args));
}

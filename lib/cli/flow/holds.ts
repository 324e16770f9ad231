import { holdFinding, type Hold } from '../../core/legal-hold';
import type { Outcome } from '../outcome';
import { toText } from '../terminal';

/** For a command that would change data, before it counts anything or asks. */
export function refuseIfHeld(name: string, hold: Hold | undefined): void {
  if (!hold) return;
  const { text, fix } = holdFinding(hold);
  throw new Error(`${name} is held, so this run changed nothing. ${text} ${fix} Counting still works.`);
}

/** A count in a held group or table says so. Its exit code is still about the data. */
export function withHold(outcome: Outcome, name: string, hold: Hold | undefined): Outcome {
  if (!hold) return outcome;
  const line = toText([`${name} is held. ${holdFinding(hold).text}`]);
  return { ...outcome, json: { ...outcome.json, hold }, text: `${outcome.text}\n\n${line}` };
}

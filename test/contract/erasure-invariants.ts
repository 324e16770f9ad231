import type { SeenErasure } from './erasure-hosts';
import type { Erasing } from './erasure-setup';
import { brokenPromises } from './invariants';

/** Longer than late data takes, and than Iceberg keeps a snapshot. */
const DAYS_BETWEEN_RUNS = 9;
const MAX_RUNS = 5;

/** What must hold after every run of an erasure. `others` is everyone else's data as it was at the start. */
export async function brokenByErasure(erasing: Erasing, seen: SeenErasure, others: string[]): Promise<string[]> {
  const { account, store } = erasing;
  const problems = await brokenPromises(erasing, seen, others);
  const gone = await store.gone();
  if (seen.changed > gone || (seen.changed < gone && !seen.mayBeMore)) {
    problems.push(`It counted ${seen.mayBeMore ? 'at least ' : ''}${seen.changed} as erased, and ${gone} are gone.`);
  }
  const lists = account.objects('history/').filter(([key]) => key.includes('/identifiers/'));
  if (seen.isPass && lists.length + account.athena.textTables.size > 0) {
    problems.push("It passed, and Athena's table of identifiers is still there.");
  }
  return [...problems, ...account.runtime.denied];
}

/** Runs until the erasure is closed, or must stay open for the rule `openFor`. It holds each run to the promises. */
export async function brokenOnTheWayToTheEnd(erasing: Erasing, others: string[], openFor?: string): Promise<string[]> {
  const { store, host } = erasing;
  for (let run = 1; ; run++) {
    const seen = await host.run();
    const problems = await brokenByErasure(erasing, seen, others);
    const isOver = seen.isClosed || run === MAX_RUNS;
    const end = seen.isClosed ? undefined : String(seen.rules);
    if (isOver && end !== openFor) problems.push(`It is ${seen.isClosed ? 'closed' : `still not closed (${end})`}.`);
    if (problems.length > 0 || isOver) return problems.map((problem) => `In later run ${run}: ${problem}`);
    await store.passDays(DAYS_BETWEEN_RUNS);
  }
}

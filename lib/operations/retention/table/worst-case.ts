import type { WorstCase } from '../../../core/report';
import { DAY_SECONDS } from '../../../core/time';
import { duration } from '../../../core/words';
import type { UsableTable } from '../../../stores/table/inspect';
import type { RetentionJob } from '../job';
import type { ItemTally } from './tally';

/** AWS's API reference says that deletion typically follows within two days. It promises no time. */
const DELETION_LAG_SECONDS = 2 * DAY_SECONDS;

export const NO_BOUND: WorstCase = {
  seconds: null,
  text: 'Some items will not expire in time, and nothing is set up to repair them.',
};

export function secondsAfterExpiry({ recoveryDays = 0 }: UsableTable): number {
  return DELETION_LAG_SECONDS + recoveryDays * DAY_SECONDS;
}

/** For a table in which each selected item expires in time, or will be made to by the enforcer with `schedule`. */
export function worstCaseOf(
  table: UsableTable,
  limitSeconds: number,
  schedule: RetentionJob['schedule'],
  { uncertaintyMs }: ItemTally,
): WorstCase {
  // A writer can remove or renew an expiry just before the limit, so the whole time between two scans counts.
  const untilScan = schedule ? schedule.fullScanIntervalSeconds + schedule.intervalSeconds : 0;
  const additions = [
    [Math.ceil(uncertaintyMs / 1_000), 'for times that have no zone'],
    [untilScan, 'until a scan finds an item with a wrong expiry'],
    [DELETION_LAG_SECONDS, 'that DynamoDB typically takes to delete an item'],
    [(table.recoveryDays ?? 0) * DAY_SECONDS, 'of point-in-time recovery'],
  ] as const;
  const sum = [
    `The limit of ${duration(limitSeconds)}`,
    ...(schedule ? [] : ['if every writer sets an expiry within it']),
    ...additions.flatMap(([seconds, reason]) => (seconds > 0 ? [`plus ${duration(seconds)} ${reason}`] : [])),
  ];
  const origin = table.fromAttribute === undefined ? " It counts from the item's last write." : '';
  const uncounted = Array.isArray(table.items) ? 'Items outside the selection, streams' : 'Streams';
  return {
    seconds: additions.reduce((total, [seconds]) => total + seconds, limitSeconds),
    text: `${sum.join(', ')}.${origin} AWS promises no time for the deletion. ${uncounted}, backups and exports are not counted.`,
  };
}

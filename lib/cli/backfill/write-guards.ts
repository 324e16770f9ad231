import { describeSelection, matchesOf } from '../../core/item-selection';
import { show } from '../../core/problems';
import { HOUR_MS } from '../../core/time';
import { REPLICA_RISK } from '../../operations/retention/table/rules';
import type { ItemTally } from '../../operations/retention/table/tally';
import { writeBarrierOf } from '../../operations/retention/table/write-rules';
import type { UsableTable } from '../../stores/table/inspect';
import { RefusedError } from '../flow/flow';

/** Items that were written this close to the newest one also show what the writers do, since there may be several. */
const NEWEST_ITEMS_MS = HOUR_MS;

export function checkGlobalTable(table: UsableTable): void {
  if (writeBarrierOf(table) !== 'global-table-not-allowed') return;
  throw new Error(
    `${table.name} is a global table, with replicas in ${table.replicaRegions.join(', ')}, so nothing was written. ` +
      `${REPLICA_RISK} If this region takes the writes, or you accept that risk, add --allow-global-table.`,
  );
}

/** Refuses a repair that the count shows to be misdirected, or to put items that are in use at risk. */
export function checkCount(table: UsableTable, found: ItemTally, writersSetExpiry = false): void {
  checkSelection(table, found);
  if (!writersSetExpiry && found.newestWithoutExpiryMs > Math.max(0, found.newestMs - NEWEST_ITEMS_MS)) {
    throw new RefusedError(
      `Some of the newest items have no ${show(table.ttlAttribute)}, so a writer does not set it, and this run wrote ` +
        'nothing. An item that such a writer updates after a repair would be deleted while it is in use. Make every ' +
        'writer set the expiry, or use an enforcer with a fromAttribute, which waits until an item is past its limit. If the writers ' +
        'are already fixed, add --writers-set-expiry.',
    );
  }
}

function checkSelection({ items }: UsableTable, { usedMatches, states }: ItemTally): void {
  const matches = matchesOf(items);
  const unused = matches.filter((_, position) => !usedMatches.includes(position));
  if (unused.length > 0) {
    throw new RefusedError(
      `The table has no item in which ${describeSelection(unused)}, so this run wrote nothing. Correct that --where, ` +
        'or leave it out.',
    );
  }
  // Someone who names both keys of an item usually means "and".
  if (states.notSelected === 0 && new Set(matches.map(({ attribute }) => attribute)).size > 1) {
    throw new RefusedError(
      `An item needs to match only one --where, so every item is selected (${describeSelection(matches)}), and this ` +
        'run wrote nothing. Keep only the --where that sets the expiring items apart. If no item should stay, use --all-items.',
    );
  }
}

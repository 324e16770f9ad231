import type { UsableTable } from '../../../stores/table/inspect';
import type { RetentionJob } from '../job';
import type { ItemRules } from './item-rules';

/** The rule of the finding that says why no item of this table may be written, whatever the limit. */
export function writeBarrierOf(table: UsableTable): 'items-selection-missing' | 'global-table-not-allowed' | undefined {
  if (table.items === undefined) return 'items-selection-missing';
  return table.replicaRegions.length > 0 && !table.allowGlobalTable ? 'global-table-not-allowed' : undefined;
}

/** Whether an enforcer keeps the table within its limit, at the latest after a waiting period. */
export function isEnforced(table: UsableTable, { schedule }: RetentionJob): boolean {
  return schedule?.isEnforcing === true && writeBarrierOf(table) === undefined;
}

/** An enforcer comes back, so it can leave an item until that is past its limit. The command can't. */
export function itemRulesOf(table: UsableTable, job: RetentionJob): ItemRules {
  return { ...table, waitsForLimit: isEnforced(table, job) };
}

import { lifetimeOf, Ttl } from '../../../core/ttl';
import type { LimitEdit, TtlEdit } from '../catalogue/details';
import type { AccountReader } from '../load/account-reader';
import { finding, type PlanFinding } from './findings';

const SHORT_FIRST_LIMIT = Ttl.days(1);

/** A lost digit cuts a duration to a tenth, and hours in place of days to less. */
export function isCutToATenth(fromSeconds: number, toSeconds: number): boolean {
  return toSeconds * 10 <= fromSeconds;
}

/** For a new limit that may be a typing mistake. Any first limit is a small part of "for ever", so it has its own test. */
export function largeCutFindings(edit: TtlEdit | LimitEdit): PlanFinding[] {
  const [from, to] = [lifetimeOf(edit.from), lifetimeOf(edit.to)];
  const isLarge = edit.from.isNone ? to < SHORT_FIRST_LIMIT.toSeconds() : isCutToATenth(from, to);
  return isLarge ? [finding('ttl-much-shorter', edit)] : [];
}

/** Leaves out an enforcer's short first limit for a group or table that doesn't exist yet, or has no items. */
export async function withoutEmptyStores(
  reader: AccountReader,
  findings: readonly PlanFinding[],
): Promise<PlanFinding[]> {
  const isKept = await Promise.all(
    findings.map(async ({ rule, details }) => {
      if (rule !== 'ttl-much-shorter' || !('target' in details) || !details.from.isNone) return true;
      const { store, name } = details.target;
      if (name === undefined) return !details.isNew;
      return store === 'table' ? reader.mayHaveItems(name) : (await reader.group(name)) !== undefined;
    }),
  );
  return findings.filter((_, index) => isKept[index]);
}

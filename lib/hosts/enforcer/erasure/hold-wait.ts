import { targetKey, type EnforcerConfig, type ErasureTarget } from '../../../core/enforcer-config';
import type { Run } from '../../../core/enforcer-protocol';
import type { ErasureInspection } from '../../../operations/erase/job';
import type { Invocation } from '../run';
import { TargetFiles } from '../target-files';
import type { StoreHistory } from './store-history';

type Holds = Pick<StoreHistory, 'isHeld' | 'wasHeld' | 'liftedAt'>;

/** As for a limit, the run that first sees a hold gone only warns. Someone may have removed its tag by mistake. */
export function holdsAt(
  earlier: Holds,
  { identity, hold }: ErasureInspection,
  now: number,
  { mode, waitingPeriodSeconds }: EnforcerConfig,
): Holds & { resumesAt?: number } {
  // The tags of a store that can't be used may not have been read.
  if (identity === undefined) return earlier;
  if (hold) return { isHeld: true };
  const isLifted = earlier.isHeld || earlier.wasHeld;
  const liftedAt = isLifted ? now : earlier.liftedAt;
  const resumesAt = Number(liftedAt) + waitingPeriodSeconds * 1_000;
  if (!isLifted && !(now < resumesAt)) return {};
  // Nobody is warned in REPORT_ONLY mode, so that time doesn't count.
  return mode === 'ENFORCE' ? { liftedAt, resumesAt } : { wasHeld: true };
}

/** Whether the runs that keep the TTLs of a group or table have seen a hold, and not yet waited after it. */
export async function wasHeldForTtl(
  invocation: Invocation,
  run: Run,
  { store, name }: ErasureTarget,
): Promise<boolean> {
  for (const kind of store === 'table' ? [store] : (['online', 'offline'] as const)) {
    const { value } = await new TargetFiles(invocation, targetKey({ store: kind, name }), run).readState();
    if (value?.history.wasHeld) return true;
  }
  return false;
}

import { PARALLEL_TARGETS } from '../../core/enforcer-protocol';
import type { StepClock } from '../../engine/step';

/** The most of an account's quota that one enforcer uses. The rest is for the user's own traffic. */
const ENFORCER_SHARE = 0.1;
/** Kept free for each group that may start at any moment. */
const STARTER_SHARE = 0.003;
const SHARE_TO_DIVIDE = ENFORCER_SHARE - (PARALLEL_TARGETS - 1) * STARTER_SHARE;

/**
 * The fraction of the quotas that one group may use in its next step. Busy groups share them equally.
 *
 * The others make room for a new group only at their own next step, which is no later than `noticedAt`.
 */
export async function quotaShare(
  countBusyGroups: () => Promise<number>,
  noticedAt: number,
  clock: StepClock,
): Promise<number> {
  const busy = await countBusyGroups();
  const waitMs = noticedAt - clock.now();
  if (busy <= 1 || waitMs <= 0) return SHARE_TO_DIVIDE / Math.max(busy, 1);
  if (busy <= PARALLEL_TARGETS) return STARTER_SHARE;
  // Runs overlap, so more groups may be starting than there is room for.
  await clock.sleep(waitMs);
  return SHARE_TO_DIVIDE / (await countBusyGroups());
}

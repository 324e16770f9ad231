import { ERASE_PREFIX, targetKey, type EnforcerConfig, type ErasureTarget } from '../../../core/enforcer-config';
import type { Run } from '../../../core/enforcer-protocol';
import type { Finding } from '../../../core/finding';
import { reportTime } from '../../../core/report';
import type { ErasureInspection } from '../../../operations/erase/job';
import { whenAllWereTold } from '../messages/sent-messages';
import type { Invocation } from '../run';
import { TargetFiles } from '../target-files';
import { endOfWait, goOnWaiting, newWait, type NoticeLookup } from '../waiting-period';
import { aboutStore, nameOfNews } from './outcome';
import { requestFinding } from './rules';
import type { StoreHistory } from './store-history';

export type Holds = Pick<StoreHistory, 'isHeld' | 'heldAt' | 'wasHeld' | 'wait' | 'tagsReadAt'>;

/** The start of a run in one store. */
export interface Beginning {
  readonly run: Run;
  readonly target: ErasureTarget;
  readonly inspection: ErasureInspection;
  readonly now: number;
  /** How many requests the run looks for. */
  readonly requests: number;
}

/** What changes in the history when a run sees a hold. */
export function heldSince(now: number): Holds {
  return { isHeld: true, heldAt: now, wasHeld: undefined, wait: undefined };
}

/** What else changes in it. As a limit does, erasures wait after a hold, since its tag may have gone by mistake. */
export async function holdsAt(invocation: Invocation, earlier: Holds, beginning: Beginning): Promise<Holds> {
  const { config } = invocation;
  const { inspection, now, requests } = beginning;
  if (inspection.hold) return { wasHeld: undefined };
  const free = { isHeld: undefined, wasHeld: undefined, wait: undefined, tagsReadAt: now };
  if (inspection.isAbsent) return free;
  // The tags of a store that can't be used may not have been read.
  if (inspection.identity === undefined) return { wasHeld: earlier.wasHeld };

  const isLifted = earlier.isHeld || earlier.wasHeld || (await wasHeldSince(invocation, beginning, earlier.tagsReadAt));
  if (!isLifted && !earlier.wait) return free;
  // Nobody is warned then, so that time doesn't count.
  if (config.mode !== 'ENFORCE' || requests === 0) return { ...free, wasHeld: true };
  const wait = isLifted ? undefined : await goOnWaiting(earlier.wait, config, noticeLookup(invocation, beginning));
  const isOver = wait && now >= (endOfWait(wait, config) ?? Infinity);
  return isOver ? free : { ...free, wait: wait ?? newWait(now, config) };
}

/** What a run says about the wait after a hold. */
export function waitFindings(
  { wait, wasHeld }: Holds,
  { now, requests }: Beginning,
  config: EnforcerConfig,
): Finding[] {
  if (!wait) return wasHeld ? [requestFinding('erasure-will-wait', {})] : [];
  // A notice that has not been accepted follows at the end of this run.
  const at = reportTime(endOfWait(wait, config) ?? now + config.waitingPeriodSeconds * 1_000);
  return [requestFinding('erasure-resumes', { at, count: requests })];
}

function noticeLookup({ s3, config }: Invocation, { target }: Beginning): NoticeLookup {
  return ({ at }) => {
    const name = nameOfNews({ rule: 'erasure-resumes', about: aboutStore(target, [at]) });
    return whenAllWereTold(s3, config, ({ erasures }) => erasures?.[name]);
  };
}

/** Whether any work on the group or table has seen a hold since then: that for a TTL, or in the group's other store. */
async function wasHeldSince(invocation: Invocation, { run, target }: Beginning, since = 0): Promise<boolean> {
  const keys = ttlKeysOf(target).flatMap((key) => (key === targetKey(target) ? key : [key, ERASE_PREFIX + key]));
  const states = await Promise.all(keys.map((key) => new TargetFiles(invocation, key, run).readState()));
  return states.some(({ value }) => Number(value?.history.heldAt ?? value?.erasures?.heldAt) >= since);
}

/** The keys that the group or table has as a target with a limit. A hold is on both stores of a group. */
export function ttlKeysOf({ store, name }: Pick<ErasureTarget, 'store' | 'name'>): string[] {
  return (store === 'table' ? [store] : (['online', 'offline'] as const)).map((kind) =>
    targetKey({ store: kind, name }),
  );
}

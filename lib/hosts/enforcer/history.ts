import * as v from 'valibot';
import type { EnforcerTarget } from '../../core/enforcer-config';
import type { Hold } from '../../core/legal-hold';
import { isObject } from '../../core/problems';
import { fromTtlDuration } from '../../core/ttl-duration';

/** A limit, with whatever else decides which data it removes. */
const LIMIT = v.object({
  seconds: v.number(),
  /** A table's `fromAttribute`, `convert` and `items` as text. If they differ, two limits of equal seconds remove different data. */
  basis: v.string(),
});

/** A deployment that changed a target's limit. It has no `limit` if it removed the target, or set `REPORT_ONLY`. */
export const DEPLOYED_LIMIT = v.object({ deploymentId: v.string(), limit: v.optional(LIMIT) });

/** A finding as a file holds it. */
export const FINDING = v.object({
  rule: v.string(),
  level: v.picklist(['problem', 'not-checked', 'note']),
  details: v.custom<object>(isObject),
  text: v.string(),
  fix: v.optional(v.string()),
});

/** A waiting period. */
export const WAIT = v.object({
  /** When a run first said what will be deleted. */
  at: v.number(),
  /** Who gets its notice. If it has any, the wait starts only when SNS has accepted that, which it did at `noticedAt`. */
  topics: v.optional(v.array(v.string())),
  noticedAt: v.optional(v.number()),
  /** The waiting period from which the notice's date comes. */
  waitSeconds: v.optional(v.number()),
});

/** A new or shorter limit that is waiting. */
const ANNOUNCEMENT = v.object({
  ...WAIT.entries,
  limit: LIMIT,
  /** What it would delete, at the last count. */
  count: v.optional(v.object({ backlog: v.number(), unit: v.string() })),
  /** Set while it would delete nothing. Nobody has been paged, so old data that arrives starts the wait again. */
  isQuiet: v.optional(v.boolean()),
});

/** The last complete scan, and what the runs since then have done. */
const LAST_SCAN = v.object({
  limit: LIMIT,
  at: v.number(),
  needsRescan: v.boolean(),
  /** The mode, the enforced limit and the live TTL as text. The scan says nothing about any others. */
  settings: v.optional(v.string()),
  hasFailures: v.optional(v.boolean()),
  /** Whether it could delete by some limit. */
  wasEnforcing: v.optional(v.boolean()),
  /** What each run reports until the next scan. */
  findings: v.optional(v.array(FINDING)),
  worstCase: v.optional(
    v.object({ seconds: v.nullable(v.number()), afterWriteSeconds: v.optional(v.number()), text: v.string() }),
  ),
  /** Its due list. All that passed the limit before `doneUntil` has been dealt with. */
  due: v.optional(v.object({ chunks: v.array(v.number()), doneUntil: v.number() })),
});

/** What earlier runs learned about one group or table. Times are epoch milliseconds. */
export const HISTORY = v.object({
  /** The identity that the store gave. The history of any other group with this name doesn't count. */
  identity: v.optional(v.string()),
  /** The limit whose waiting period is over. */
  enforced: v.optional(LIMIT),
  announced: v.optional(ANNOUNCEMENT),
  /** The latest deployment that `enforced` and `announced` take into account. */
  deploymentId: v.optional(v.string()),
  lastScan: v.optional(LAST_SCAN),
  /** Data that a run found too late for the worst case: how long it lives in all, and when it is gone. */
  lateData: v.optional(v.array(v.object({ seconds: v.number(), until: v.number() }))),
  /** How many runs in a row a deployment has kept from their work. */
  skippedRuns: v.optional(v.number()),
  /** The references of the legal holds, when a run last read the tags. Absent if there were none. */
  holds: v.optional(v.array(v.string())),
  /** Set from a hold until a limit is in force again. */
  wasHeld: v.optional(v.boolean()),
  /** When a run last saw a hold. An erasure may have missed that one. */
  heldAt: v.optional(v.number()),
});

export type Wait = v.InferOutput<typeof WAIT>;
export type Announcement = v.InferOutput<typeof ANNOUNCEMENT>;
export type LastScan = v.InferOutput<typeof LAST_SCAN>;
export type Limit = v.InferOutput<typeof LIMIT>;
export type DeployedLimit = v.InferOutput<typeof DEPLOYED_LIMIT>;
export type History = v.InferOutput<typeof HISTORY>;

export function limitOf({ ttl, fromAttribute, convert, items = 'all' }: Omit<EnforcerTarget, 'path'>): Limit {
  return {
    seconds: fromTtlDuration(ttl).toSeconds(),
    // A stored basis with no selection means all items.
    basis: JSON.stringify([fromAttribute ?? null, convert ?? false, ...(items === 'all' ? [] : [items])]),
  };
}

export function isSameLimit(a: Limit | undefined, b: Limit): boolean {
  return a?.seconds === b.seconds && a.basis === b.basis;
}

/** The history after the deployments that no run has seen yet. If some of them are not known, every limit waits again. */
export function applyDeployments(history: History, deployed: readonly DeployedLimit[]): History {
  const seen = deployed.findLastIndex(({ deploymentId }) => deploymentId === history.deploymentId);
  // Before the first record, a longer limit than the one in force may have been reached by way of a still longer one.
  const isLonger = Number(deployed[0]?.limit?.seconds) > Number(history.enforced?.seconds);
  const hasGap = seen < 0 && (history.deploymentId !== undefined || isLonger);
  const limits = hasGap ? [undefined] : deployed.slice(seen + 1).map(({ limit }) => limit);
  return { ...limits.reduce(applyLimit, history), deploymentId: deployed.at(-1)?.deploymentId };
}

/** The history once `limit` is declared, or none. A longer limit applies at once, and any change ends a wait. */
export function applyLimit(history: History, limit: Limit | undefined): History {
  if (!limit) return { ...history, enforced: undefined, announced: undefined };
  const enforced = history.enforced?.basis === limit.basis ? history.enforced : undefined;
  if (enforced && limit.seconds >= enforced.seconds) return { ...history, enforced: limit, announced: undefined };
  const announced = isSameLimit(history.announced?.limit, limit) ? history.announced : undefined;
  return { ...history, enforced, announced };
}

/** The history once a run has read the tags. A hold takes the limit out of force, so it waits again afterwards. */
export function applyHold(history: History, hold: Hold | undefined, now: number): History {
  if (!hold) return { ...history, holds: undefined, wasHeld: history.enforced ? undefined : history.wasHeld };
  // Tags that can't be read don't show that a hold was lifted.
  const holds = hold.deniedAction === undefined ? [...hold.references] : history.holds;
  return { ...applyLimit(history, undefined), holds, wasHeld: true, heldAt: now };
}

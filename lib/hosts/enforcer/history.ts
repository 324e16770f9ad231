import * as v from 'valibot';
import type { EnforcerConfig, EnforcerTarget } from '../../core/enforcer-config';
import { fromTtlDuration } from '../../core/ttl-duration';

/** A limit, with whatever else decides which data it removes. */
const LIMIT = v.object({
  seconds: v.number(),
  /** A table's `fromAttribute`, `convert` and `items` as text. If they differ, two limits of equal seconds remove different data. */
  basis: v.string(),
});

/** A deployment that changed a target's limit. It has no `limit` if it removed the target, or set `REPORT_ONLY`. */
export const DEPLOYED_LIMIT = v.object({ deploymentId: v.string(), limit: v.optional(LIMIT) });

/** What earlier runs learned about one group or table. Times are epoch milliseconds. */
export const HISTORY = v.object({
  /** The identity that the store gave. The history of any other group with this name doesn't count. */
  identity: v.optional(v.string()),
  /** The limit whose waiting period is over. */
  enforced: v.optional(LIMIT),
  /** A shorter limit, and when a report first said what it will delete. */
  announced: v.optional(v.object({ limit: LIMIT, at: v.number() })),
  /** The latest deployment that `enforced` and `announced` take into account. */
  deploymentId: v.optional(v.string()),
  lastScan: v.optional(v.object({ limit: LIMIT, at: v.number(), needsRescan: v.boolean() })),
});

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

/** The history at the start of a run that may delete. An announced limit applies once its wait is over. */
export function applyWaitingPeriod(earlier: History, limit: Limit, config: EnforcerConfig, now: number): History {
  const history = applyLimit(earlier, limit);
  const { announced } = history;
  if (!announced || now < endOfWait(announced.at, config)) return history;
  return { ...history, enforced: limit, announced: undefined };
}

export function endOfWait(announcedAt: number, { waitingPeriodSeconds }: EnforcerConfig): number {
  return announcedAt + waitingPeriodSeconds * 1_000;
}

/** Reading every record costs money, so a store that was in order is left alone for the full scan interval. */
export function isScanDue({ lastScan }: History, limit: Limit, config: EnforcerConfig, now: number): boolean {
  if (!lastScan || lastScan.needsRescan || !isSameLimit(lastScan.limit, limit)) return true;
  return now >= lastScan.at + config.fullScanIntervalSeconds * 1_000;
}

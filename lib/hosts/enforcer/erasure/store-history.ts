import * as v from 'valibot';
import type { Finding } from '../../../core/finding';
import type { StoreKind } from '../../../core/report';
import type { ErasureProgress } from '../../../operations/erase/job';
import { unionOfSets } from '../../../operations/erase/position-set';
import { UNITS, type ErasureSummary, type RequestResult } from '../../../operations/erase/summary';
import { FINDING, WAIT } from '../history';
import { requestFinding } from './rules';

/** What all runs have done for one request in one store. Times are epoch milliseconds. */
const REQUEST_HISTORY = v.object({
  /** The store's identity and the subject's attribute. An earlier look says nothing about any others. */
  basis: v.optional(v.string()),
  /** Whether the people were ever found on that basis. */
  wasFound: v.optional(v.boolean()),
  /** The earlier bases on which they may still be. Each has what was left. */
  unfinished: v.optional(v.record(v.string(), v.number())),
  /** Whether an earlier history was lost, so that the counts start at its loss. */
  wasLost: v.optional(v.boolean()),
  found: v.number(),
  erased: v.number(),
  mayBeMore: v.optional(v.boolean()),
  left: v.number(),
  returns: v.number(),
  /** The positions of the identifiers that were ever found. */
  seen: v.string(),
  lookedAt: v.optional(v.number()),
  /** The start of the last look that left nothing, and whether that was the latest look. */
  cleanAt: v.optional(v.number()),
  isClean: v.optional(v.boolean()),
  /** From when the time for late data counts. */
  quietSince: v.optional(v.number()),
  /** For Iceberg: when VACUUM can remove the rows that are left. */
  vacuumAt: v.optional(v.number()),
  /** Whether the latest look found nothing, after late data had had its time. */
  isSettled: v.optional(v.boolean()),
  findings: v.array(FINDING),
});

/** What an enforcer keeps between runs about erasures in one store. It holds no identifier. */
export const STORE_HISTORY = v.object({
  /** The run that these results are from. */
  runId: v.optional(v.string()),
  isAbsent: v.optional(v.boolean()),
  isHeld: v.optional(v.boolean()),
  /** When a run last read the tags, and when one last saw a hold. */
  tagsReadAt: v.optional(v.number()),
  heldAt: v.optional(v.number()),
  /** Set from the end of a hold until a run can warn of an erasure. The `wait` starts then. */
  wasHeld: v.optional(v.boolean()),
  wait: v.optional(WAIT),
  lagSeconds: v.optional(v.number()),
  knownAttributes: v.optional(v.array(v.string())),
  copies: v.optional(v.array(v.string())),
  /** Those that are true of every request. */
  findings: v.optional(v.array(FINDING)),
  /** By the request's id. */
  requests: v.optional(v.record(v.string(), REQUEST_HISTORY)),
});

export type RequestHistory = v.InferOutput<typeof REQUEST_HISTORY>;
export type StoreHistory = v.InferOutput<typeof STORE_HISTORY>;

export const NO_LOOK: RequestHistory = { found: 0, erased: 0, left: 0, returns: 0, seen: '', findings: [] };

/** One run in one store, as far as it came. */
export interface Look {
  readonly store: StoreKind;
  readonly progress: ErasureProgress;
  readonly summary: ErasureSummary;
  readonly isStopped: boolean;
  readonly isCountLost: boolean;
  /** A row that outlasts its time by this much is stuck. */
  readonly graceMs: number;
  readonly now: number;
}

/** `bases` is what the ledger has of the history, which is all that is left if the store's state was lost. */
export function historyOf(stored: RequestHistory | undefined, bases: readonly string[] | undefined): RequestHistory {
  if (stored || !bases) return stored ?? NO_LOOK;
  return { ...NO_LOOK, mayBeMore: true, wasLost: true, unfinished: Object.fromEntries(bases.map((one) => [one, 0])) };
}

/** The bases on which the people may still be. */
export function openBases(history: RequestHistory): string[] {
  return [...Object.keys(history.unfinished ?? {}), ...(mayHavePeople(history) ? [String(history.basis)] : [])];
}

/** A basis can be given up if nobody was ever on it, as with a misspelled attribute, or if the people are gone for good. */
function mayHavePeople({ basis, isSettled, wasFound, isClean, findings }: RequestHistory): boolean {
  const isUnused = findings.length > 0 && findings.every(({ rule }) => rule === 'erasure-attribute-unseen');
  return basis !== undefined && !isSettled && (wasFound === true || !(isClean || isUnused));
}

/** The history on another basis has only its counts. A group's old folder stays, but its records go, as a table's items do. */
export function onBasis(
  history: RequestHistory,
  store: StoreKind,
  identity: string,
  attribute: string,
): RequestHistory {
  const basis = JSON.stringify([identity, attribute]);
  if (history.basis === basis) return history;
  const { found, erased, mayBeMore, wasLost, returns, seen, basis: last = '[]' } = history;
  const { [basis]: left, ...unfinished } = { ...history.unfinished };
  const isStillThere = store === 'offline' || (JSON.parse(last) as string[])[0] === identity;
  if (mayHavePeople(history) && isStillThere) unfinished[last] = history.left;
  const counts = { found, erased, mayBeMore, wasLost, returns, seen, left: left ?? 0 };
  return { ...NO_LOOK, ...counts, basis, wasFound: left !== undefined, unfinished };
}

/** Whether a look that begins at `now` could be the request's last in this store. */
export function mayBeLast({ quietSince = Infinity }: RequestHistory, lagSeconds: number, now: number): boolean {
  return now >= quietSince + lagSeconds * 1_000;
}

export function afterLook(before: RequestHistory, result: RequestResult, look: Look): RequestHistory {
  const { store, summary, now } = look;
  const { job, inspection } = look.progress;
  const counted = {
    ...before,
    erased: before.erased + result.erased,
    mayBeMore: before.mayBeMore || (result.left > 0 && (summary.mayBeMore || look.isCountLost)) || undefined,
    seen: unionOfSets([before.seen, result.seen]),
    wasFound: before.wasFound || !result.wasAbsent,
    isSettled: false,
  };
  if (!summary.isScanned) return { ...counted, isClean: false, findings: [...result.findings] };

  const isClean = result.isClean && !look.isStopped;
  const hasReturned = before.cleanAt !== undefined && before.left === 0 && result.found > 0;
  // Late rows are what the time is for. Anywhere else, new data has its own late rows.
  const isLate = store === 'offline' && before.returns === 0;
  const hasErased = job.erases && (isClean || store === 'offline');
  const startsWait = before.quietSince === undefined || (store !== 'offline' && !result.wasAbsent);
  const vacuumAt = isClean ? undefined : (before.vacuumAt ?? summary.vacuumAt);
  const isWaiting = ({ rule }: Finding): boolean =>
    rule === 'erasure-found' || (rule === 'erasure-needs-vacuum' && now < Number(vacuumAt) + look.graceMs);
  return {
    ...counted,
    // What the last look left is not found a second time.
    found: before.found + Math.max(0, result.erased + result.left - before.left),
    left: result.left,
    returns: before.returns + Number(hasReturned),
    lookedAt: job.startedAt,
    cleanAt: isClean ? job.startedAt : before.cleanAt,
    isClean,
    quietSince: startsWait ? (hasErased ? now : undefined) : before.quietSince,
    vacuumAt,
    isSettled:
      job.erases &&
      isClean &&
      result.wasAbsent &&
      !job.isInterim &&
      mayBeLast(before, inspection.lagSeconds, job.startedAt),
    findings: [
      ...result.findings.map((finding) => (isWaiting(finding) ? { ...finding, level: 'note' as const } : finding)),
      ...(hasReturned
        ? [requestFinding('erasure-returned', { count: result.found, unit: UNITS[store] }, isLate ? 'note' : 'problem')]
        : []),
    ],
  };
}

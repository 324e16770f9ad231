import type { Finding } from './finding';
import { isHeld } from './legal-hold';

/**
 * The format of the enforcer's stored reports, and of `audit` and `report`.
 *
 * Stored reports must stay readable, so a member is never removed or given another meaning, and new ones are optional.
 * Times are ISO 8601 text in UTC. No member ever holds a record identifier or an item's key.
 */
export const REPORT_FORMAT_VERSION = 1;

/** A feature group's online store, its offline store, or a DynamoDB table. */
export type StoreKind = 'online' | 'offline' | 'table';

/** `held` is a target under a legal hold that has no other problem and no gap. */
export type TargetResult = 'pass' | 'finding' | 'not-checked' | 'held' | 'exempt';

/** How much data has an age over one bound and up to the other. Null is an open end. */
export interface AgeBand {
  readonly overSeconds: number | null;
  readonly upToSeconds: number | null;
  readonly count: number;
}

/** The latest time at which a value is physically gone. */
export interface WorstCase {
  /** Counted from the value's event time. Null if nothing will remove it. */
  readonly seconds: number | null;
  /** Counted from the write. For a value that is written long after its event time, this can be the later one. */
  readonly afterWriteSeconds?: number;
  /** Present if the figure is that of some old data, which is gone by this time. */
  readonly until?: string;
  /** How the figure adds up, and what it leaves out. */
  readonly text: string;
}

/** What a run read in one store, and what it then changed. Between two full scans, it reads only the data that is due. */
export interface StoreFigures {
  /** What the figures count. */
  readonly unit: 'record' | 'object' | 'row' | 'item';
  /** By state. Each kind of store has its own names. */
  readonly counts: Readonly<Record<string, number>>;
  /** How many are still past the limit, or will not expire in time, at the end of the run. */
  readonly backlog: number;
  readonly deleted: number;
  /** Items whose expiry was set or shortened. */
  readonly repaired: number;
  /** Youngest first, as the scan found them. */
  readonly ages?: readonly AgeBand[];
  /** Of the data that the last scan of this run found. */
  readonly oldestEventTime?: string;
  /** Of the data that this run found before it changed any. Absent in reports of 0.1.0. */
  readonly oldestFoundTime?: string;
  /** When the oldest data will be physically gone at the latest, if anything will remove it. */
  readonly oldestGoneBy?: string;
}

/** One store of one group, or one table. */
export interface TargetReport {
  readonly store: StoreKind;
  readonly name: string;
  readonly account: string;
  readonly region: string;
  /** The construct's path, if it is known. */
  readonly path?: string;
  readonly result: TargetResult;
  /** The reason why no promise applies. `report` and `audit` then give the result `exempt`. */
  readonly exemption?: string;
  /** The declared limit, against which the data was judged. */
  readonly limitSeconds: number;
  /** The time after which the data is promised to be gone, if there is a promise. */
  readonly promiseSeconds?: number;
  /** When the group or table was created. */
  readonly createdAt?: string;
  /** The S3 folder of an offline store. */
  readonly location?: string;
  /** The limit by which this run could delete. It is longer, or absent, during a waiting period. */
  readonly enforcedLimitSeconds?: number;
  /** The end of the waiting period. The first run after it deletes by the declared limit. */
  readonly deletionsStartAt?: string;
  /** The TTL setting as it was found, in words. */
  readonly liveTtl?: string;
  /** When the data was last scanned completely. That can be in an earlier run, and `figures` are then absent or partial. */
  readonly scannedAt?: string;
  readonly figures?: StoreFigures;
  readonly worstCase?: WorstCase;
  readonly findings: readonly Finding[];
  /** Only from `report`, where the other members are those of the last run, and `figures` are those of the last scan. */
  readonly history?: TargetHistory;
}

/** What the runs of a period did to one target. */
export interface TargetHistory {
  readonly enforcer: string;
  readonly mode?: EnforcerRun['mode'];
  readonly lastRunAt?: string;
  readonly runs: number;
  readonly deleted: number;
  readonly repaired: number;
  /** Set if a run ended before it could count its last changes. */
  readonly mayBeMore?: true;
  /** The worst result of each UTC day on which a run started, by date. */
  readonly days: Readonly<Record<string, TargetResult>>;
  /** The whole UTC days of the period on which no run started, from the day after the enforcer was created. */
  readonly daysWithoutRun: readonly string[];
  /** Each limit that was declared, or by which a run could delete, in the order of their first runs. */
  readonly limits: readonly LimitInPeriod[];
  /** Absent if the target had no promise. An exempt one has it only if it broke an earlier promise. */
  readonly promise?: PromiseInPeriod;
}

/** One limit of a target, from the first run that had it to the last. */
export interface LimitInPeriod {
  readonly limitSeconds: number;
  readonly firstRunAt: string;
  readonly lastRunAt: string;
  /** False if no run could delete by it. */
  readonly wasEnforced: boolean;
  readonly deleted: number;
  readonly repaired: number;
}

export type PromiseVerdict = 'kept' | 'not-kept' | 'not-proven' | 'held';

/** What the runs of a period show about one target's promise. */
export interface PromiseInPeriod {
  readonly verdict: PromiseVerdict;
  /** Each promise that applied, shortest first. */
  readonly seconds: readonly number[];
  /** The UTC days on which a run found data that was older than the promise. */
  readonly daysNotKept: readonly string[];
  /** The UTC days with a time for which no run shows that the promise was kept. */
  readonly daysNotProven: readonly string[];
  /** The UTC days with a time under a legal hold. Absent if there were none. */
  readonly daysHeld?: readonly string[];
}

/** The verdict on all targets of one kind. Exempt ones count only for a promise that they broke earlier. */
export interface StorePromise {
  readonly store: StoreKind;
  /** Absent if none of them has a promise. */
  readonly verdict?: PromiseVerdict;
  /** Each promise that applied, shortest first. */
  readonly seconds: readonly number[];
  /** How many of the targets have no promise. */
  readonly withoutPromise: number;
}

/** A finding that is not about one target, such as a region that could not be read. */
export interface ScopeFinding extends Finding {
  readonly account?: string;
  readonly region?: string;
}

/** What `audit` or `report` was asked to cover. */
export interface Scope {
  readonly accounts: readonly string[];
  readonly regions: readonly string[];
  readonly roles?: readonly string[];
  /** Patterns for the names of groups and tables. */
  readonly names?: readonly string[];
  /** As `KEY` or `KEY=VALUE`. */
  readonly tags?: readonly string[];
  readonly maxSeconds?: number;
  readonly offlineMaxSeconds?: number;
  readonly settingsOnly?: boolean;
  /** Patterns for the names of enforcers. */
  readonly enforcers?: readonly string[];
  readonly buckets?: readonly string[];
  /** The period that `report` covers. */
  readonly since?: string;
  readonly until?: string;
}

/** Which run of which enforcer wrote a report. */
export interface EnforcerRun {
  /** The name of its state machine. */
  readonly name: string;
  readonly mode: 'ENFORCE' | 'REPORT_ONLY';
  /** The same for all targets of one run. */
  readonly runId: string;
  /** The longest time between two scheduled runs. */
  readonly intervalSeconds: number;
}

export interface Report {
  readonly formatVersion: typeof REPORT_FORMAT_VERSION;
  readonly source: 'enforcer' | 'audit' | 'report';
  /** The version of this package. */
  readonly version: string;
  readonly startedAt: string;
  readonly finishedAt: string;
  /** The ARN of the caller, or of the enforcer's execution. */
  readonly caller: string;
  readonly enforcer?: EnforcerRun;
  readonly targets: readonly TargetReport[];
}

/** The output of `audit` and `report`, which cover many targets. */
export interface CombinedReport extends Report {
  readonly source: 'audit' | 'report';
  /** Of all targets and `findings` together. */
  readonly result: TargetResult;
  /** For each kind of store that has a target: over the period for `report`, and at present for `audit`. */
  readonly promises: readonly StorePromise[];
  readonly scope: Scope;
  readonly findings: readonly ScopeFinding[];
}

/** A problem outranks a gap, and neither a gap nor a legal hold is a pass. */
export function resultOf(findings: readonly Finding[]): TargetResult {
  if (findings.some(({ level }) => level === 'problem')) return 'finding';
  if (findings.some(({ level }) => level === 'not-checked')) return 'not-checked';
  return isHeld(findings) ? 'held' : 'pass';
}

/** Epoch milliseconds as a report gives them: in UTC and in whole seconds. */
export function reportTime(epochMs: number): string {
  return new Date(epochMs).toISOString().replace(/\.\d+Z$/, 'Z');
}

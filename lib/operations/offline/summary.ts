import { expiryOf } from '../../core/event-time';
import { reportTime, type StoreFigures } from '../../core/report';
import { ttlOfSeconds } from '../../core/ttl';
import type { Summary } from '../../engine/work';
import type { RetentionJob, RetentionProgress } from '../retention/store';
import { COUNT_INCOMPLETE } from '../retention/run-findings';
import { oldAgeBands, outlivesFiles, type CountState, type Tally } from './count';
import type { DeleteFoldersState } from './delete-folders';
import type { History, OfflineInspection } from './inspect';
import { EAST_MARGIN_MS } from './layout';
import { uriOf } from './location';
import { notRead, type OfflineFinding } from './rules';
import type { StatementsState } from './run-statements';
import { cutoffsOf, secondsAfterDeletion, snapshotAgeSeconds, worstCaseOf } from './worst-case';

export type OfflinePart = CountState | DeleteFoldersState | StatementsState;
export type OfflineProgress = RetentionProgress<OfflineInspection, OfflinePart>;

/** A run is a listing, or else a listing, a change and another listing. */
interface Run {
  readonly job: RetentionJob;
  readonly history: History;
  readonly first: Tally;
  readonly change?: DeleteFoldersState | StatementsState;
  /** What the listing at the end of the run found. Absent if the run ended before that. */
  readonly last?: Tally;
}

const NOT_LISTED: OfflineFinding = { rule: 'offline-not-listed', level: 'not-checked', details: {} };

export function summarize({ job, inspection, phases }: OfflineProgress): Summary {
  const { history, findings } = inspection;
  if (!history) return { findings, isScanned: false, needsRescan: true };
  const settled = [...findings, ...snapshotFindings(history)];

  const parts = phases.flatMap((phase) => phase.parts);
  const [first] = parts;
  const end = parts.at(-1);
  const last = end?.kind === 'count' && end.isDone ? end.tally : undefined;
  const isLocked = parts.some((part) => part.kind === 'delete-folders' && part.locked > 0);
  const worstCase = isLocked
    ? { seconds: null, text: 'S3 Object Lock keeps some history that is past the limit.' }
    : worstCaseOf(job, history, last);
  const summary = { needsRescan: true, worstCase };
  if (first?.kind !== 'count') return { ...summary, isScanned: false, findings: [...settled, NOT_LISTED] };
  const run = { job, history, first: first.tally, change: parts.find((part) => part.kind !== 'count'), last };
  return {
    ...summary,
    isScanned: last !== undefined,
    // A DELETE finds rows by their event time, also in files that the listing could not date or did not reach.
    isCountIncomplete: history.format === 'Iceberg' && (!history.table || !!last?.undated),
    figures: first.isDone ? figuresOf(run) : undefined,
    findings: [
      ...oldDataFindings(run),
      ...manifestFindings(run),
      ...misdatedFindings(run),
      ...failuresOf(run),
      ...(run.change?.kind === 'statements' && !last ? [COUNT_INCOMPLETE] : []),
      ...settled,
      ...onlineFindings(run, inspection),
      ...gapsOf(run),
    ],
  };
}

function figuresOf(run: Run): StoreFigures {
  const { job, history, first, last } = run;
  const { oldest } = last ?? first;
  const young =
    history.format === 'Iceberg' ? [{ overSeconds: null, upToSeconds: job.limitSeconds, count: first.young }] : [];
  return {
    unit: 'object',
    counts: {
      pastLimit: first.old,
      noncurrent: first.noncurrent,
      unknownLayout: first.strays,
      ...(first.future && { future: first.future.count }),
      ...(history.format === 'Iceberg' && { withinLimit: first.young }),
    },
    backlog: backlogOf(run),
    deleted: deletedBy(run),
    repaired: 0,
    ages: [...young, ...oldAgeBands(first, job.limitSeconds)],
    oldestEventTime: oldest && reportTime(oldest.start),
    oldestGoneBy: oldestGoneBy(run),
  };
}

function backlogOf(run: Run): number {
  return run.last?.old ?? Math.max(0, run.first.old - deletedBy(run));
}

/** The two listings tell best: Athena doesn't say what VACUUM has deleted, and a crash loses S3's answer. */
function deletedBy({ first, change, last }: Run): number {
  const { deleted = 0, deletedNew = 0 } = change?.kind === 'delete-folders' ? change : {};
  return last ? Math.max(0, first.oldBeforeRun - last.oldBeforeRun) + deletedNew : deleted;
}

/** Undefined unless this run shows that later runs will remove the oldest data. */
function oldestGoneBy(run: Run): string | undefined {
  const { job, history, last } = run;
  const { startedAt, enforcedSeconds, schedule } = job;
  if (!last?.oldest || !schedule || enforcedSeconds === undefined || failuresOf(run).length > 0) return undefined;
  const { seconds } = worstCaseOf({ ...job, limitSeconds: enforcedSeconds }, history, last);
  if (seconds === null || last.oldest.start === last.future?.start) return undefined;

  const { start, writtenAt } = last.oldest;
  const delayMs = Math.max(secondsAfterDeletion(job, history), schedule.intervalSeconds) * 1_000;
  const due = expiryOf(start - EAST_MARGIN_MS, ttlOfSeconds(seconds));
  // DELETE writes a file into the day's folder. If that was long ago and the folder is still there, something keeps it.
  if (due <= startedAt && writtenAt + delayMs <= startedAt) return undefined;
  return reportTime(due > startedAt ? Math.max(due, writtenAt + delayMs) : startedAt + delayMs);
}

function oldDataFindings(run: Run): OfflineFinding[] {
  const { job, history, first, change, last } = run;
  const count = backlogOf(run);
  const start = (last ?? first).oldest?.start;
  if (count === 0 || start === undefined) return [];
  const oldest = reportTime(start);

  const pastLimit: OfflineFinding = { rule: 'offline-past-limit', level: 'problem', details: { count, oldest } };
  if (!last || !change || job.enforcedSeconds !== job.limitSeconds) return [pastLimit];
  if (!job.schedule) {
    if (history.format === 'Glue' || failuresOf(run).length > 0 || last.old === last.noncurrent) return [pastLimit];
    const after = reportTime(last.listedAt + snapshotAgeSeconds(history) * 1_000);
    return [{ rule: 'offline-needs-vacuum', level: 'problem', details: { count, oldest, after } }];
  }
  if (last.overdue === 0) return [{ rule: 'offline-awaiting-removal', level: 'note', details: { count, oldest } }];
  const details = { count: last.overdue, oldest, format: history.format, goneBy: oldestGoneBy(run) };
  return [{ rule: 'offline-past-worst-case', level: 'problem', details }];
}

/** While a day has files left, their own finding says more. */
function manifestFindings({ job, history, last }: Run): OfflineFinding[] {
  const { oldest, oldestCurrent, error } = last?.manifests ?? {};
  if (error) return [notRead('manifest lists', error)];
  const { old, overdue } = cutoffsOf(job, history);
  if (!last || !oldest || oldest.end > old || !outlivesFiles(oldest, last)) return [];
  const isExpected = job.schedule && job.enforcedSeconds === job.limitSeconds && oldest.start > overdue;
  const details = { oldest: reportTime(oldest.start), isCurrent: oldestCurrent?.start === oldest.start };
  return [{ rule: 'offline-manifests-keep-values', level: isExpected ? 'note' : 'problem', details }];
}

function misdatedFindings({ first, last }: Run): OfflineFinding[] {
  const { future, mixed } = last ?? first;
  const findings: OfflineFinding[] = [];
  if (future) {
    const details = { count: future.count, first: reportTime(future.start) };
    findings.push({ rule: 'offline-in-future', level: 'problem', details });
  }
  if (mixed) {
    const details = { count: mixed.count, oldest: reportTime(mixed.start) };
    findings.push({ rule: 'offline-mixed-ages', level: 'problem', details });
  }
  return findings;
}

function onlineFindings({ job, first }: Run, { onlineTtlSeconds }: OfflineInspection): OfflineFinding[] {
  if (onlineTtlSeconds === undefined || (onlineTtlSeconds ?? Infinity) <= job.limitSeconds) return [];
  return first.old > 0 || first.undated
    ? [{ rule: 'offline-shorter-than-online', level: 'note', details: { onlineTtlSeconds } }]
    : [];
}

function failuresOf({ change }: Run): OfflineFinding[] {
  if (!change) return [];
  if (change.kind === 'statements') {
    return change.failures.map((details) => ({ rule: 'offline-statement-failed', level: 'problem', details }));
  }
  const findings: OfflineFinding[] = [];
  const count = Object.values(change.refused).reduce((total, some) => total + some, 0);
  const codes = Object.keys(change.refused);
  if (count > 0) findings.push({ rule: 'offline-delete-refused', level: 'problem', details: { count, codes } });
  if (change.locked > 0)
    findings.push({ rule: 'offline-object-lock', level: 'problem', details: { count: change.locked } });
  return findings;
}

function snapshotFindings(history: History): OfflineFinding[] {
  const { references = 0, minSnapshots = 1 } = (history.format === 'Iceberg' && history.table?.settings) || {};
  const findings: OfflineFinding[] = [];
  if (references > 0)
    findings.push({ rule: 'offline-snapshot-references', level: 'problem', details: { count: references } });
  if (minSnapshots > 1)
    findings.push({ rule: 'offline-minimum-snapshots', level: 'note', details: { count: minSnapshots } });
  return findings;
}

function gapsOf({ history, first, last }: Run): OfflineFinding[] {
  const { strays: count, strayFolders: folders = [''] } = last ?? first;
  const details = { count, uri: uriOf(history.location), folders };
  const strays: OfflineFinding[] =
    details.count > 0 ? [{ rule: 'offline-unknown-layout', level: 'not-checked', details }] : [];
  return last ? strays : [...strays, NOT_LISTED];
}

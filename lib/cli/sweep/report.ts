import { defaultTtlOf } from '../../core/group-state';
import { show } from '../../core/problems';
import { reportTime } from '../../core/report';
import { ttlOfSeconds } from '../../core/ttl';
import { count, formatNumber } from '../../core/words';
import { bandEdges, cutoffOf } from '../../operations/retention/online/ages';
import {
  deletedCount,
  finishedCount,
  startDeletion,
  type DeletionState,
} from '../../operations/retention/online/deletion';
import { addFailures } from '../../stores/online/failed-records';
import type { Review } from '../flow/flow';
import { Exit, ttlJson, type Outcome } from '../outcome';
import { table, toText } from '../terminal';
import { deletionNotes, foundAgain, notesOf, sweepUntil, type SweepResult } from './notes';

const BAR_WIDTH = 30;
const FAILURES_SHOWN = 10;

/** The records of one range of ages. */
interface Band {
  readonly label: string;
  /** The band holds ages over `overSeconds` and up to `upToSeconds`. Null for an open end. */
  readonly overSeconds: number | null;
  readonly upToSeconds: number | null;
  readonly isOld: boolean;
  readonly records: number;
}

/** The table of ages, and its totals. */
function ageLines(result: SweepResult): string[] {
  const { group, limit, scan } = result;
  const bands = bandsOf(result);
  const isUsed = ({ records }: Band): boolean => records > 0;
  const most = Math.max(...scan.bands);
  const rows = bands
    .slice(bands.findIndex(isUsed), bands.findLastIndex(isUsed) + 1)
    .map(({ label, records, isOld }) => [
      label,
      formatNumber(records),
      isOld ? 'old' : '',
      '#'.repeat(Math.ceil((BAR_WIDTH * records) / most)),
    ]);
  return [
    `${group.FeatureGroupArn}, default TTL ${defaultTtlOf(group).toString()}`,
    ...(most > 0 ? ['', ...table(['AGE', 'RECORDS', '', ''], rows, ['left', 'right', 'left', 'left'])] : []),
    '',
    `Older than ${limit.toString()} (event time before ${reportTime(cutoffOf(scan))}): ${formatNumber(scan.counts.old)} of ` +
      `${count(scan.counts.scanned, 'record')}${scan.isDone ? '' : ' read so far'}.`,
  ];
}

/** A sweep deletes only what is in its journal, so its numbers stay true however late it is resumed. */
export function reviewOf(result: SweepResult): Review {
  const { journaled, counts } = result.scan;
  const finished = finishedCount(deletionOf(result));
  const softDeleted = count(counts.softDeleted, 'soft-deleted identifier');
  const all = count(counts.old, 'record') + (counts.softDeleted > 0 ? ` and up to ${softDeleted}` : '');
  const what = finished > 0 ? `the last ${formatNumber(journaled - finished)} of ${all}` : all;
  const question = toText([
    ...ageLines(result),
    ...deletionNotes(result),
    '',
    `About to hard-delete ${what} from the online store. That can't be undone.`,
    "Type the group's name to delete them: ",
  ]);
  return { total: counts.old, earlier: 0, question: journaled > finished ? question : undefined };
}

export function sweepOutcome(
  result: SweepResult,
  { complete, hasAsked }: { complete: boolean; hasAsked: boolean },
): Outcome {
  const { old, future } = result.scan.counts;
  const failed = failedCount(result);
  const isLeft = future + foundAgain(result) > 0 || (old > 0 && !result.isDeleting);
  // The question has already put the table of ages on the terminal.
  const showsAges = !(hasAsked && process.stdout.isTTY);
  return {
    exit: isLeft ? Exit.FINDINGS : Exit.FINE,
    json: { complete, ...sweepJson(result) },
    text: toText([...(showsAges ? ageLines(result) : []), ...resultLines(result)]),
    error:
      failed > 0
        ? `${count(failed, 'record')} could not be read or deleted. Fix the cause, and sweep again.`
        : undefined,
  };
}

/** What was done, the failures and the notes. */
function resultLines(result: SweepResult): string[] {
  const [deleted, { spared }] = [deletedCount(deletionOf(result)), deletionOf(result)];
  const failed = failedCount(result);
  const hint = result.scan.counts.old > 0 ? ' --delete removes the old records from the online store.' : '';
  return [
    result.isDeleting
      ? `Deleted ${formatNumber(deleted)}, spared ${formatNumber(spared)} (written again during the sweep), failed ${formatNumber(failed)}.`
      : `Nothing was deleted.${hint}`,
    ...failuresOf(result)
      .slice(0, FAILURES_SHOWN)
      .map(({ id, problem }) => `  ${show(id)}: ${problem}`),
    ...(failed > FAILURES_SHOWN ? [`  and ${formatNumber(failed - FAILURES_SHOWN)} more`] : []),
    '',
    ...notesOf(result),
  ];
}

function sweepJson(result: SweepResult): object {
  const { group, limit, scan } = result;
  const { scanned, old, outliving, future, softDeleted } = scan.counts;
  const deletion = deletionOf(result);
  return {
    mode: result.isDeleting ? 'delete' : 'count',
    name: group.FeatureGroupName,
    arn: group.FeatureGroupArn,
    olderThan: ttlJson(limit),
    cutoff: reportTime(cutoffOf(scan)),
    resumed: result.isResumed,
    scanned,
    old,
    outliving,
    sweepUntil: sweepUntil(result),
    future,
    softDeleted,
    deleted: deletedCount(deletion),
    spared: deletion.spared,
    softDeletedResults: deletion.softDeleted,
    failed: failedCount(result),
    failures: failuresOf(result),
    ages: bandsOf(result),
    notes: notesOf(result),
  };
}

/** How many records could not be read or deleted. */
function failedCount(result: SweepResult): number {
  return result.scan.counts.unreadable + deletionOf(result).failed;
}

function deletionOf({ scan, deletion }: SweepResult): DeletionState {
  return deletion ?? startDeletion(cutoffOf(scan));
}

function failuresOf(result: SweepResult): { id: string; problem: string }[] {
  const failures = addFailures(result.scan.failures, deletionOf(result).failures);
  return failures.map(({ id, errorName, message }) => ({ id, problem: `${errorName}: ${message}` }));
}

function bandsOf({ limit, scan }: SweepResult): Band[] {
  const text = (seconds: number): string => (seconds === scan.limitSeconds ? limit : ttlOfSeconds(seconds)).toString();
  const edges = bandEdges(scan.limitSeconds);
  const future = { label: 'in the future', overSeconds: null, upToSeconds: 0, isOld: false };
  const past = [0, ...edges].map((over, index) => {
    const upTo = edges[index];
    const label = upTo ? `${over ? text(over) : 'up'} to ${text(upTo)}` : `over ${text(over)}`;
    return { label, overSeconds: over, upToSeconds: upTo ?? null, isOld: over >= scan.limitSeconds };
  });
  return [future, ...past].map((band, index) => ({ ...band, records: scan.bands[index] ?? 0 }));
}

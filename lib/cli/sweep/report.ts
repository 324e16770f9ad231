import { defaultTtlOf } from '../../core/group-state';
import { show } from '../../core/problems';
import { reportTime } from '../../core/report';
import { count, duration, formatNumber } from '../../core/words';
import { agesOf, cutoffOf } from '../../operations/retention/online/ages';
import {
  deletedCount,
  finishedCount,
  startDeletion,
  type DeletionState,
} from '../../operations/retention/online/deletion';
import { addFailures } from '../../stores/online/failed-records';
import type { Review } from '../flow/flow';
import { Exit, ttlJson, type Outcome } from '../outcome';
import { toText } from '../terminal';
import { ageTable, labelOf } from './age-table';
import { deletionNotes, foundAgain, notesOf, sweepUntil, type SweepResult } from './notes';

const FAILURES_SHOWN = 10;

/** The table of ages, and its totals. */
function ageLines(result: SweepResult): string[] {
  const { group, limit, scan } = result;
  const bands = agesOf(scan);
  const used = bands.slice(
    bands.findIndex(({ count }) => count > 0),
    bands.findLastIndex(({ count }) => count > 0) + 1,
  );
  return [
    `${group.FeatureGroupArn}, default TTL ${defaultTtlOf(group).toString()}`,
    ...ageTable('RECORDS', used, scan.limitSeconds, wordsOf(result)),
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

function bandsOf(result: SweepResult): object[] {
  return agesOf(result.scan).map((band) => {
    const { count: records, ...bounds } = band;
    const isOld = Number(band.overSeconds) >= result.scan.limitSeconds;
    return { label: labelOf(band, wordsOf(result)), ...bounds, isOld, records };
  });
}

/** The limit keeps the unit in which it was typed. */
function wordsOf({ limit }: SweepResult): typeof duration {
  return (seconds) => (seconds === limit.toSeconds() ? limit.toString() : duration(seconds));
}

import { defaultTtlOf } from '../../core/group-state';
import { reportTime } from '../../core/report';
import { exceeds, type Ttl } from '../../core/ttl';
import { count, formatNumber } from '../../core/words';
import type { DescribedGroup } from '../../stores/online/describe-group';
import type { SweepState } from './sweep-checkpoint';

/** A sweep as far as it has got. */
export interface SweepResult extends SweepState {
  readonly group: DescribedGroup;
  readonly limit: Ttl;
  readonly waitingNote?: string;
  readonly isDeleting: boolean;
  readonly isResumed: boolean;
}

/** The records that the last scan of a resumed sweep found to be old, in the future or unreadable. */
export function foundAgain({ check }: SweepResult): number {
  return check ? check.counts.old + check.counts.future + check.counts.unreadable : 0;
}

/** When the last record that outlives the limit becomes old, if that is known and no more of them will be written. */
export function sweepUntil({ group, limit, scan }: SweepResult): string | null {
  if (scan.latestOutliving === undefined || !scan.isDone || exceeds(defaultTtlOf(group), limit)) return null;
  return reportTime(scan.latestOutliving + scan.limitSeconds * 1_000 + 1_000);
}

/** What a deletion does and doesn't remove. */
export function deletionNotes({ group, limit, waitingNote }: SweepResult): string[] {
  const ttl = defaultTtlOf(group);
  const longerDefault =
    `The group's default TTL, ${ttl.toString()}, keeps records for longer than this limit of ${limit.toString()}. ` +
    'So "old" includes records that the TTL would keep, and new writes will also live longer than the limit.';
  return [
    ...(waitingNote ? [`${waitingNote} This sweep does not wait for it.`] : []),
    ...(exceeds(ttl, limit) ? [longerDefault] : []),
    'A sweep looks only at the event time, so it overrides a longer TTL that a record was written with.',
    ...(group.OfflineStoreConfig ? ['The history in the offline store remains. This sweep does not change it.'] : []),
  ];
}

export function notesOf(result: SweepResult): string[] {
  const { scan, limit, isResumed } = result;
  const { outliving, future, softDeleted } = scan.counts;
  const notes = deletionNotes(result);
  const until = sweepUntil(result);
  if (until) {
    notes.push(
      `Younger, but set to live longer than ${limit.toString()}: ${count(outliving, 'record')}, with event times up ` +
        `to ${reportTime(scan.latestOutliving ?? 0)}. Sweep regularly until ${until}, when all of them are old.`,
    );
  }
  if (future > 0) {
    notes.push(
      `With an event time in the future: ${count(future, 'record')}. A TTL and a sweep both count from the event ` +
        'time, so such a record stays for too long. Correct its writer, and hard-delete it with a later EventTime.',
    );
  }
  if (softDeleted > 0) notes.push(softDeletedNote(result));
  if (result.deletion?.hasLostAnswer) notes.push('More records may be gone, because some deletions got no answer.');
  if (isResumed) {
    notes.push(
      `This run resumed the sweep that began at ${reportTime(scan.startedAt)}. Sweep again for records that became old later.`,
    );
  }
  if (foundAgain(result) > 0) {
    notes.push(`Its last scan found ${count(foundAgain(result), 'record')} that may outlive the limit. Sweep again.`);
  }
  return notes;
}

function softDeletedNote({ scan, deletion }: SweepResult): string {
  const found = `Soft-deleted: ${count(scan.counts.softDeleted, 'identifier')}, with no values and no readable age.`;
  if (!deletion) return `${found} --delete removes those that are older than the limit.`;
  const { accepted, refused } = deletion.softDeleted;
  return (
    `${found} AWS accepted a hard delete for ${formatNumber(accepted)}, and refused it for ` +
    `${formatNumber(refused)} as too recent. Count again to see how many remain.`
  );
}

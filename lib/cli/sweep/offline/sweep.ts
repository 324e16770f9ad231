import type { Ttl } from '../../../core/ttl';
import { Runner } from '../../../engine/runner';
import { wholeSecond, type Summary } from '../../../engine/work';
import { AUDIT_HOST } from '../../../hosts/audit/check-target';
import { dueMetadata, type LeftCountState } from '../../../operations/retention/offline/left/count';
import type { LeftPart } from '../../../operations/retention/offline/left/summary';
import type { OfflineProgress } from '../../../operations/retention/offline/summary';
import { isS3Uri } from '../../../stores/offline/left/folder';
import { runFlow } from '../../flow/flow';
import { refuseIfHeld } from '../../flow/holds';
import { checkChangeOptions } from '../../flow/options';
import type { Outcome } from '../../outcome';
import { findWaitingLimit } from '../../waiting-limit';
import type { SweepOptions } from '../sweep';
import { openLeftFolder, openLiveStore } from './open';
import { offlineOutcome, question, type OfflineResult } from './report';
import { createIfMissing } from './work-group';

export interface OfflineSweepOptions extends SweepOptions {
  readonly workGroup?: string;
}

/** Counts the history that is older than a limit, in a group's store or a deleted group's folder, and if asked deletes it. */
export async function sweepOffline(typed: string, options: OfflineSweepOptions): Promise<Outcome> {
  const limit = checkOptions(options);
  const { aws, work, name, live } = await (isS3Uri(typed) ? openLeftFolder : openLiveStore)(typed, options);
  if (options.delete) await aws.announceDeletion(live?.arn);

  const { clock } = aws;
  const inspection = await work.inspect({ clock });
  const { store } = inspection;
  if (!store) throw new Error(inspection.findings.flatMap(({ text, fix }) => [text, fix]).join(' '));
  if (options.delete) refuseIfHeld(name, inspection.hold);

  const waiting = options.delete && live ? await findWaitingLimit(aws, 'offline', name, live.arn) : undefined;
  const notes = waiting?.note ? [`${waiting.note} This sweep does not wait for it.`] : [];

  const limitSeconds = limit.toSeconds();
  const counting = { startedAt: wholeSecond(clock.now()), limitSeconds, scans: true, rate: Infinity, workers: 1 };
  const job = { ...counting, enforcedSeconds: options.delete ? limitSeconds : undefined };
  const resultOf = (progress: OfflineProgress): OfflineResult => {
    const listing = firstListing(progress);
    const counts = { undated: listing?.tally.undated ?? 0, dueMetadata: dueMetadata(listing) };
    return { name, arn: live?.arn, store, limit, job, notes, ...counts, summary: forSweep(work.summarize(progress)) };
  };

  return runFlow<OfflineProgress>({
    work,
    start: { job, inspection, phases: [] },
    clock,
    target: { noun: 'group', name },
    yes: options.yes,
    maximum: { flag: '--max-delete', value: options.maxDelete, noun: 'object' },
    meter: ({ phases }) => meterOf(phases.at(-1)?.parts[0] as LeftPart),
    review: (progress) => ({ total: objectsToChange(progress), earlier: 0, question: question(resultOf(progress)) }),
    prepare: async (allowance, context) => {
      if (store.format === 'Glue' || !live) return;
      // A statement can't stop at a number, and rows may have arrived while the question was waiting.
      if (!options.yes) {
        const recount: OfflineProgress = { job: counting, inspection, phases: [] };
        const runner = new Runner<OfflineProgress>(work, recount, AUDIT_HOST, context);
        await runner.runPhases();
        allowance.take(objectsToChange(runner.progress));
      }
      await createIfMissing(live.workGroup);
    },
    hasResult: (progress) => firstListing(progress)?.isDone === true,
    outcome: (progress, { complete }) => offlineOutcome(resultOf(progress), complete),
  });
}

function checkOptions(options: OfflineSweepOptions): Ttl {
  const { olderThan, rate, checkpoint } = options;
  if (!olderThan) {
    throw new Error(
      "--offline needs the age limit, such as --older-than 90d. A group's TTL says nothing about its history.",
    );
  }
  if (rate !== undefined) throw new Error('--rate is for the online store. Leave it out with --offline.');
  if (checkpoint !== undefined) {
    throw new Error('--offline needs no --checkpoint: a second run finds only what is left. Leave it out.');
  }
  const dependents = { '--yes': options.yes, '--max-delete': options.maxDelete, '--work-group': options.workGroup };
  checkChangeOptions('--delete', options.delete === true, dependents);
  return olderThan;
}

/** A sweep asks only whether anything is older than its limit. The young history of a deleted group is not. */
function forSweep(summary: Summary): Summary {
  const findings = summary.findings.map((finding) =>
    finding.rule === 'offline-history-left' ? { ...finding, level: 'note' as const } : finding,
  );
  return { ...summary, findings };
}

function firstListing({ phases }: OfflineProgress): LeftCountState | undefined {
  return phases[0]?.parts[0] as LeftCountState | undefined;
}

/** A DELETE also removes old rows from files that have no date in their path. */
function objectsToChange(progress: OfflineProgress): number {
  const { old = 0, undated = 0 } = firstListing(progress)?.tally ?? {};
  return old + undated + dueMetadata(firstListing(progress));
}

function meterOf(part: LeftPart): { label: string; done: number } {
  if (part.kind === 'count') return { label: 'Objects listed', done: part.tally.old + part.tally.young };
  if (part.kind === 'delete-folders')
    return { label: 'Objects deleted', done: part.deleted + (part.metadataDeleted ?? 0) };
  return { label: 'Athena statements left', done: part.pending.length };
}

import type { Ttl } from '../../../core/ttl';
import { Runner } from '../../../engine/runner';
import { wholeSecond } from '../../../engine/work';
import { AUDIT_HOST } from '../../../hosts/audit/check-target';
import type { CountState } from '../../../operations/retention/offline/count';
import type { OfflinePart, OfflineProgress } from '../../../operations/retention/offline/summary';
import { OfflineRetention } from '../../../operations/retention/offline/work';
import { runFlow } from '../../flow/flow';
import { checkChangeOptions } from '../../flow/options';
import { openGroup } from '../../live-group';
import type { Outcome } from '../../outcome';
import { findWaitingLimit } from '../../waiting-limit';
import type { SweepOptions } from '../sweep';
import { offlineOutcome, question, type OfflineResult } from './report';
import { createIfMissing, workGroupFor } from './work-group';

export interface OfflineSweepOptions extends SweepOptions {
  readonly workGroup?: string;
}

/** Counts the history in a group's offline store that is older than a limit, and if asked deletes it. */
export async function sweepOffline(nameOrArn: string, options: OfflineSweepOptions): Promise<Outcome> {
  const limit = checkOptions(options);
  const { aws, group } = await openGroup(nameOrArn, options);
  const { FeatureGroupName: name } = group;
  if (!group.OfflineStoreConfig) throw new Error(`${name} has no offline store. Leave out --offline.`);
  if (options.delete) await aws.announceDeletion(group.FeatureGroupArn);

  const workGroup = workGroupFor(aws, options.workGroup);
  const { clock } = aws;
  const work = new OfflineRetention(aws.stores, group.foundAs, workGroup);
  const inspection = await work.inspect({ clock });
  const { store } = inspection;
  if (!store) throw new Error(inspection.findings.flatMap(({ text, fix }) => [text, fix]).join(' '));

  const waiting = options.delete ? await findWaitingLimit(aws, 'offline', name, group.FeatureGroupArn) : undefined;
  const notes = waiting?.note ? [`${waiting.note} This sweep does not wait for it.`] : [];

  const limitSeconds = limit.toSeconds();
  const counting = { startedAt: wholeSecond(clock.now()), limitSeconds, scans: true, rate: Infinity, workers: 1 };
  const job = { ...counting, enforcedSeconds: options.delete ? limitSeconds : undefined };
  const resultOf = (progress: OfflineProgress): OfflineResult => {
    const { undated = 0 } = firstListing(progress)?.tally ?? {};
    return { group, store, limit, job, notes, undated, summary: work.summarize(progress) };
  };

  return runFlow<OfflineProgress>({
    work,
    start: { job, inspection, phases: [] },
    clock,
    target: { noun: 'group', name },
    yes: options.yes,
    maximum: { flag: '--max-delete', value: options.maxDelete, noun: 'object' },
    meter: ({ phases }) => meterOf(phases.at(-1)?.parts[0] as OfflinePart),
    review: (progress) => ({ total: objectsToChange(progress), earlier: 0, question: question(resultOf(progress)) }),
    prepare: async (allowance, context) => {
      if (store.format === 'Glue') return;
      // A statement can't stop at a number, and rows may have arrived while the question was waiting.
      if (!options.yes) {
        const recount: OfflineProgress = { job: counting, inspection, phases: [] };
        const runner = new Runner<OfflineProgress>(work, recount, AUDIT_HOST, context);
        await runner.runPhases();
        allowance.take(objectsToChange(runner.progress));
      }
      await createIfMissing(workGroup);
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

function firstListing({ phases }: OfflineProgress): CountState | undefined {
  return phases[0]?.parts[0] as CountState | undefined;
}

/** A DELETE also removes old rows from files that have no date in their path. */
function objectsToChange(progress: OfflineProgress): number {
  const { old = 0, undated = 0 } = firstListing(progress)?.tally ?? {};
  return old + undated;
}

function meterOf(part: OfflinePart): { label: string; done: number } {
  if (part.kind === 'count') return { label: 'Objects listed', done: part.tally.old + part.tally.young };
  if (part.kind === 'delete-folders') return { label: 'Objects deleted', done: part.deleted };
  return { label: 'Athena statements left', done: part.pending.length };
}

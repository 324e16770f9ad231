import { SageMakerFeatureStoreRuntimeClient } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { defaultTtlOf, hasOnlineStore } from '../../core/group-state';
import type { Ttl } from '../../core/ttl';
import type { DescribedGroup } from '../../operations/describe-group';
import { finishedCount } from '../../operations/sweep/deletion';
import { OnlineRecords } from '../../operations/sweep/online-records';
import type { AwsOptions } from '../aws';
import { explain } from '../errors';
import { openGroup } from '../live-group';
import { Exit, type Outcome } from '../outcome';
import { CheckpointError } from '../resumable/checkpoint';
import { confirm } from '../resumable/confirm';
import { withInterruption } from '../resumable/interruption';
import { withCheckpoint } from '../resumable/lock';
import { checkChangeOptions } from '../resumable/options';
import { awsClock, StepRunner } from '../resumable/step-runner';
import { count, formatNumber, toText } from '../terminal';
import { findWaitingLimit } from '../waiting-limit';
import { checkDefaultLimit } from './default-limit';
import type { SweepResult } from './notes';
import { ageLines, failedCount, question, resultLines, sweepJson } from './report';
import { defaultCheckpointPath, type SweepCheckpoint } from './sweep-checkpoint';
import { Sweeper } from './sweeper';

export interface SweepOptions extends AwsOptions {
  readonly olderThan?: Ttl;
  readonly delete?: boolean;
  readonly yes?: boolean;
  readonly maxDelete?: number;
  readonly rate?: number;
  readonly checkpoint?: string;
}

/** Counts a group's records by age, and if asked deletes the old ones. */
export async function sweep(nameOrArn: string, options: SweepOptions): Promise<Outcome> {
  checkChangeOptions('--delete', options.delete === true, {
    '--yes': options.yes,
    '--checkpoint': options.checkpoint,
    '--max-delete': options.maxDelete,
  });
  const { aws, group } = await openGroup(nameOrArn, options);
  const limit = ageLimitOf(group, options);
  const run = (checkpoint?: SweepCheckpoint, waitingNote?: string): Promise<Outcome> =>
    withInterruption((signal) => {
      // Without the cache, the SDK builds its chain of middleware again for each of the many small calls.
      const client = aws.client(SageMakerFeatureStoreRuntimeClient, { cacheMiddleware: true });
      const records = new OnlineRecords(client, group);
      const runner = new StepRunner(awsClock(aws), signal);
      return runSweep(
        new Sweeper({ group, records, runner, limit, rate: options.rate, checkpoint, waitingNote }),
        options,
      );
    });
  if (!options.delete) return run();

  await aws.announceDeletion(group.FeatureGroupArn);
  const waiting = await findWaitingLimit(aws, 'online', group.FeatureGroupName, group.FeatureGroupArn);
  if (!options.olderThan) await checkDefaultLimit(aws, group, waiting);
  const path = options.checkpoint ?? defaultCheckpointPath(group);
  return withCheckpoint(path, 'sweep', (checkpoint: SweepCheckpoint) => run(checkpoint, waiting.note));
}

function ageLimitOf(group: DescribedGroup, { olderThan = defaultTtlOf(group) }: SweepOptions): Ttl {
  const { FeatureGroupName: name, FeatureGroupStatus: status } = group;
  if (!hasOnlineStore(group))
    throw new Error(`${name} has no online store, so it has no online records. For its history, add --offline.`);
  if (status !== 'Created') throw new Error(`${name} is ${status}. Only a Created group can be swept.`);
  if (olderThan.isNone) throw new Error(`${name} has no default TTL. Give the age limit, such as --older-than 30d.`);
  return olderThan;
}

async function runSweep(sweeper: Sweeper, options: SweepOptions): Promise<Outcome> {
  const { checkpoint, group, runner } = sweeper.props;
  sweeper.restore();

  let stopReason: string | undefined;
  let hasAsked = false;
  try {
    await sweeper.scan();
    const { scan, deletion } = sweeper.state;
    if (checkpoint && scan.journaled > (deletion ? finishedCount(deletion) : 0)) {
      checkMaximum(scan.counts.old, options, checkpoint);
      hasAsked = !options.yes;
      if (hasAsked && !(await confirm(question(resultOf(sweeper)), group.FeatureGroupName, runner.signal))) {
        checkpoint.remove();
        const text = "That is not the group's name, so this run deleted nothing.";
        return { exit: Exit.FINDINGS, json: { complete: false, ...sweepJson(resultOf(sweeper)) }, text };
      }
      await sweeper.delete(checkpoint);
    }
    checkpoint?.remove();
  } catch (error) {
    const { scanned, softDeleted } = sweeper.state.scan.counts;
    if (scanned + softDeleted === 0) {
      checkpoint?.remove();
      throw error;
    }
    stopReason =
      explain(error) + (checkpoint?.exists && !(error instanceof CheckpointError) ? howToResume(checkpoint) : '');
  }
  // The question has already put the table of ages on the terminal.
  return outcomeOf(resultOf(sweeper), stopReason, !(hasAsked && process.stdout.isTTY));
}

function checkMaximum(old: number, { maxDelete = Infinity }: SweepOptions, checkpoint: SweepCheckpoint): void {
  if (old <= maxDelete) return;
  checkpoint.remove();
  throw new Error(
    `The sweep found ${count(old, 'old record')}, but --max-delete is ${formatNumber(maxDelete)}, so this run ` +
      'deleted nothing. Check the age limit, or raise --max-delete.',
  );
}

function howToResume({ path }: SweepCheckpoint): string {
  return ` Run the same command to resume from ${path}. That file holds record identifiers, so delete it if you don't.`;
}

function resultOf({ props: { group, limit, checkpoint, waitingNote }, state, isResumed }: Sweeper): SweepResult {
  return { ...state, group, limit, waitingNote, isResumed, isDeleting: checkpoint !== undefined };
}

function outcomeOf(result: SweepResult, stopReason: string | undefined, showsAges: boolean): Outcome {
  const { old, future } = result.scan.counts;
  const failed = failedCount(result);
  const failure = `${count(failed, 'record')} could not be read or deleted. Fix the cause, and sweep again.`;
  return {
    exit: future > 0 || (old > 0 && !result.isDeleting) ? Exit.FINDINGS : Exit.FINE,
    json: { complete: stopReason === undefined, ...sweepJson(result) },
    text: toText([...(showsAges ? ageLines(result) : []), ...resultLines(result)]),
    error: stopReason ?? (failed > 0 ? failure : undefined),
  };
}

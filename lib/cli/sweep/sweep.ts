import { defaultTtlOf, hasOnlineStore } from '../../core/group-state';
import type { Ttl } from '../../core/ttl';
import { wholeSecond } from '../../engine/work';
import type { FindingList } from '../../operations/retention/journal';
import { finishedCount } from '../../operations/retention/online/deletion';
import { inspectOnlineStore, type OnlineInspection } from '../../operations/retention/online/inspection';
import type { OnlineProgress } from '../../operations/retention/online/phases';
import { OnlineRetention } from '../../operations/retention/online/work';
import { isS3Uri } from '../../stores/offline/left/folder';
import type { DescribedGroup } from '../../stores/online/describe-group';
import type { Aws, AwsOptions } from '../aws';
import { refuseListOnResume, withFindingList } from '../flow/finding-list';
import { runFlow } from '../flow/flow';
import { refuseIfHeld } from '../flow/holds';
import { withCheckpoint } from '../flow/lock';
import { checkChangeOptions, DEFAULT_RATE } from '../flow/options';
import { openGroup } from '../live-group';
import type { Outcome } from '../outcome';
import { findWaitingLimit } from '../waiting-limit';
import { checkDefaultLimit } from './default-limit';
import type { SweepResult } from './notes';
import { reviewOf, sweepOutcome } from './report';
import { defaultCheckpointPath, openSweep, stateOf, type SweepCheckpoint } from './sweep-checkpoint';

export interface SweepOptions extends AwsOptions {
  readonly olderThan?: Ttl;
  readonly delete?: boolean;
  readonly yes?: boolean;
  readonly maxDelete?: number;
  readonly rate?: number;
  readonly checkpoint?: string;
  readonly list?: string;
}

/** Counts a group's records by age, and if asked deletes the old ones. */
export async function sweep(nameOrArn: string, options: SweepOptions): Promise<Outcome> {
  if (isS3Uri(nameOrArn)) {
    throw new Error('An S3 folder holds offline history. Add --offline and the age limit, such as --older-than 90d.');
  }
  checkChangeOptions('--delete', options.delete === true, {
    '--yes': options.yes,
    '--checkpoint': options.checkpoint,
    '--max-delete': options.maxDelete,
  });
  const { aws, group } = await openGroup(nameOrArn, options);
  const limit = ageLimitOf(group, options);
  const opened = { aws, group, inspection: await inspectOnlineStore(aws.stores.sagemaker, group) };
  if (!options.delete) return withFindingList(options, undefined, (list) => runSweep(opened, limit, options, list));

  refuseIfHeld(group.FeatureGroupName, opened.inspection.hold);
  await aws.announceDeletion(group.FeatureGroupArn);
  const waiting = await findWaitingLimit(aws, 'online', group.FeatureGroupName, group.FeatureGroupArn);
  if (!options.olderThan) await checkDefaultLimit(aws, group, waiting);
  const path = options.checkpoint ?? defaultCheckpointPath(group);
  return withCheckpoint(path, 'sweep', (file: SweepCheckpoint) =>
    withFindingList(options, path, (list) => runSweep(opened, limit, options, list, file, waiting.note)),
  );
}

function ageLimitOf(group: DescribedGroup, { olderThan = defaultTtlOf(group) }: SweepOptions): Ttl {
  const { FeatureGroupName: name, FeatureGroupStatus: status } = group;
  if (!hasOnlineStore(group))
    throw new Error(`${name} has no online store, so it has no online records. For its history, add --offline.`);
  if (status !== 'Created') throw new Error(`${name} is ${status}. Only a Created group can be swept.`);
  if (olderThan.isNone) throw new Error(`${name} has no default TTL. Give the age limit, such as --older-than 30d.`);
  return olderThan;
}

/** Without a checkpoint, it only counts. */
function runSweep(
  { aws: { stores, clock }, group, inspection }: { aws: Aws; group: DescribedGroup; inspection: OnlineInspection },
  limit: Ttl,
  { rate, yes, maxDelete }: SweepOptions,
  findingList?: FindingList,
  file?: SweepCheckpoint,
  waitingNote?: string,
): Promise<Outcome> {
  const limitSeconds = limit.toSeconds();
  const limits = { limitSeconds, enforcedSeconds: file && limitSeconds };
  const fresh = {
    job: { startedAt: wholeSecond(clock.now()), ...limits, scans: true, rate: rate ?? DEFAULT_RATE, workers: 1 },
    // The user's own rate also holds for a provisioned group.
    inspection: rate === undefined ? inspection : { ...inspection, capacity: undefined },
    phases: [],
  };
  const { start = fresh, journal } = file ? openSweep(file, group, fresh) : {};
  refuseListOnResume(findingList, start.phases.length > 0);
  const resultOf = (progress: OnlineProgress): SweepResult => {
    const isResumed = progress.job.isResumed === true;
    return { ...stateOf(progress), group, limit, waitingNote, isResumed, isDeleting: file !== undefined };
  };
  return runFlow<OnlineProgress>({
    work: new OnlineRetention({ ...stores, name: group.foundAs, ttl: limit, journal, findingList }),
    start,
    clock,
    target: { noun: 'group', name: group.FeatureGroupName },
    yes,
    maximum: { flag: '--max-delete', value: maxDelete, noun: 'old record' },
    checkpoint: file && { file, holds: 'record identifiers', save: (progress) => file.save(stateOf(progress)) },
    meter: (progress) => {
      const { scan, deletion, check } = stateOf(progress);
      if (deletion && !check) return { label: 'Deleting', done: finishedCount(deletion), total: scan.journaled };
      return { label: check ? 'Records read again' : 'Records read', done: (check ?? scan).counts.scanned };
    },
    review: (progress) => reviewOf(resultOf(progress)),
    hasResult: (progress) => {
      const { counts, isDone } = stateOf(progress).scan;
      return isDone || counts.scanned + counts.softDeleted > 0;
    },
    outcome: (progress, ending) => sweepOutcome(resultOf(progress), ending),
  });
}

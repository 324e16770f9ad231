import { sum } from '../../../core/lists';
import type { WorstCase } from '../../../core/report';
import { DAY_SECONDS } from '../../../core/time';
import { duration } from '../../../core/words';
import { DEFAULT_SNAPSHOT_AGE_SECONDS } from '../../../stores/offline/iceberg-table';
import type { OfflineStore } from '../../../stores/offline/inspect';
import { EAST_MARGIN_MS, MAX_SPAN_MS, WEST_MARGIN_MS } from '../../../stores/offline/layout';
import type { RetentionJob } from '../job';
import { outlivesFiles, type Cutoffs, type ObjectTally } from './count';

const EARLIEST_DATE = Date.parse('0000-01-01');

interface Delay {
  readonly seconds: number;
  readonly reason: string;
}

export function cutoffsOf(job: RetentionJob, store: OfflineStore): Cutoffs {
  const { startedAt, limitSeconds, enforcedSeconds } = job;
  const before = (seconds: number): number => Math.max(startedAt - seconds * 1_000, EARLIEST_DATE);
  const delaySeconds = (job.schedule?.intervalSeconds ?? 0) + secondsAfterDeletion(job, store);
  return {
    startedAt,
    old: before(limitSeconds),
    overdue: before(limitSeconds + MAX_SPAN_MS / 1_000 + delaySeconds),
    deletable: enforcedSeconds === undefined ? undefined : before(Math.max(enforcedSeconds, limitSeconds)),
  };
}

/** How long after the run that deletes a row its bytes can still be in S3. */
export function secondsAfterDeletion(job: RetentionJob, store: OfflineStore): number {
  return sum(delaysAfterDeletion(job, store), ({ seconds }) => seconds);
}

export function snapshotAgeSeconds(store: OfflineStore): number {
  return store.format === 'Iceberg' ? (store.table?.settings.snapshotAgeSeconds ?? DEFAULT_SNAPSHOT_AGE_SECONDS) : 0;
}

/** @param tally what the run's last listing found, if it has one */
export function worstCaseOf(job: RetentionJob, store: OfflineStore, tally?: ObjectTally): WorstCase {
  const obstacle = obstacleOf(job, store) ?? (tally && obstacleIn(tally, cutoffsOf(job, store)));
  if (obstacle) return { seconds: null, text: obstacle };
  const delays = [
    { seconds: job.limitSeconds, reason: 'for the limit' },
    // Also in the Glue format, whose young folders are not listed: any file can be compacted, or written by Spark.
    { seconds: DAY_SECONDS, reason: 'until its day has ended' },
    { seconds: (WEST_MARGIN_MS + EAST_MARGIN_MS) / 1_000, reason: "for a writer's time zone" },
    { seconds: job.schedule?.intervalSeconds ?? 0, reason: 'until the next run' },
    ...delaysAfterDeletion(job, store),
  ].filter(({ seconds }) => seconds > 0);
  const parts = delays.map(({ seconds, reason }) => `${duration(seconds)} ${reason}`);
  return {
    seconds: sum(delays, ({ seconds }) => seconds),
    text:
      `${parts.join(', ')}. That leaves out the time that a run takes, a waiting period, rows that are written when ` +
      'they are already old, and copies in replicas, backups and exports.',
  };
}

function obstacleOf({ schedule }: RetentionJob, store: OfflineStore): string | undefined {
  if (!schedule) return 'AWS never removes offline history. Only an enforcer or a sweep does.';
  if (!schedule.isEnforcing) return 'AWS never removes offline history, and the enforcer only reports.';
  if (store.format === 'Glue') return undefined;
  const { table, versionDays } = store;
  if (!table) return "The enforcer can't delete from this table.";
  if (table.settings.minSnapshots > 1) return 'The table keeps several snapshots, and their files, whatever their age.';
  if (table.settings.references > 0) return 'A tag or a branch keeps the files of its snapshot.';
  return versionDays === null ? 'The bucket may keep a version of each file that VACUUM deletes.' : undefined;
}

function obstacleIn(tally: ObjectTally, { overdue }: Cutoffs): string | undefined {
  if (tally.strays > 0) return 'Some files have no event time in their path, and are never deleted directly.';
  if (tally.mixed) return 'Some files keep old rows together with much younger ones.';
  if (tally.manifests?.error) return "The table's manifests could not be checked.";
  const kept = tally.manifests?.oldestCurrent;
  return kept && outlivesFiles(kept, tally) && kept.start <= overdue
    ? 'A manifest keeps values of deleted files until a write replaces it.'
    : undefined;
}

function delaysAfterDeletion({ schedule }: RetentionJob, store: OfflineStore): Delay[] {
  if (store.format === 'Glue') return [];
  const interval = schedule?.intervalSeconds ?? 0;
  return [
    // That is the deletion of the next day.
    { seconds: interval && Math.ceil(DAY_SECONDS / interval) * interval, reason: 'until its manifest is replaced' },
    { seconds: snapshotAgeSeconds(store), reason: 'until the snapshots expire' },
    { seconds: interval, reason: 'until the next VACUUM' },
    { seconds: (store.versionDays ?? 0) * DAY_SECONDS, reason: 'until S3 expires the noncurrent version' },
  ];
}

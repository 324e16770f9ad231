import { sum } from './lists';
import type { StoreKind, WorstCase } from './report';
import { DAY_SECONDS, EAST_MARGIN_MS, HOUR_SECONDS, WEST_MARGIN_MS } from './time';
import { duration } from './words';

/** AWS says that Feature Store and DynamoDB delete "within a few days", and gives no upper bound for either. */
export const AWS_LAG_SECONDS = 7 * DAY_SECONDS;
/** Athena's default. */
export const DEFAULT_SNAPSHOT_AGE_SECONDS = 5 * DAY_SECONDS;
/** DynamoDB's default for point-in-time recovery. */
export const DEFAULT_RECOVERY_DAYS = 35;

/** How often an enforcer looks. */
export interface RunIntervals {
  readonly intervalSeconds: number;
  readonly fullScanIntervalSeconds: number;
}

/** All that decides how long a store keeps data. Synthesis reads it from the app, and a run from the live store. */
export interface Retention {
  readonly store: StoreKind;
  /** The enforced limit or, with no enforcer that deletes, the longest life that any of the data is set to have. */
  readonly limitSeconds: number;
  /** Absent if no enforcer deletes. */
  readonly enforcer?: RunIntervals;
  readonly table?: {
    readonly hasFromAttribute: boolean;
    readonly hasSelection: boolean;
    readonly recoveryDays: number;
    /** The most by which the readings of one item's time differ, because it has no zone. */
    readonly zoneSeconds?: number;
  };
  readonly iceberg?: {
    readonly snapshotAgeSeconds: number;
    /** How long the bucket keeps a file after VACUUM has deleted it. */
    readonly versionDays: number;
  };
}

type Delay = readonly [seconds: number, reason: string];

/**
 * The latest time at which a value is physically gone, for synthesis, the enforcer, `report` and `audit`.
 *
 * One bound counts from the event time. The other counts from the write, since only a scan finds new data.
 */
export function worstCaseOf(retention: Retention): WorstCase {
  const { store, limitSeconds, enforcer } = retention;
  if (store === 'offline' && !enforcer) return noBound('AWS never removes offline history, and no enforcer does.');
  const fromEvent: Delay[] = [
    [limitSeconds, enforcer ? 'for the limit' : 'for the longest TTL that was found'],
    ...delaysAfterLimit(retention),
  ];
  const fromWrite = delaysAfterWrite(retention);
  const sentences = [
    `${describe(fromEvent)}.`,
    fromWrite &&
      `Data that is already old when it is written can stay this long after the write: ${describe(fromWrite)}.`,
    ...caveatsOf(retention),
  ];
  return {
    seconds: Math.max(total(fromEvent), total(fromWrite ?? [])),
    afterWriteSeconds: fromWrite && total(fromWrite),
    text: sentences.filter(Boolean).join(' '),
  };
}

/** With no enforcer that deletes, nothing is known of the data that was written since the last scan. */
export function unscannedBound(intervals: RunIntervals): WorstCase {
  const delay = untilScan(intervals);
  return {
    seconds: delay[0],
    text: `${describe([delay])}, which is the first to see a record or item with a longer TTL.`,
  };
}

export function noBound(reason: string): WorstCase {
  return { seconds: null, text: reason };
}

export function longerOf(one: WorstCase, other: WorstCase): WorstCase {
  return (one.seconds ?? Infinity) >= (other.seconds ?? Infinity) ? one : other;
}

/** The longest limit whose worst case is within a promise: in whole days, or else whole hours. Undefined if none is. */
export function longestLimitWithin(promiseSeconds: number, retention: Retention): number | undefined {
  const room = promiseSeconds - total(delaysAfterLimit(retention));
  const unit = room < DAY_SECONDS ? HOUR_SECONDS : DAY_SECONDS;
  const limitSeconds = Math.floor(room / unit) * unit;
  const fits = limitSeconds > 0 && (worstCaseOf({ ...retention, limitSeconds }).seconds ?? Infinity) <= promiseSeconds;
  return fits ? limitSeconds : undefined;
}

/** How long a value can be stored after it has expired, or after the run that deletes it. */
export function secondsAfterDeletion(retention: Retention): number {
  return total(delaysAfterDeletion(retention));
}

function delaysAfterLimit(retention: Retention): Delay[] {
  const { store, enforcer, table } = retention;
  // Also in the Glue format, whose young folders are not listed: any file can be compacted, or written by Spark.
  const ofFolders: Delay[] = [
    [DAY_SECONDS, 'until its day has ended'],
    [(WEST_MARGIN_MS + EAST_MARGIN_MS) / 1_000, "for a writer's time zone"],
  ];
  return [
    ...(store === 'offline' ? ofFolders : []),
    [table?.zoneSeconds ?? 0, 'for times that have no zone'],
    // With no time to count from, an item's limit starts when a scan finds it.
    enforcer && table && !table.hasFromAttribute ? untilScan(enforcer) : untilRun(enforcer),
    ...delaysAfterDeletion(retention),
  ];
}

function delaysAfterWrite(retention: Retention): Delay[] | undefined {
  const { store, enforcer, table } = retention;
  if (!enforcer || (table && !table.hasFromAttribute)) return undefined;
  // Every run lists an offline store.
  return [store === 'offline' ? untilRun(enforcer) : untilScan(enforcer), ...delaysAfterDeletion(retention)];
}

function delaysAfterDeletion({ store, enforcer, table, iceberg }: Retention): Delay[] {
  if (store !== 'offline') {
    return [
      [AWS_LAG_SECONDS, 'that we allow for AWS, which gives no upper bound'],
      [(table?.recoveryDays ?? 0) * DAY_SECONDS, 'of point-in-time recovery'],
    ];
  }
  if (!iceberg) return [];
  const interval = enforcer?.intervalSeconds ?? 0;
  return [
    // That is the deletion of the next day.
    [interval && Math.ceil(DAY_SECONDS / interval) * interval, 'until its manifest is replaced'],
    [iceberg.snapshotAgeSeconds, 'until the snapshots expire'],
    [interval, 'until the next VACUUM'],
    [iceberg.versionDays * DAY_SECONDS, 'until S3 expires the noncurrent version'],
  ];
}

function untilRun(enforcer: RunIntervals | undefined): Delay {
  return [enforcer?.intervalSeconds ?? 0, 'until the next run'];
}

function untilScan({ fullScanIntervalSeconds, intervalSeconds }: RunIntervals): Delay {
  return [fullScanIntervalSeconds + intervalSeconds, 'until the next full scan'];
}

function caveatsOf({ enforcer, table }: Retention): (string | false | undefined)[] {
  return [
    table && !table.hasFromAttribute && "It counts from the item's last write.",
    table?.hasSelection && 'Items outside the selection are not counted.',
    enforcer
      ? 'It leaves out a waiting period, the time that a run takes, and copies such as backups and exports.'
      : 'No enforcer deletes here, so it holds only while no writer sets a longer TTL. It leaves out copies.',
  ];
}

function total(delays: readonly Delay[]): number {
  return sum(delays, ([seconds]) => seconds);
}

function describe(delays: readonly Delay[]): string {
  return delays.flatMap(([seconds, reason]) => (seconds > 0 ? `${duration(seconds)} ${reason}` : [])).join(', ');
}

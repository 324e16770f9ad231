import { formatEventTime, hasExpired } from '../core/event-time';
import type { FeatureType } from '../core/feature';
import type { FeatureText } from '../core/record-rules';
import type { Ttl } from '../core/ttl';
import type { Assumptions } from './assumptions';

/** One row of a group's offline store. */
export interface OfflineRow {
  /** The record's identifier. */
  readonly id: string;
  /** The values as they were sent. A deletion marker has only the identifier and the event time. */
  readonly values: Readonly<Record<string, string>>;
  /** The `is_deleted` column: whether the row marks a deletion or an expiry. */
  readonly isDeleted: boolean;
  /** The `write_time` column, by the store's clock. */
  readonly writeTime: Date;
}

/** The features that every record has. */
export interface RecordKeys {
  readonly idName: string;
  readonly timeName: string;
  readonly timeType: `${FeatureType}`;
}

/** One version of a record. Times are epoch milliseconds. */
export interface RecordVersion {
  readonly id: string;
  readonly values: readonly FeatureText[];
  readonly eventTime: number;
  readonly ttl: Ttl;
  /** `Infinity` with no TTL. */
  readonly expiresAt: number;
  readonly writtenAt: number;
  readonly isDeleted: boolean;
}

/** A group's online records and offline history. It runs no timers: a record expires when it is next read. */
export class RecordTable {
  /** Every identifier that was ever online. None is removed, so that deleting between pages skips nothing. */
  public readonly ids: string[] = [];

  private readonly online = new Map<string, RecordVersion | undefined>();
  private readonly offline: OfflineRow[] = [];

  public constructor(
    public readonly keys: RecordKeys,
    private readonly hasOfflineStore: boolean,
    private readonly assumptions: Assumptions,
  ) {}

  /** The online version at `now`, which may be a soft deletion. */
  public find(id: string, now: number): RecordVersion | undefined {
    const version = this.online.get(id);
    if (!version) return undefined;
    const removedAt = version.expiresAt + this.assumptions.expiryLagSeconds * 1_000;
    if (!hasExpired(removedAt, now)) return version;
    this.remove(id);
    const values = this.markerValues(id, formatEventTime(version.expiresAt, this.keys.timeType));
    this.append({ ...version, values, writtenAt: Math.max(removedAt, version.writtenAt), isDeleted: true });
    return undefined;
  }

  /** The version that a read at `now` gets. */
  public read(id: string, now: number): RecordVersion | undefined {
    const version = this.find(id, now);
    return version?.isDeleted ? undefined : version;
  }

  /** Whether `version` is late enough to replace what is online. */
  public isLatest({ id, eventTime, writtenAt, isDeleted }: RecordVersion): boolean {
    const { equalDeleteTime, equalEventTime } = this.assumptions;
    const winsTie = isDeleted ? equalDeleteTime === 'deletes' : equalEventTime === 'overwrites';
    const order = this.compareTimes(eventTime, this.find(id, writtenAt)?.eventTime ?? -Infinity);
    return order > 0 || (winsTie && order === 0);
  }

  /** Positive if `one` is later than `other`, and 0 if the service can't tell them apart. */
  public compareTimes(one: number, other: number): number {
    const { eventTimePrecision: precision } = this.assumptions;
    if (precision === 'microseconds') return one - other;
    const unitMs = precision === 'seconds' ? 1_000 : 1;
    return Math.floor(one / unitMs) - Math.floor(other / unitMs);
  }

  public set(version: RecordVersion): void {
    if (!this.online.has(version.id)) this.ids.push(version.id);
    this.online.set(version.id, version);
  }

  public remove(id: string): void {
    if (this.online.has(id)) this.online.set(id, undefined);
  }

  public append({ id, values, isDeleted, writtenAt }: RecordVersion): void {
    if (!this.hasOfflineStore) return;
    // A group with an offline store has no collections.
    const byName = Object.fromEntries(
      values.map(({ FeatureName, ValueAsString = '' }) => [FeatureName, ValueAsString]),
    );
    this.offline.push({ id, values: byName, isDeleted, writeTime: new Date(writtenAt) });
  }

  public markerValues(id: string, eventTime: string): FeatureText[] {
    return [
      { FeatureName: this.keys.idName, ValueAsString: id },
      { FeatureName: this.keys.timeName, ValueAsString: eventTime },
    ];
  }

  /** The offline rows at `now`, in the order of their write times. */
  public history(now: number): OfflineRow[] {
    for (const id of this.ids) this.find(id, now);
    return this.offline.toSorted((one, other) => one.writeTime.getTime() - other.writeTime.getTime());
  }
}

/** Behaviour that AWS doesn't document, or documents without a number. A test can try each possibility. */
export interface Assumptions {
  /** How long a group stays `Creating`. Default 0. */
  readonly createSeconds: number;
  /** How long an accepted update takes to show in `DescribeFeatureGroup`. Default 0. */
  readonly updateSeconds: number;
  /** How long after that a new default TTL starts to reach writes. Default 300. */
  readonly ttlDelaySeconds: number;
  /** Whether a TTL update sets `LastUpdateStatus`, or leaves an older one standing. Default `reported`. */
  readonly ttlUpdateStatus: 'reported' | 'untouched';
  /** What happens to an update sent while another runs. Default `refused`. */
  readonly overlappingUpdate: 'refused' | 'queued';
  /** What `TtlDuration: {}` does to the default. Default `removes`. */
  readonly emptyTtl: 'removes' | 'ignored' | 'refused';
  /** How a removed TTL reads back. Default `absent`. */
  readonly removedTtl: 'absent' | 'empty' | 'nulls';
  /** Whether a TTL reads back in the unit that was sent. Default `as-sent`. */
  readonly ttlReadBack: 'as-sent' | 'in-seconds';
  /** How many features one page of `DescribeFeatureGroup` holds. Default 2,500, which is all. */
  readonly featuresPerPage: number;
  /** How long after `ExpiresAt` a record is still returned and has no deletion marker. Default 0. */
  readonly expiryLagSeconds: number;
  /** What a put does to an online record with the same event time. Default `ignored`. */
  readonly equalEventTime: 'ignored' | 'overwrites';
  /** How many records a batch call handles before it returns the rest unprocessed. Default 100, which is all. */
  readonly recordsPerBatch: number;
  /** What a soft or hard delete does to an online record with the same event time. Default `too-early`. */
  readonly equalDeleteTime: 'too-early' | 'deletes';
  /** When a hard delete removes a soft-deleted identifier. Default `if-later`: if dated after the soft delete. */
  readonly hardDeleteAfterSoft: 'if-later' | 'always' | 'ignored';
  /** How finely event times are compared. Default `microseconds`. */
  readonly eventTimePrecision: 'microseconds' | 'milliseconds' | 'seconds';
  /** How many decimals a String event time may have. Default `up-to-nine`. */
  readonly eventTimeDecimals: 'up-to-nine' | 'zero-or-three';
  /** What `BatchGetRecord` does with an identifier that is listed twice. Default `refused`. */
  readonly repeatedIdentifier: 'refused' | 'read-once';
  /** Whether a read leaves out `Record`, `ExpiresAt` and the unused value member, or sends null. Default `omitted`. */
  readonly emptyMembers: 'omitted' | 'nulls';
  /** What a line break in a value does to a write. Default `fails-record`, so the rest of a batch is written. */
  readonly lineBreaks: 'fails-record' | 'fails-call' | 'accepted';
  /** What `CreateFeatureGroup` does with a role of another account than the store's. Default `accepted`. */
  readonly crossAccountRole: 'accepted' | 'refused';
  /** What `UpdateFeatureGroup` does with a collection feature. Default `added`. `plain` drops its collection type. */
  readonly collectionAddition: 'added' | 'refused' | 'fails' | 'plain';
  /** Whether an upgrade to `Standard_V2` sets `LastUpdateStatus`. Default `reported`. */
  readonly upgradeStatus: 'reported' | 'untouched';
  /** What an upgrade that has no `TtlDuration` does to the default. Default `kept`. */
  readonly ttlAfterUpgrade: 'kept' | 'removed';
  /** What happens to the upgrade of a group with provisioned throughput. Default `accepted`. */
  readonly provisionedUpgrade: 'accepted' | 'refused';
  /** How long after an upgrade `UpdateRecord` starts to work. AWS says several minutes. Default 0. */
  readonly upgradeDelaySeconds: number;
  /** What `UpdateRecord` does with a record that was last written before the upgrade. Default `updated`. */
  readonly recordBeforeUpgrade: 'updated' | 'refused';
  /** What an `UpdateRecord` with a new event time and no TTL does to the expiry. Default `moves`, by as much. */
  readonly expiryAfterUpdate: 'moves' | 'stays';
}

export const DEFAULT_ASSUMPTIONS: Assumptions = {
  createSeconds: 0,
  updateSeconds: 0,
  ttlDelaySeconds: 300,
  ttlUpdateStatus: 'reported',
  overlappingUpdate: 'refused',
  emptyTtl: 'removes',
  removedTtl: 'absent',
  ttlReadBack: 'as-sent',
  featuresPerPage: 2_500,
  expiryLagSeconds: 0,
  equalEventTime: 'ignored',
  recordsPerBatch: 100,
  equalDeleteTime: 'too-early',
  hardDeleteAfterSoft: 'if-later',
  eventTimePrecision: 'microseconds',
  eventTimeDecimals: 'up-to-nine',
  repeatedIdentifier: 'refused',
  emptyMembers: 'omitted',
  lineBreaks: 'fails-record',
  crossAccountRole: 'accepted',
  collectionAddition: 'added',
  upgradeStatus: 'reported',
  ttlAfterUpgrade: 'kept',
  provisionedUpgrade: 'accepted',
  upgradeDelaySeconds: 0,
  recordBeforeUpgrade: 'updated',
  expiryAfterUpdate: 'moves',
};

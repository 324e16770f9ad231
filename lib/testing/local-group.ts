import type {
  CreateFeatureGroupRequest,
  FeatureDefinition,
  FeatureGroupStatus,
  LastUpdateStatus,
  ThroughputConfig,
} from '@aws-sdk/client-sagemaker';
import { defaultTtlOf, hasOnlineStore } from '../core/group-state';
import type { Ttl } from '../core/ttl';
import type { Assumptions } from './assumptions';
import { RecordTable, type RecordVersion } from './record-table';

/** What one `UpdateFeatureGroup` call asks for. */
export interface GroupChange {
  readonly additions?: FeatureDefinition[];
  readonly ttl?: Ttl;
  readonly throughput?: ThroughputConfig;
  readonly storageType?: 'Standard_V2';
  /** Set when the update is to fail instead. */
  readonly failureReason?: string;
}

interface PendingChange extends GroupChange {
  readonly dueAt: number;
  readonly reportsStatus: boolean;
}

/** One feature group. It runs no timers: `finishDueChanges` brings it up to a time, in epoch milliseconds. */
export class LocalGroup {
  public status: FeatureGroupStatus = 'Creating';
  public lastUpdateStatus?: LastUpdateStatus;
  public lastModifiedAt?: number;
  public throughput: ThroughputConfig;
  /** What the template that was loaded last declares. */
  public declared?: CreateFeatureGroupRequest;
  public storageType?: 'Standard' | 'Standard_V2' | 'InMemory';
  /** When an update made it `Standard_V2`, and the records that it had then. */
  public upgrade?: { readonly at: number; readonly records: ReadonlySet<RecordVersion | undefined> };
  public readonly features: FeatureDefinition[];
  public readonly records: RecordTable;
  public readonly tags = new Map<string, string>();
  public readonly metadata = new Map<string, { description?: string; parameters: Map<string, string> }>();

  private readonly firstTtl: Ttl;
  private readonly ttlChanges: { readonly ttl: Ttl; readonly reachesWritesAt: number }[] = [];
  private readonly pending: PendingChange[] = [];

  public constructor(
    public readonly name: string,
    public readonly arn: string,
    public readonly request: CreateFeatureGroupRequest,
    public readonly createdAt: number,
    public readonly assumptions: Assumptions,
  ) {
    this.features = [...(request.FeatureDefinitions ?? [])];
    this.throughput = request.ThroughputConfig ?? { ThroughputMode: 'OnDemand' };
    this.storageType = request.OnlineStoreConfig?.StorageType;
    this.firstTtl = defaultTtlOf(request);
    const { RecordIdentifierFeatureName: idName = '', EventTimeFeatureName: timeName = '' } = request;
    const timeType = this.features.find(({ FeatureName }) => FeatureName === timeName)?.FeatureType ?? 'String';
    this.records = new RecordTable({ idName, timeName, timeType }, this.hasOfflineStore, assumptions);
  }

  public get hasOfflineStore(): boolean {
    return this.request.OfflineStoreConfig !== undefined;
  }

  public get hasOnlineStore(): boolean {
    return hasOnlineStore(this.request);
  }

  public get isUpdating(): boolean {
    return this.pending.length > 0;
  }

  /** The features that accepted updates are still to add. */
  public get pendingFeatures(): FeatureDefinition[] {
    return this.pending.flatMap(({ additions = [], failureReason }) => (failureReason ? [] : additions));
  }

  /** The default TTL that `DescribeFeatureGroup` shows. */
  public get ttl(): Ttl {
    return this.ttlChanges.at(-1)?.ttl ?? this.firstTtl;
  }

  public get hasRemovedTtl(): boolean {
    return this.ttlChanges.length > 0 && this.ttl.isNone;
  }

  /** The default TTL that a write at `time` gets, which changes later than the one shown. */
  public ttlForWriteAt(time: number): Ttl {
    return this.ttlChanges.findLast(({ reachesWritesAt }) => reachesWritesAt <= time)?.ttl ?? this.firstTtl;
  }

  public startUpdate(change: GroupChange, now: number): void {
    const status = this.assumptions[change.storageType ? 'upgradeStatus' : 'ttlUpdateStatus'];
    const reportsStatus = Boolean(change.additions ?? change.throughput) || status === 'reported';
    const dueAt = (this.pending.at(-1)?.dueAt ?? now) + this.assumptions.updateSeconds * 1_000;
    this.pending.push({ ...change, dueAt, reportsStatus });
  }

  /** Makes a change with no wait, though a new TTL still takes its time to reach writes. */
  public updateAtOnce(change: GroupChange, now: number): void {
    this.finish({ ...change, dueAt: now, reportsStatus: true });
  }

  public finishDueChanges(now: number): void {
    if (this.status === 'Creating' && now >= this.createdAt + this.assumptions.createSeconds * 1_000) {
      this.status = 'Created';
    }
    for (let change = this.pending[0]; change && change.dueAt <= now; change = this.pending[0]) {
      this.pending.shift();
      this.finish(change);
    }
    if (this.pending.some(({ reportsStatus }) => reportsStatus)) this.lastUpdateStatus = { Status: 'InProgress' };
  }

  private finish({ additions = [], ttl, throughput, storageType, failureReason, ...timing }: PendingChange): void {
    if (timing.reportsStatus) {
      this.lastUpdateStatus = { Status: failureReason ? 'Failed' : 'Successful', FailureReason: failureReason };
    }
    if (failureReason) return;
    this.lastModifiedAt = timing.dueAt;
    this.features.push(...additions);
    this.throughput = throughput ?? this.throughput;
    if (storageType && storageType !== this.storageType) {
      this.upgrade = {
        at: timing.dueAt,
        records: new Set(this.records.ids.map((id) => this.records.find(id, timing.dueAt))),
      };
    }
    this.storageType = storageType ?? this.storageType;
    if (ttl) this.ttlChanges.push({ ttl, reachesWritesAt: timing.dueAt + this.assumptions.ttlDelaySeconds * 1_000 });
  }
}

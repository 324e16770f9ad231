import type { EnforcerTarget } from '../../core/enforcer-config';
import { STATE_PREFIX, WORK_PREFIX, type Run } from '../../core/enforcer-protocol';
import { stoppedBecause, type RunFinding } from '../retention/run-findings';
import type { Part, Progress, WorkFiles } from '../retention/store';
import type { History } from './history';
import { JsonBucket, type Stored } from './json-bucket';
import { runId, type Invocation } from './run';

/** What an enforcer keeps about one target between runs. It is also the lock. It holds no identifier. */
export interface TargetState {
  readonly formatVersion: 1;
  /** The only run that may work on the target. */
  readonly holder?: Run;
  /** The last run that finished with the target. */
  readonly lastRunId?: string;
  readonly history: History;
}

/** What one run has decided and done for one target. */
export interface RunRecord {
  readonly target: EnforcerTarget;
  readonly isEnforcing: boolean;
  /** The target's history, as this run found it. */
  readonly history: History;
  /** Whether the declared limit may not be used yet. */
  readonly isWaiting: boolean;
  readonly findings: readonly RunFinding[];
  /** Absent if the settings could not be read. The parts of its last phase are as they began. */
  readonly progress?: Progress;
}

/** The latest state of one part of the last phase. */
export interface PartRecord {
  readonly state: Part;
  /** Until then, one invocation may be working on the part, and no other does. */
  readonly claimedUntil?: number;
  /** Why the part will not finish. */
  readonly stop?: RunFinding;
}

/** All that a run has stored about one target. */
export interface StoredWork extends Stored<RunRecord> {
  /** The latest states of the last phase. */
  readonly parts: readonly PartRecord[];
  /** Why the files can't be used. There is no `value` then, and `parts` shows only the claims. */
  readonly unusable?: RunFinding;
}

/** Raise it when a work file changes its shape or meaning. `claimedUntil` and the names of the files never change. */
const WORK_FORMAT_VERSION = 1;

export const NEW_STATE: TargetState = { formatVersion: 1, history: {} };

/** The S3 objects of one target in one run. */
export class TargetFiles {
  private readonly bucket: JsonBucket;
  private readonly stateKey: string;
  private readonly folder: string;
  private readonly version: string;

  public constructor(
    { s3, config, version }: Invocation,
    public readonly target: string,
    public readonly run: Run,
  ) {
    this.bucket = new JsonBucket(s3, config.workBucket);
    this.stateKey = `${STATE_PREFIX}${target}.json`;
    this.folder = `${WORK_PREFIX}${target}/${runId(run)}/`;
    this.version = `${version}/${WORK_FORMAT_VERSION}`;
  }

  /** The files that the store itself may use. */
  public get workFiles(): WorkFiles {
    return {
      write: (name, value) => this.bucket.write(`${this.folder}store/${name}.json`, value),
      read: async (name) => (await this.bucket.read(`${this.folder}store/${name}.json`)).value,
    };
  }

  public isHeldIn({ value }: Stored<TargetState>): boolean {
    return value?.holder !== undefined && runId(value.holder) === runId(this.run);
  }

  public readState(): Promise<Stored<TargetState>> {
    return this.bucket.read(this.stateKey);
  }

  public replaceState(before: Stored<TargetState>, state: TargetState): Promise<Stored<TargetState> | undefined> {
    return this.bucket.replace(this.stateKey, before, state);
  }

  /** A deployment can replace the code during a run of days, and no version interprets the files of another. */
  public async readWork(): Promise<StoredWork> {
    const stored = await this.bucket.read<RunRecord & { version?: string }>(`${this.folder}run.json`);
    if (stored.value && stored.value.version !== this.version) {
      return { parts: await this.readClaims(), unusable: stoppedBecause('version-changed') };
    }
    return { ...stored, parts: await this.readParts(stored.value?.progress) };
  }

  public replaceRecord(before: Stored<RunRecord>, record: RunRecord): Promise<Stored<RunRecord> | undefined> {
    return this.bucket.replace(`${this.folder}run.json`, before, { ...record, version: this.version });
  }

  /** A part of the last phase. Undefined if the phase has no such part. */
  public async readPart(progress: Progress, index: number): Promise<(Stored<PartRecord> & PartValue) | undefined> {
    const initial = progress.phases.at(-1)?.parts[index];
    if (!initial) return undefined;
    const { value = { state: initial }, etag } = await this.bucket.read<PartRecord>(this.partKey(progress, index));
    return { value, etag };
  }

  private async readParts(progress: Progress | undefined): Promise<PartRecord[]> {
    if (!progress) return [];
    const parts = await Promise.all((progress.phases.at(-1)?.parts ?? []).map((_, at) => this.readPart(progress, at)));
    return parts.flatMap((part) => part?.value ?? []);
  }

  public replacePart(
    progress: Progress,
    index: number,
    before: Stored<PartRecord>,
    part: PartRecord,
  ): Promise<Stored<PartRecord> | undefined> {
    return this.bucket.replace(this.partKey(progress, index), before, part);
  }

  public removeWork(): Promise<void> {
    return this.bucket.removeAll(this.folder);
  }

  private async readClaims(): Promise<PartRecord[]> {
    const claims: PartRecord[] = [];
    for await (const keys of this.bucket.list(`${this.folder}phase-`)) {
      for (const key of keys) {
        const { value } = await this.bucket.read<PartRecord>(key);
        claims.push({ state: { isDone: false }, claimedUntil: value?.claimedUntil });
      }
    }
    return claims;
  }

  private partKey({ phases }: Progress, index: number): string {
    return `${this.folder}phase-${phases.length}-part-${index}.json`;
  }
}

interface PartValue {
  readonly value: PartRecord;
}

export function isClaimed({ claimedUntil = 0 }: PartRecord, now: number): boolean {
  return claimedUntil > now;
}

/** `progress` with the latest states of its last phase. */
export function withParts(progress: Progress, parts: readonly PartRecord[]): Progress {
  const last = progress.phases.at(-1);
  if (!last) return progress;
  return {
    ...progress,
    phases: [...progress.phases.slice(0, -1), { ...last, parts: parts.map(({ state }) => state) }],
  };
}

import * as v from 'valibot';
import { ERASE_PREFIX, type EnforcerTarget } from '../../core/enforcer-config';
import { STATE_PREFIX, WORK_FILE_DAYS, WORK_PREFIX, type Run } from '../../core/enforcer-protocol';
import type { Finding } from '../../core/finding';
import { DAY_MS } from '../../core/time';
import { StoppedError } from '../../engine/stop';
import { withParts, type Part, type Progress } from '../../engine/work';
import type { Journal } from '../../operations/retention/journal';
import { STORE_HISTORY } from './erasure/store-history';
import { FINDING, HISTORY } from './history';
import { JsonBucket, type Stored } from './json-bucket';
import { runId, type Invocation } from './run';

/** Raise it when a work file changes. The files' names, `claimedUntil` and what `cancel` reads never change. */
const WORK_FORMAT_VERSION = 3;
/** Small enough that a modest backlog is shared among the workers, and that 2 KB identifiers fit in memory. */
export const CHUNK_SIZE = 2_000;

/** What an enforcer keeps about one target between runs. It is also the lock. It holds no identifier. */
export const TARGET_STATE = v.object({
  formatVersion: v.literal(1),
  /** The only run that may work on the target. */
  holder: v.optional(
    v.object({
      stateMachineArn: v.string(),
      executionArn: v.string(),
      startedAt: v.pipe(v.string(), v.isoTimestamp()),
    }),
  ),
  /** Whether the holder has written its work files. If they are gone, it must not start again. */
  hasWork: v.optional(v.boolean()),
  /** The last run that finished with the target. */
  lastRunId: v.optional(v.string()),
  /** This file's URI, if the holder found it damaged. */
  damaged: v.optional(v.string()),
  history: HISTORY,
  /** In place of `history` and `outcome`, in the state of an erasure's target. */
  erasures: v.optional(STORE_HISTORY),
  /** The result of the last run, for the message that follows it. Its functions may not read reports. */
  outcome: v.optional(
    v.object({
      findings: v.array(FINDING),
      deleted: v.number(),
      repaired: v.number(),
      unit: v.optional(v.string()),
      /** Whether its findings include those of a complete scan, which may be an earlier one. */
      isScanned: v.optional(v.boolean()),
    }),
  ),
});

export type TargetState = v.InferOutput<typeof TARGET_STATE>;

/** What one run has decided and done for one target. Each operation adds its own members. */
export interface RunRecord {
  readonly target: Pick<EnforcerTarget, 'store' | 'name'>;
  readonly isEnforcing: boolean;
  readonly findings: readonly Finding[];
  /** Absent if the settings could not be read. The parts of its last phase are as they began. */
  readonly progress?: Progress;
}

/** The latest state of one part of the last phase. */
export interface PartRecord {
  readonly state: Part;
  /** Until then, one invocation may be working on the part, and no other does. */
  readonly claimedUntil?: number;
  /** Whether an invocation ended without giving up its claim, and so perhaps without storing its last changes. */
  readonly hasCrashed?: boolean;
  /** Why the part will not finish. */
  readonly stop?: Finding;
}

/** All that a run has stored about one target. */
export interface StoredWork<Record extends RunRecord = RunRecord> extends Stored<Record> {
  /** The latest states of the last phase. */
  readonly parts: readonly (Stored<PartRecord> & { readonly value: PartRecord })[];
  /** Why the files can't be used. There is no `value` then, and `parts` shows only the claims. */
  readonly unusable?: Error;
}

// The version that wrote a work file is the one that reads it, so these only have to notice damage.
const VERSION = v.optional(v.string());
const RUN_FILE = v.union([
  v.object({ version: VERSION, history: HISTORY }),
  v.object({ version: VERSION, erasures: STORE_HISTORY }),
]);
const PART_FILE = v.object({ state: v.object({ isDone: v.boolean() }), claimedUntil: v.optional(v.number()) });
export const CHUNK_FILE = v.pipe(v.array(v.tuple([v.string(), v.nullable(v.number())])), v.nonEmpty());

export const NEW_STATE: TargetState = { formatVersion: 1, history: {} };

export function stateKey(target: string): string {
  return `${STATE_PREFIX}${target}.json`;
}

/** Apart from a run's own files, because a due list outlasts its run. */
export function dueFolderOf(target: string): string {
  return `${WORK_PREFIX}due/${target}/`;
}

/** The S3 objects of one target in one run. */
export class TargetFiles {
  private readonly bucket: JsonBucket;
  private readonly folder: string;
  private readonly version: string;

  public constructor(
    private readonly invocation: Invocation,
    public readonly target: string,
    public readonly run: Run,
  ) {
    this.bucket = new JsonBucket(invocation.s3, invocation.config.workBucket);
    this.folder = `${WORK_PREFIX}${target}/${runId(run)}/`;
    this.version = `${invocation.version}/${WORK_FORMAT_VERSION}`;
  }

  public get journal(): Journal {
    return this.journalIn(`${this.folder}store/`);
  }

  public dueListAt(scannedAt: number | undefined): Journal {
    return this.journalIn(`${dueFolderOf(this.target)}${scannedAt}/`);
  }

  public isHeldIn({ value }: Stored<TargetState>): boolean {
    return value?.holder !== undefined && runId(value.holder) === runId(this.run);
  }

  public readState(): Promise<Stored<TargetState>> {
    return this.bucket.read(stateKey(this.target), TARGET_STATE);
  }

  public replaceState(before: Stored<TargetState>, state: TargetState): Promise<Stored<TargetState> | undefined> {
    return this.bucket.replace(stateKey(this.target), before, state);
  }

  /** A deployment can replace the code during a run of days, and no version interprets the files of another. */
  public async readWork(state: Stored<TargetState> = {}): Promise<StoredWork> {
    // S3 expires the files one by one, and a missing part would look like one that has done nothing.
    if (this.invocation.clock.now() >= Date.parse(this.run.startedAt) + WORK_FILE_DAYS * DAY_MS) return { parts: [] };
    const key = `${this.folder}run.json`;
    const { value, etag } = await this.bucket.read(key, RUN_FILE);
    if (value ? value.version !== this.version : etag !== undefined || (this.isHeldIn(state) && state.value?.hasWork)) {
      const unusable = value ? new StoppedError('version-changed') : this.bucket.damageTo(key);
      return { parts: await this.readClaims(), unusable };
    }
    const record = value as RunRecord | undefined;
    const phases = record?.progress?.phases ?? [];
    const parts = await Promise.all(
      (phases.at(-1)?.parts ?? []).map((state, index) => this.readPart(this.partKey(phases.length, index), state)),
    );
    const unusable = parts.find((part) => part.damage)?.damage;
    return unusable ? { parts, unusable } : { value: record, etag, parts };
  }

  public replaceRecord(before: Stored<RunRecord>, record: RunRecord): Promise<unknown> {
    return this.bucket.replace(`${this.folder}run.json`, before, { ...record, version: this.version });
  }

  public replacePart(
    { phases }: Progress,
    index: number,
    before: Stored<PartRecord>,
    part: PartRecord,
  ): Promise<Stored<PartRecord> | undefined> {
    return this.bucket.replace(this.partKey(phases.length, index), before, part);
  }

  public removeWork(): Promise<void> {
    return this.bucket.removeAll(this.folder);
  }

  /** Removes the due lists of the scans that began by `until`, except that of the scan at `keptAt`. */
  public async removeDueLists(until: number, keptAt?: number): Promise<void> {
    for await (const folders of this.bucket.list(dueFolderOf(this.target), '/')) {
      for (const folder of folders) {
        const scannedAt = Number(folder.split('/').at(-2));
        if (scannedAt <= until && scannedAt !== keptAt) await this.bucket.removeAll(folder);
      }
    }
  }

  /** How many online stores some run of this enforcer is working on, or has left unfinished. */
  public async countBusyGroups(): Promise<number> {
    let count = 0;
    for (const operation of this.invocation.config.erasure ? ['', ERASE_PREFIX] : ['']) {
      for await (const folders of this.bucket.list(`${WORK_PREFIX}${operation}online/`, '/')) count += folders.length;
    }
    return count;
  }

  private journalIn(folder: string): Journal {
    const keyOf = (position: number): string => `${folder}chunk-${position}.json`;
    return {
      chunkSize: CHUNK_SIZE,
      append: (position, records) => this.bucket.write(keyOf(position), records).then(() => position + 1),
      read: async (position) => {
        const { value: records } = await this.bucket.read(keyOf(position), CHUNK_FILE);
        if (!records) throw this.bucket.damageTo(keyOf(position));
        return { records, next: position + 1 };
      },
    };
  }

  private async readPart(key: string, state: Part): Promise<StoredWork['parts'][number]> {
    const stored = await this.bucket.read(key, PART_FILE);
    return { ...stored, value: stored.value ?? { state } };
  }

  private async readClaims(): Promise<StoredWork['parts']> {
    const parts = [];
    for await (const keys of this.bucket.list(`${this.folder}phase-`)) {
      for (const key of keys) parts.push(await this.readPart(key, { isDone: false }));
    }
    return parts;
  }

  private partKey(phase: number, index: number): string {
    return `${this.folder}phase-${phase}-part-${index}.json`;
  }
}

export function isClaimed({ value }: Stored<PartRecord>, now: number): boolean {
  return (value?.claimedUntil ?? 0) > now;
}

/** A run's progress, with the latest states of its last phase. */
export function progressOf<Record extends RunRecord>({ value, parts }: StoredWork<Record>): Record['progress'] {
  const states = parts.map((part) => part.value.state);
  return value?.progress && withParts(value.progress, states);
}

/** Whether a worker may have made changes that it never stored. `hasWorkers` is true while the run is still at work. */
export function hasUnsavedChanges({ value: record, parts }: StoredWork, hasWorkers: boolean): boolean {
  if (!record?.progress?.phases.at(-1)?.makesChanges) return false;
  return parts.some(
    ({ value }) => !value.state.isDone && (value.hasCrashed || (value.claimedUntil !== undefined && !hasWorkers)),
  );
}

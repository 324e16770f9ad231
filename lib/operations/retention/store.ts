import type { FindingMessages, FindingOf } from '../../core/finding';
import type { StoreFigures, WorstCase } from '../../core/report';
import type { StepContext } from '../step';

/** What one run has to do in one store. It is fixed when the run starts, and stored as JSON. */
export interface Job {
  /** Epoch milliseconds, and a whole second. Ages are measured from it. */
  readonly startedAt: number;
  /** The limit against which data is judged. */
  readonly limitSeconds: number;
  /** The limit by which data may be deleted or expired, never below `limitSeconds`. Without it, no data may change. */
  readonly enforcedSeconds?: number;
  /** Whether a TTL setting that differs from the limit may be set back. */
  readonly mayRepair: boolean;
  /** False to read only the settings. */
  readonly scans: boolean;
  /** Records, or capacity units, a second for all parts of a phase together. */
  readonly rate: number;
  /** The most parts that a phase may have. */
  readonly workers: number;
  /** Absent in an audit, which knows of no schedule. `limitSeconds` is then a maximum, and a shorter TTL is fine. */
  readonly schedule?: {
    readonly isEnforcing: boolean;
    readonly intervalSeconds: number;
    readonly fullScanIntervalSeconds: number;
  };
}

/** What the settings of a store show. It is stored as JSON, and a store may add members for its own use. */
export interface Inspection {
  /** Changes when the group or table is deleted and created again. Absent if there is none to work on. */
  readonly identity?: string;
  /** The TTL setting in words. */
  readonly liveTtl?: string;
  /** For an online store: whether its group has an offline store too. */
  readonly hasOfflineStore?: boolean;
  /** Whether the scan can't be left for a later run, for example because the TTL has drifted. */
  readonly mustScan: boolean;
}

/** The state of one worker. It may hold identifiers, so it is stored only in work files. */
export interface Part {
  readonly isDone: boolean;
  /** How long the caller should wait before the next step. */
  readonly waitMs?: number;
}

/** Work whose parts can run in parallel. */
export interface Phase<State extends Part = Part> {
  readonly name: string;
  /** Whether it changes anything in AWS. The enforcer then checks before each step that it still may. */
  readonly makesChanges: boolean;
  readonly parts: readonly State[];
}

/** Everything about a run so far. When a run ends early, the parts of its last phase are not all done. */
export interface Progress<Found extends Inspection = Inspection, State extends Part = Part> {
  readonly job: Job;
  readonly inspection: Found;
  readonly phases: readonly Phase<State>[];
}

/** The result of a run in one store. It holds no identifier. */
export interface Summary<Rules> {
  readonly findings: readonly FindingOf<Rules>[];
  /** Whether the scan reached the end of the data. */
  readonly isScanned: boolean;
  /** Whether a finished scan still left out data that a run could delete. Such a count starts no waiting period. */
  readonly isCountIncomplete?: boolean;
  /** Whether the next run should scan too, although this one may have left no problem. */
  readonly needsRescan: boolean;
  readonly figures?: StoreFigures;
  readonly worstCase?: WorstCase;
}

/** Private files of one run, for what is too large for a state. They are removed when the run ends. */
export interface WorkFiles {
  write(name: string, value: unknown): Promise<void>;
  read(name: string): Promise<unknown>;
}

/**
 * One online store, offline store or table, as the enforcer and the audit see it.
 *
 * They call `inspect`, then run each phase that `nextPhase` gives by calling `step` on its parts, then `summarize`.
 */
export interface RetentionStore<
  Rules = Record<string, never>,
  Found extends Inspection = Inspection,
  State extends Part = Part,
> {
  readonly messages: FindingMessages<Rules>;
  /** Reads the live settings, and changes nothing. A missing group or table is a result, not an error. */
  inspect(limitSeconds: number): Promise<Found>;
  /** Pure. Undefined when nothing is left to do. */
  nextPhase(progress: Progress<Found, State>): Phase<State> | undefined;
  /** One step of `part`, which belongs to the last of `progress.phases`. */
  step(part: State, progress: Progress<Found, State>, context: StepContext): Promise<State>;
  /** Stops any work that goes on in AWS between the steps of a part that will not be finished. */
  cancel?(part: State): Promise<void>;
  /** Pure. It also has to describe a run that ended early. */
  summarize(progress: Progress<Found, State>): Summary<Rules>;
}

import type { Finding } from '../core/finding';
import type { Hold } from '../core/legal-hold';
import type { StoreFigures, WorstCase } from '../core/report';
import type { RetryPolicy } from './retries';
import type { StepContext } from './step';

/** What one run has to do in one store. It is fixed when the run starts, and stored as JSON. */
export interface Job {
  /** Epoch milliseconds, and a whole second. */
  readonly startedAt: number;
}

/** What the settings of a store show. It is stored as JSON. */
export interface Inspection {
  /** Changes when the group or table is deleted and created again. Absent if there is none to work on. */
  readonly identity?: string;
  /** While a fresh inspection has one, the runner takes no step that makes changes. */
  readonly hold?: Hold;
}

/** The state of one worker, as JSON. It may hold identifiers, so it is stored only in work files and checkpoints. */
export interface Part {
  readonly isDone: boolean;
  /** How long to wait before the next step. */
  readonly waitMs?: number;
  /** Whether the step may go on only once this state is stored, because it announces a change. */
  readonly savesFirst?: boolean;
}

/** Work whose parts can run in parallel. */
export interface Phase<State extends Part = Part> {
  readonly name: string;
  /** Whether it changes anything in AWS. Each of its steps then needs the host's permission. */
  readonly makesChanges: boolean;
  readonly parts: readonly State[];
}

/** Everything about a run so far. When a run ends early, the parts of its last phase are not all done. */
export interface Progress<Task extends Job = Job, Found extends Inspection = Inspection, State extends Part = Part> {
  readonly job: Task;
  readonly inspection: Found;
  readonly phases: readonly Phase<State>[];
}

export type PartOf<Of extends Progress> = Of['phases'][number]['parts'][number];

/** The result of a run in one store. It holds no identifier. */
export interface Summary {
  readonly findings: readonly Finding[];
  /** Whether the run's last scan reached the end of the data. */
  readonly isScanned: boolean;
  /** Whether a finished scan still left out data that a run could delete. Such a count starts no waiting period. */
  readonly isCountIncomplete?: boolean;
  /** Whether some reads or changes failed, which a new scan would try again. */
  readonly hasFailures?: boolean;
  /** Those of `findings` that only another scan can take back. */
  readonly dataFindings?: readonly Finding[];
  /** The number of chunks that each part has written to the due list. Absent if no data will become due. */
  readonly dueChunks?: readonly number[];
  /** For data that AWS deletes some time after this run: its greatest age, if that is known, and that time. */
  readonly expiring?: { readonly ageSeconds?: number; readonly staysSeconds: number };
  /** Present once a scan has ended. Nothing is changed before that. */
  readonly figures?: StoreFigures;
  readonly worstCase?: WorstCase;
}

/** One operation on one store. The runner calls `step` on the parts of each phase that `nextPhase` gives. */
export interface Work<Of extends Progress = Progress> {
  /** Reads the live settings, and changes nothing. A missing group or table is a result, not an error. */
  inspect(policy: RetryPolicy): Promise<Of['inspection']>;
  /** For a store whose identity and hold take fewer calls than `inspect` makes. Callers use the function `recheck`. */
  recheck?(policy: RetryPolicy): Promise<Inspection>;
  /** Pure. Undefined when nothing is left to do. */
  nextPhase(progress: Of): Phase<PartOf<Of>> | undefined;
  /**
   * Works on a part of the last phase until the context's deadline, and can be repeated from the same state.
   *
   * It yields each state from which it could resume, also just before it throws, so that an error loses no count.
   */
  step(part: PartOf<Of>, progress: Of, context: StepContext): AsyncIterable<PartOf<Of>>;
  /** Stops any work that goes on in AWS between the steps of a part that will not be finished. */
  cancel?(part: PartOf<Of>): Promise<void>;
  /** Pure. It also has to describe a run that ended early. */
  summarize(progress: Of): Summary;
}

/** The identity and the hold of a store, as they are now. */
export function recheck(work: Pick<Work, 'inspect' | 'recheck'>, policy: RetryPolicy): Promise<Inspection> {
  return work.recheck?.(policy) ?? work.inspect(policy);
}

/** `progress` with other states for the parts of its last phase. */
export function withParts<Of extends Progress>(progress: Of, parts: readonly Part[]): Of {
  const last = progress.phases.at(-1);
  return last ? { ...progress, phases: progress.phases.with(-1, { ...last, parts }) } : progress;
}

/** The start time of a job that begins at `now`. */
export function wholeSecond(now: number): number {
  return Math.floor(now / 1_000) * 1_000;
}

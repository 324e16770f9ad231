import type { Finding } from '../../core/finding';
import type { StoreKind } from '../../core/report';
import type { PacedState, Pipeline } from '../../engine/pipeline';
import type { StepContext } from '../../engine/step';
import type { Inspection, Job, Progress, Work } from '../../engine/work';
import type { StatementsState, TableWork } from '../../stores/offline/run-statements';
import type { Journal, SharePlace } from '../retention/journal';
import type { Matches, People } from './people';
import type { PositionSet } from './position-set';

/** Looking for people in one store. It holds no identifier. */
export interface ErasureJob extends Job {
  /** False to count only. */
  readonly erases: boolean;
  /** The number of requests. Results are in their order. */
  readonly requests: number;
  /** Records, or capacity units, a second for all parts of a phase together. */
  readonly rate: number;
  /** The most parts that a phase may have. */
  readonly workers: number;
  /** The start of an earlier look that left nothing. Files from before it are not read again. */
  readonly cleanAt?: number;
  /** Set for a look between a request's first and last. It leaves out the listing of soft-deleted identifiers. */
  readonly isInterim?: boolean;
  /** For a table: the attributes that an earlier scan saw in some item. */
  readonly knownAttributes?: readonly string[];
  /** The one attribute of each request. By default, each has them all. */
  readonly attributeOf?: readonly string[];
  /** Whether part of the count is from before an interruption. The run then ends by looking again. */
  readonly isResumed?: boolean;
}

/** It has an `identity` only if there is a store to look in. */
export interface ErasureInspection extends Inspection {
  /** Whether the group has no store of this kind, so that there is nothing to check. */
  readonly isAbsent?: boolean;
  /** Why the store can't be read. */
  readonly findings: readonly Finding[];
  /** Why something that was found may stay. They matter only if it does. */
  readonly obstacles?: readonly Finding[];
  /** The copies that an erasure doesn't reach, in sentences. */
  readonly copies: readonly string[];
  /** How long after an erasure AWS may still hold or write what no look can see. */
  readonly lagSeconds: number;
  /** For a table that is scanned: the attributes that nothing but its items can show to exist. */
  readonly undeclared?: readonly string[];
  /** For Iceberg: how long a deleted row stays in S3. */
  readonly snapshotAgeSeconds?: number;
}

/** `find` changes nothing, and writes its hits to the journal. `check` is a second `find`, where a read can't tell. */
export type PhaseName = 'find' | 'erase' | 'check';

/** What one part has counted for one request. */
export interface RequestTally {
  /** Records, rows or items. */
  readonly count: number;
  /** In `check`: those of `count` that are in a place in which `find` had them too. */
  readonly again?: number;
  /** Files that name a person, and have no rows. */
  readonly traces?: number;
  /** Identifiers that were not looked for, because the store would take them for other people's. */
  readonly ambiguous?: number;
  /** Items that may or may not be the people's. */
  readonly doubts?: number;
  readonly seen?: PositionSet;
}

export interface ErasurePart extends PacedState {
  readonly index: number;
  readonly total: number;
  /** Where a look goes on. Each store has its own form, and it can hold an identifier. */
  readonly cursor?: unknown;
  /** The number of chunks that the look of this index wrote to the journal. */
  readonly chunks: number;
  /** In `erase`: the next hit, and the hits after it that have been counted. */
  readonly place?: SharePlace;
  readonly settled?: readonly string[];
  /** The records, files or items that it has read. */
  readonly read: number;
  /** By the request's index: what was found, or in `erase` what is gone. */
  readonly requests: Readonly<Record<number, RequestTally>>;
  /** The places that could not be read, or in `erase` that still have the person, by the reason. */
  readonly failures: Readonly<Record<string, number>>;
  /** The first few folders of those places. */
  readonly folders?: readonly string[];
  /** The noncurrent versions among the hits. */
  readonly oldVersions?: number;
  /** The subjects' attributes that a scan saw in some item. */
  readonly attributesSeen?: readonly string[];
  /** Whether a hit needs `check`. */
  readonly needsCheck?: boolean;
  /** Whether the last step failed, so that more may be gone than is counted. */
  readonly isUnsure?: boolean;
  /** For Iceberg: the statements, when they were made, and when they had ended. */
  readonly statements?: StatementsState;
  readonly preparedAt?: number;
  readonly deletedAt?: number;
  /** Where the tables of identifiers are. The group may have been deleted by the time they have to go. */
  readonly beside?: Pick<TableWork, 'location' | 'table'>;
}

export type ErasureProgress<Found extends ErasureInspection = ErasureInspection> = Progress<
  ErasureJob,
  Found,
  ErasurePart
>;

/** A record, an item or a file that has to change. */
export interface Hit {
  /** The record's identifier, the item's key or the object's key. */
  readonly at: string;
  /** By the request's index. Empty for a record that no read shows. */
  readonly rows: Readonly<Record<number, number>>;
  /** Its share of one batch, as a percentage. By default 1. */
  readonly weight?: number;
  /** Set if only a second look can tell whether it has gone. */
  readonly isHidden?: true;
}

/** What a look has read since its last page. */
export interface LookPage {
  readonly read: number;
  readonly hits: readonly (Omit<Hit, 'rows'> & { readonly matches: Matches; readonly oldVersions?: number })[];
  /** Files that name people, and have no rows. */
  readonly traces?: readonly Matches[];
  readonly doubts?: readonly Matches[];
  readonly failures?: readonly Failure[];
  readonly attributesSeen?: readonly string[];
  /** Undefined at the end. Null starts the look again. */
  readonly cursor: unknown;
}

/** A place that could not be read or changed. Neither member may hold an identifier. */
export interface Failure {
  readonly reason: string;
  readonly folder?: string;
}

/** All that a step has to work with. */
export interface Step<Found extends ErasureInspection> extends ErasureProgress<Found> {
  readonly part: ErasurePart;
  readonly people: People;
  readonly pipeline: Pipeline;
  /** The part's share of the job's rate. */
  readonly rate: number;
  /** In `check`: the places in which `find` counted someone. */
  readonly known?: ReadonlySet<string>;
}

/** Called for each hit once it has been read back. With a `failure`, the person is still there. */
export type Settle = (hit: Hit, failure?: Failure) => void;

/** How people are found and erased in one kind of store. */
export interface Eraser<Found extends ErasureInspection = ErasureInspection> extends Pick<
  Work<ErasureProgress<Found>>,
  'inspect' | 'recheck'
> {
  readonly store: StoreKind;
  /** The number of parts of a look. */
  partsOf(progress: ErasureProgress<Found>): number;
  /** For all parts together. */
  ratesOf(progress: ErasureProgress<Found>, context: StepContext): { read: number; write: number };
  /** Whether the store holds the attribute at `column` as a number. */
  isNumeric(inspection: Found, column: number): boolean;
  find(step: Step<Found>): AsyncIterable<LookPage>;
  /** It reads each hit again, so it can be repeated, and spares data that has become someone else's. */
  erase(hits: readonly Hit[], step: Step<Found>, settle: Settle): Promise<void>;
  /** For a store whose files only Athena may change. It takes the place of `erase`. */
  readonly byStatements?: {
    appliesTo(inspection: Found): boolean;
    step(step: Step<Found>, journal: Journal): AsyncIterable<ErasurePart>;
    cancel(part: ErasurePart): Promise<void>;
  };
}

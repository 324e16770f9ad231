import { addAge } from '../../../core/age-bands';
import { dateOf, DAY_SECONDS } from '../../../core/time';
import { mustStop, type StepContext } from '../../../engine/step';
import type { Part } from '../../../engine/work';
import { MAX_SPAN_MS, strayFolder, type Span } from '../../../stores/offline/layout';
import type { ManifestCheck } from '../../../stores/offline/manifests';
import {
  holdsData,
  walkPage,
  WHOLE_STORE,
  type DatedVersion,
  type PendingFolder,
  type Walk,
  type WalkedPage,
} from '../../../stores/offline/walk';

/** The times against which a listing judges each object's span, in epoch milliseconds. */
export interface Cutoffs {
  readonly startedAt: number;
  /** By the declared limit. */
  readonly old: number;
  /** For its start, by the limit and everything that may delay a deletion. The others are for its end. */
  readonly overdue: number;
  /** By the enforced limit. Absent if nothing may be deleted. */
  readonly deletable?: number;
}

/** What a listing found. Every version of an object counts as one object. */
export interface ObjectTally {
  readonly old: number;
  readonly overdue: number;
  /** Of `old`: the versions that only the bucket's versioning keeps. */
  readonly noncurrent: number;
  /** Of `old`: those that were there before the run. Athena writes delete files into the old folders. */
  readonly oldBeforeRun: number;
  /** When the listing ended. */
  readonly listedAt: number;
  /** Includes delete markers. */
  readonly deletable: number;
  /** The months, as `YYYY-MM`, in which there are current objects that may be deleted. */
  readonly deletableMonths: readonly string[];
  /** Only in an Iceberg table, where young objects are listed too. */
  readonly young: number;
  /** Of `young`: those in a folder for a time that has not begun anywhere, and the start of the first such folder. */
  readonly future?: { readonly count: number; readonly start: number };
  /** Of `young`: those whose name is so much later than their folder that their first rows outlive the worst case. */
  readonly mixed?: { readonly count: number; readonly start: number };
  readonly strays: number;
  /** Of `strays`: the files of an Iceberg table from which a DELETE may remove rows. */
  readonly undated: number;
  /** The first few folders that have strays. */
  readonly strayFolders: readonly string[];
  /** Only for an Iceberg table that Athena may work on. */
  readonly manifests?: ManifestCheck;
  /** The young objects, and then the old ones in each of `DAYS_PAST_LIMIT`. */
  readonly bands: readonly number[];
  /** The start of the oldest folder with data, and when it was last written to. */
  readonly oldest?: { readonly start: number; readonly writtenAt: number };
}

export interface CountState extends Part {
  readonly kind: 'count';
  readonly pending: readonly PendingFolder[];
  readonly tally: ObjectTally;
  /** The earliest folder that was not opened. */
  readonly firstYoung?: { readonly path: string; readonly start: number };
}

/** The lower bounds of the age bands. */
const DAYS_PAST_LIMIT = [0, 7, 30, 365];
/** Keeps the state small whatever the event times are. */
const MAX_MONTHS = 600;
const MAX_STRAY_FOLDERS = 5;

export const NEW_COUNT: CountState = {
  kind: 'count',
  isDone: false,
  pending: WHOLE_STORE,
  tally: {
    old: 0,
    overdue: 0,
    noncurrent: 0,
    oldBeforeRun: 0,
    listedAt: 0,
    deletable: 0,
    deletableMonths: [],
    young: 0,
    strays: 0,
    undated: 0,
    strayFolders: [],
    bands: [0, ...DAYS_PAST_LIMIT].map(() => 0),
  },
};

/** Lists the store, and changes nothing. */
export async function* countStep(
  state: CountState,
  walk: Walk,
  cutoffs: Cutoffs,
  context: StepContext,
): AsyncGenerator<CountState> {
  let { pending, tally, firstYoung } = state;
  while (!mustStop(context)) {
    const [folder, ...rest] = pending;
    if (!folder) {
      let { oldest } = tally;
      if (firstYoung && firstYoung.start < (oldest?.start ?? Infinity)) oldest = await oldestIn(walk, firstYoung);
      yield { kind: 'count', isDone: true, pending, tally: { ...tally, oldest, listedAt: context.clock.now() } };
      return;
    }
    const page = await walkPage(walk, folder, rest);
    tally = withObjects(withStrays(tally, page), page.dated, cutoffs, walk.horizon);
    for (const young of page.young) if (!firstYoung || young.start < firstYoung.start) firstYoung = young;
    pending = page.pending;
    yield { ...state, pending, tally, firstYoung };
  }
}

/** One page is enough, because keys are in order of time. If it shows no data, the folder's start is a safe answer. */
async function oldestIn(walk: Walk, folder: { path: string; start: number }): Promise<ObjectTally['oldest']> {
  const { dated } = await walkPage(walk, { path: folder.path, byFolder: false }, []);
  const [oldest] = dated.filter(holdsData).sort((one, other) => one.start - other.start);
  return { start: oldest?.start ?? folder.start, writtenAt: oldest?.writtenAt ?? 0 };
}

function withStrays(tally: ObjectTally, { strays }: WalkedPage): ObjectTally {
  const folders = new Set([...tally.strayFolders, ...strays.map(({ path }) => strayFolder(path))]);
  return {
    ...tally,
    strays: tally.strays + strays.length,
    undated: tally.undated + strays.filter(({ isUndated }) => isUndated).length,
    strayFolders: [...folders].slice(0, MAX_STRAY_FOLDERS),
  };
}

function withObjects(
  before: ObjectTally,
  versions: readonly DatedVersion[],
  cutoffs: Cutoffs,
  horizon: number,
): ObjectTally {
  const tally = { ...before, bands: [...before.bands] };
  const months = new Set(before.deletableMonths);
  const deletableStarts = new Set<number>();
  const edges = ageEdges(0);
  for (const version of versions) {
    const { start, end, writtenAt, isCurrent } = version;
    const isDeletable = end <= (cutoffs.deletable ?? -Infinity);
    if (isDeletable) tally.deletable++;
    if (!holdsData(version)) continue;

    if (isDeletable && isCurrent) deletableStarts.add(start);
    const { oldest } = tally;
    if (!oldest || start < oldest.start || (start === oldest.start && writtenAt > oldest.writtenAt)) {
      tally.oldest = { start, writtenAt };
    }
    // No row has reached `end`, so the youngest is a moment older.
    addAge(tally.bands, edges, cutoffs.old - end + 1);
    if (end > cutoffs.old) {
      tally.young++;
      const kind = start > horizon ? 'future' : end - start > MAX_SPAN_MS ? 'mixed' : undefined;
      if (kind)
        tally[kind] = { count: (tally[kind]?.count ?? 0) + 1, start: Math.min(tally[kind]?.start ?? start, start) };
      continue;
    }
    tally.old++;
    if (start <= cutoffs.overdue) tally.overdue++;
    if (!isCurrent) tally.noncurrent++;
    if (writtenAt < cutoffs.startedAt) tally.oldBeforeRun++;
  }
  for (const start of deletableStarts) if (months.size < MAX_MONTHS) months.add(dateOf(start).slice(0, 7));
  return { ...tally, deletableMonths: [...months].sort() };
}

/** Whether every file of this day, and of the days before it, has left S3. */
export function outlivesFiles({ start }: Span, { oldest }: ObjectTally): boolean {
  return start < (oldest?.start ?? Infinity);
}

/** Young folders of the Glue format are not listed, so all young objects are in one band. */
export function ageEdges(limitSeconds: number): number[] {
  return DAYS_PAST_LIMIT.map((days) => limitSeconds + days * DAY_SECONDS);
}

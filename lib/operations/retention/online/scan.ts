import { MAX_LIST_PAGE } from '../../../core/record-rules';
import { Pipeline, type PacedState } from '../../../engine/pipeline';
import type { StepContext } from '../../../engine/step';
import { isTokenRefused, type ListedPage, type OnlineRecords } from '../../../stores/online/online-records';
import { JournalShare, type JournalEntry, type Journals } from '../journal';
import {
  addPage,
  cutoffOf,
  emptyTotals,
  recordsDueLater,
  recordsToDelete,
  rulesOfRecord,
  type AgeLimit,
  type AgeTotals,
} from './ages';

/** The listing is one call after another. This many reads at once keep up with it, even if each is much slower. */
const CONCURRENT_READS = 16;

export interface ScanState extends AgeLimit, AgeTotals, PacedState {
  /** Where the listing continues. AWS doesn't say what a token holds, so treat it like an identifier. */
  readonly nextToken?: string;
  /** The position after the last chunk of the journal. */
  readonly journalEnd: number;
  /** The number of entries in the journal. If there is a `deleteBefore`, each of `counts.softDeleted` is one. */
  readonly journaled: number;
  /** The number of chunks in the due list. Absent until a record is found that will become due, however late. */
  readonly dueChunks?: number;
}

/** A scan with a `deleteBefore` needs a journal. */
export interface ScanOptions extends Journals {
  readonly records: OnlineRecords;
  /** Where the identifiers come from. By default, the group's listing. */
  readonly source?: Pick<OnlineRecords, 'list'>;
  /** The end of the time that the due list covers. Without it, none is written. */
  readonly listsDueUntil?: number;
  readonly rate: number;
}

class ListingExpiredError extends Error {}

export function startScan({ limitSeconds, startedAt, deleteBefore }: AgeLimit): ScanState {
  const limit = { limitSeconds, startedAt, deleteBefore };
  if (!(limitSeconds > 0 && Number.isFinite(cutoffOf(limit)))) {
    throw new RangeError(`A scan needs a limit above 0 and a start time, but got ${limitSeconds} and ${startedAt}.`);
  }
  if (deleteBefore !== undefined && !(deleteBefore % 1_000 === 0 && deleteBefore <= cutoffOf(limit))) {
    throw new RangeError(`deleteBefore is ${deleteBefore}, but must be a whole second up to ${cutoffOf(limit)}.`);
  }
  return { ...limit, ...emptyTotals(limitSeconds), isDone: false, freeAt: 0, journalEnd: 0, journaled: 0 };
}

/** Lists records, counts them by age, and writes those to delete to the journal. It changes nothing in the group. */
export async function* scanStep(
  start: ScanState,
  options: ScanOptions,
  context: StepContext,
): AsyncGenerator<ScanState> {
  try {
    yield* Pipeline.run(start, options.rate, context, (pipeline) => scanPages(start, options, pipeline));
  } catch (error) {
    if (!(error instanceof ListingExpiredError)) throw error;
    // A scan deletes nothing, so it can start again. The chunks that it will replace must not be in a stored state.
    options.findingList?.clear();
    yield { ...startScan(start), savesFirst: true };
  }
}

async function* scanPages(start: ScanState, options: ScanOptions, pipeline: Pipeline): AsyncGenerator<ScanState> {
  const { records, journal, dueList, findingList, listsDueUntil } = options;
  const pages = pipeline.map(listPages(start, options, pipeline), CONCURRENT_READS, async (page) => ({
    ...page,
    results: await records.read(page.ids, pipeline.context),
  }));

  let state: ScanState = { ...start, savesFirst: undefined };
  // A state is handed out only when the journals have every record that the state has counted.
  const [old, due]: [JournalEntry[], JournalEntry[]] = [[], []];
  const writeChunks = async (): Promise<void> => {
    // After a failed write, nothing is left to hand out a state for.
    const [oldChunk, dueChunk] = [old.splice(0), due.splice(0)];
    if (!journal) throw new TypeError('A scan with a deleteBefore needs a journal.');
    const journalEnd = oldChunk.length > 0 ? await journal.append(state.journalEnd, oldChunk) : state.journalEnd;
    state = { ...state, journalEnd, journaled: state.journaled + oldChunk.length };
    if (dueList && state.dueChunks !== undefined) {
      state = { ...state, dueChunks: await new JournalShare(dueList).append(state.dueChunks, dueChunk) };
    }
  };

  try {
    for await (const { ids, results, nextToken } of pages) {
      const now = pipeline.context.clock.now();
      state = { ...state, ...addPage(state, ids, results, now), nextToken, isDone: nextToken === undefined };
      old.push(...recordsToDelete(state, ids, results));
      if (listsDueUntil !== undefined) {
        const later = recordsDueLater(state, ids, results);
        if (later.length > 0) state = { ...state, dueChunks: state.dueChunks ?? 0 };
        due.push(...later.filter(([, dueAt]) => (dueAt ?? 0) <= listsDueUntil));
      }
      if (findingList) {
        for (const id of ids)
          for (const rule of rulesOfRecord(state, results.get(id), now)) findingList.add(rule, { id });
      }
      if (Math.max(old.length, due.length) >= (journal?.chunkSize ?? 1)) await writeChunks();
      if (old.length + due.length === 0) yield state;
    }
  } finally {
    // Also after a failed call, so that the pages before it needn't be read again.
    if (old.length + due.length > 0) {
      await writeChunks();
      yield state;
    }
  }
}

async function* listPages(start: ScanState, options: ScanOptions, pipeline: Pipeline): AsyncGenerator<ListedPage> {
  const pageSize = Math.min(MAX_LIST_PAGE, Math.ceil(options.rate));
  let token = start.nextToken;
  while (await pipeline.waitForTurn(pageSize)) {
    const isTokenOld = token !== undefined && token === start.nextToken;
    const page = await (options.source ?? options.records)
      .list(pageSize, token, pipeline.context)
      .catch((error: Error) => {
        throw isTokenOld && isTokenRefused(error) ? new ListingExpiredError() : error;
      });
    pipeline.limiter.charge(Math.max(0, page.ids.length - pageSize));
    yield page;
    token = page.nextToken;
    if (token === undefined) return;
  }
}

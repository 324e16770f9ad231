import { JournalShare, type Journal, type JournalEntry } from '../retention/journal';
import type { ErasureInspection, ErasurePart, LookPage, Step } from './job';
import { newPart, Tally } from './tally';

/** A state has a bit for each identifier, so it is too large to store after every page. */
const SAVE_MS = 5_000;

/** Counts what a store finds, and writes it to the journal if there is one. */
export async function* lookStep(
  pages: AsyncIterable<LookPage>,
  { part, pipeline, known }: Step<ErasureInspection>,
  journal: Journal | undefined,
): AsyncGenerator<ErasurePart> {
  const { clock } = pipeline.context;
  const share = journal && new JournalShare(journal, part.index, part.total);
  const tally = new Tally(part);
  const entries: JournalEntry[] = [];
  const attributesSeen = new Set(part.attributesSeen);
  const counted = new Set<string>();
  let { cursor, chunks, read, oldVersions = 0, needsCheck } = part;
  let [savedAt, isDone, isStorable] = [clock.now(), false, false];

  // A state is handed out only when the journal has every hit that the state has counted.
  const stateNow = async (): Promise<ErasurePart> => {
    [savedAt, isStorable] = [clock.now(), false];
    if (share) chunks = await share.append(chunks, entries.splice(0));
    const found = { ...tally.toState(), oldVersions, needsCheck, attributesSeen: [...attributesSeen] };
    return { ...part, ...found, savesFirst: undefined, cursor, chunks, read, isDone };
  };

  try {
    for await (const page of pages) {
      if (page.cursor === null) {
        isStorable = false;
        // The chunks that it will replace must not be in a stored state.
        yield { ...newPart(part.index, part.total), savesFirst: true };
        return;
      }
      for (const { matches, oldVersions: old = 0, ...hit } of page.hits) {
        // A listing of records can repeat one.
        if (counted.has(hit.at)) continue;
        if (!matches.isEmpty) counted.add(hit.at);
        tally.add('count', matches.rows);
        if (known?.has(hit.at)) tally.add('again', matches.rows);
        tally.addSeen(matches.people);
        oldVersions += old;
        needsCheck ||= hit.isHidden;
        if (share) entries.push([JSON.stringify({ ...hit, rows: matches.rows }), null]);
      }
      for (const { rows, people } of page.traces ?? []) {
        tally.add('traces', Object.fromEntries(Object.keys(rows).map((request) => [request, 1])));
        tally.addSeen(people);
      }
      for (const { rows } of page.doubts ?? []) tally.add('doubts', rows);
      for (const failure of page.failures ?? []) tally.addFailure(failure);
      for (const attribute of page.attributesSeen ?? []) attributesSeen.add(attribute);
      [cursor, read, isDone, isStorable] = [page.cursor, read + page.read, page.cursor === undefined, true];
      if (entries.length >= (journal?.chunkSize ?? 1) || clock.now() - savedAt >= SAVE_MS) yield await stateNow();
    }
  } finally {
    // Also after a failed call, so that the pages before it needn't be read again.
    if (isStorable) yield await stateNow();
  }
}

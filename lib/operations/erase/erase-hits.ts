import { JournalShare, type Journal } from '../retention/journal';
import type { Eraser, ErasureInspection, ErasurePart, Hit, Step } from './job';
import { parseHit, Tally } from './tally';

/** The weight of one batch. `BatchGetRecord` reads this many records. */
const BATCH_WEIGHT = 100;

/**
 * Erases the hits that one part of `find` wrote, a batch at a time.
 *
 * It counts what `find` had counted and is now gone, and not the calls that it made. So a repeated step loses no count.
 */
export async function* eraseStep<Found extends ErasureInspection>(
  eraser: Eraser<Found>,
  step: Step<Found>,
  journal: Journal,
): AsyncGenerator<ErasurePart> {
  const { pipeline, rate } = step;
  let state = step.part;
  const share = new JournalShare(journal, state.index, state.total);
  const tally = new Tally(state);
  while (!state.isDone) {
    const page = await share.page(state.chunks, state.place, Math.min(BATCH_WEIGHT, Math.ceil(rate)));
    const batch = firstBatch(page.ids.map(parseHit));
    if (!(await pipeline.waitForTurn(batch.length))) return;

    const settled = new Set(state.settled);
    try {
      await eraser.erase(
        batch.filter(({ at }) => !settled.has(at)),
        step,
        (hit, failure) => {
          settled.add(hit.at);
          if (failure) tally.addFailure(failure);
          else if (!hit.isHidden) tally.add('count', hit.rows);
        },
      );
    } catch (error) {
      await pipeline.stop();
      yield { ...state, ...tally.toState(), settled: [...settled], isUnsure: true };
      throw error;
    }
    const place = page.placeAfter(batch.length);
    // The batch can be shorter than the one that failed, if the rate has changed.
    const later = state.settled?.filter((at) => batch.every((hit) => hit.at !== at));
    const read = state.read + batch.length;
    yield (state = { ...state, ...tally.toState(), place, settled: later, read, isUnsure: undefined, isDone: !place });
  }
}

/** A hit that is heavier than a batch goes alone. */
function firstBatch(hits: readonly Hit[]): readonly Hit[] {
  let total = 0;
  const end = hits.findIndex(({ weight = 1 }) => (total += weight) > BATCH_WEIGHT);
  return end < 0 ? hits : hits.slice(0, Math.max(end, 1));
}

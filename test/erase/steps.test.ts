import { eraseStep } from '../../lib/operations/erase/erase-hits';
import { lookStep } from '../../lib/operations/erase/look';
import { Matches } from '../../lib/operations/erase/people';
import { positionsIn } from '../../lib/operations/erase/position-set';
import { countedPlaces, newPart } from '../../lib/operations/erase/tally';
import { FakeClock } from '../support/fake-clock';
import { memoryJournal } from './scene';

// The two steps that every store shares, with scripted pages and hits.

const START = newPart(0, 1);
const SECOND_REQUEST = 1_000_000;
const FAILURE = new Error('The call failed.');

/** Every state of a step, and then its error if it throws. */
async function statesOf(step: AsyncIterable<object>): Promise<any[]> {
  const states = [];
  try {
    for await (const state of step) states.push(state);
  } catch (error) {
    states.push(error);
  }
  return states;
}

describe('a look', () => {
  const hit = (at: string, ...people: number[]) => ({ at, matches: Matches.ofRow(people) });

  /** A number among the pages lets that many milliseconds pass, and an error is thrown. */
  function look(pages: unknown[], { journal, part = START, known }: any = {}) {
    const clock = new FakeClock();
    async function* each() {
      for (const page of pages) {
        if (page instanceof Error) throw page;
        if (typeof page === 'number') clock.advance(page);
        else yield { read: 1, hits: [], cursor: undefined, ...(page as object) };
      }
    }
    return statesOf(lookStep(each(), { part, known, pipeline: { context: { clock } } } as any, journal));
  }

  test('counts a place once for each request, also if a listing repeats it', async () => {
    const both = new Matches().add(Matches.ofRow([SECOND_REQUEST + 9])).add(Matches.ofRow([0, SECOND_REQUEST + 9]));
    const pages = [
      { hits: [hit('a'), { at: 'a', matches: both }], cursor: 1 },
      { hits: [hit('a', 0), hit('b', SECOND_REQUEST + 2)] },
    ];
    const [{ requests, ...state }] = await look(pages, { known: new Set(['b']) });
    expect(state).toMatchObject({ read: 2, isDone: true, chunks: 0 });
    expect(requests).toEqual({
      0: { count: 1, seen: expect.any(String) },
      1: { count: 3, again: 1, seen: expect.any(String) },
    });
    expect(positionsIn(requests[1].seen)).toEqual([2, 9]);
  });

  test('counts files with no rows, and doubts, apart from the rows', async () => {
    const [{ requests }] = await look([{ traces: [Matches.ofRow([0])], doubts: [Matches.ofRow([SECOND_REQUEST])] }]);
    expect(requests).toMatchObject({ 0: { count: 0, traces: 1 }, 1: { count: 0, doubts: 1 } });
  });

  test('adds its failures to the earlier ones, with the first five folders', async () => {
    const failures = [{ reason: 'old' }, ...[...'bcdef'].map((folder) => ({ reason: 'new', folder }))];
    const [state] = await look([{ failures }], { part: { ...START, failures: { old: 2 }, folders: ['a'] } });
    expect([state.failures, state.folders, state.attributesSeen]).toEqual([{ old: 3, new: 5 }, [...'abcde'], []]);
  });

  test('hands out a state when a chunk is full, after five seconds, and at its end', async () => {
    const page = (cursor?: number, ...names: string[]) => ({ cursor, hits: names.map((at) => hit(at, 0)) });
    const pages = [page(1, 'a'), page(2, 'b'), 4_999, page(3, 'c'), 1, page(4), page(5), page(undefined, 'd', 'e')];
    const states = await look(pages, { journal: memoryJournal(2) });
    expect(states.map(({ cursor, chunks }) => [cursor, chunks])).toEqual([
      [2, 1],
      [4, 2],
      [undefined, 3],
    ]);
  });

  test('keeps the pages before a failed call, and has no state if there were none', async () => {
    expect(await look([{ cursor: 1 }, FAILURE])).toMatchObject([{ cursor: 1, isDone: false }, FAILURE]);
    expect(await look([FAILURE])).toEqual([FAILURE]);
  });

  test('that has to start again forgets all, and has that stored first', async () => {
    expect(await look([{ hits: [hit('a', 0)], cursor: 1 }, { cursor: null }])).toEqual([
      { ...START, savesFirst: true },
    ]);
  });

  test('has counted only the places in which it saw someone', async () => {
    const journal = memoryJournal(1);
    const states = await look([{ hits: [hit('a', 0), hit('unseen')], cursor: 1 }, { hits: [hit('b', 0)] }], {
      journal,
    });
    const progress: any = { phases: [{ name: 'find', parts: states.slice(-1) }] };
    expect([...(await countedPlaces(progress, journal))]).toEqual(['a', 'b']);
  });
});

describe('an erasure of hits', () => {
  /** The hits are named a, b, c and so on. The call for the one in `failsAt` fails. */
  async function erase(hits: object[], { part = {}, rate = 1_000, failsAt }: any = {}) {
    const journal = memoryJournal();
    const texts = hits.map((more, index) => JSON.stringify({ at: 'abcdef'[index], rows: { 0: 1 }, ...more }));
    await journal.append(
      0,
      texts.map((text) => [text, null]),
    );
    const batches: string[] = [];
    const eraser: any = {
      async erase(batch: any[], _: unknown, settle: any) {
        batches.push(batch.map(({ at }) => at).join(''));
        for (const hit of batch) await (hit.at === failsAt ? Promise.reject(FAILURE) : settle(hit, hit.failure));
      },
    };
    const pipeline = { waitForTurn: async () => true, stop: jest.fn() };
    const states = await statesOf(
      eraseStep(eraser, { part: { ...START, chunks: 1, ...part }, pipeline, rate } as any, journal),
    );
    return { batches, states, last: states.at(-1), stops: pipeline.stop.mock.calls.length };
  }

  test('takes them in batches of a weight of 100, and a heavier one alone', async () => {
    const { batches, last } = await erase([101, 60, 40, 1, 99, 1].map((weight) => ({ weight })));
    expect([batches, last]).toMatchObject([['a', 'bc', 'de', 'f'], { read: 6, isDone: true }]);
  });

  test('counts neither one that failed, nor one that only a second look can show to be gone', async () => {
    const { last } = await erase([{}, { isHidden: true }, { failure: { reason: 'locked' } }]);
    expect([last.requests, last.failures]).toEqual([{ 0: { count: 1 } }, { locked: 1 }]);
  });

  test('keeps the count of a batch that fails, and counts nothing twice, also at another rate', async () => {
    const hits = [{}, {}, {}, {}];
    const { states, stops } = await erase(hits, { failsAt: 'd' });
    expect([states, stops]).toMatchObject([
      [{ requests: { 0: { count: 3 } }, isUnsure: true, isDone: false }, FAILURE],
      1,
    ]);
    const next = await erase(hits, { part: states[0], rate: 2 });
    expect([next.batches, next.states[0].settled]).toEqual([['', 'd'], ['c']]);
    expect(next.last).toMatchObject({ requests: { 0: { count: 4 } }, isUnsure: undefined, settled: [] });
  });
});

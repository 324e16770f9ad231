import { Pipeline } from '../../lib/engine/pipeline';
import { listShare } from '../../lib/operations/erase/offline/list-share';
import { glueKey, glueScene, ROOT } from '../operations/offline-scene';

// How the parts share a group's folder, and where a listing goes on.

function sceneWith(keys: string[], format = 'Glue') {
  const { bucket, s3, clock } = glueScene();
  for (const key of keys) bucket.put(key, 'rows');
  const store: any = { format, location: { bucket: 'bucket', root: ROOT } };

  /** The keys that each step of ten seconds gives. */
  async function steps(index = 0, total = 1): Promise<string[][]> {
    const all: string[][] = [];
    for (let part: any = { index, total, freeAt: 0 }; !all.length || part.cursor;) {
      const context = { clock, deadline: clock.now() + 10_000 };
      const own: string[] = [];
      const pages = Pipeline.run(
        part,
        Infinity,
        context,
        (pipeline) => listShare(s3.client, store, part, pipeline) as any,
      );
      for await (const { objects, cursor } of pages) {
        own.push(...objects.map(([{ key }]: any) => key));
        part = { ...part, cursor };
      }
      expect(all.push(own)).toBeLessThan(20);
    }
    return all;
  }
  const shares = async (total: number) =>
    Promise.all(Array.from({ length: total }, async (_, index) => (await steps(index, total)).flat()));
  return { s3, clock, steps, shares, listed: () => s3.calls.map(({ input }) => input.Prefix.slice(ROOT.length)) };
}

test('the days go to the parts in turn, also across months, and each is listed whole by one part', async () => {
  const days = ['2027-01-30', '2027-01-31', '2027-02-01', '2027-02-02', '2027-02-03', '2027-02-04'];
  const keys = days.flatMap((day) => [glueKey(`${day}T00`), glueKey(`${day}T01`)]);
  const { shares, listed } = sceneWith(keys);
  const ofDays = (...indexes: number[]) => indexes.flatMap((index) => keys.slice(2 * index, 2 * index + 2));
  expect((await shares(3)).sort()).toEqual([ofDays(0, 3), ofDays(1, 4), ofDays(2, 5)]);
  expect(listed().filter((path) => path.includes('day='))).toHaveLength(6);
});

test('no two of eight days in a row go to the same of eight parts, also across a year', async () => {
  const days = Array.from({ length: 8 }, (_, index) => new Date(Date.UTC(2026, 11, 28 + index)));
  const { shares } = sceneWith(days.map((day) => glueKey(day.toISOString().slice(0, 13))));
  expect((await shares(8)).map(({ length }) => length)).toEqual(Array(8).fill(1));
});

test('any other folder is listed whole, by one part', async () => {
  const { shares, listed } = sceneWith(['copy/data/a', 'copy/data/b', 'data/year=new/a/b'].map((path) => ROOT + path));
  expect((await shares(2)).flat()).toHaveLength(3);
  expect(listed().sort()).toEqual(['', '', 'copy/', 'data/', 'data/', 'data/year=new/']);
});

test("an Iceberg table's files are shared one by one, from a single listing", async () => {
  const keys = Array.from({ length: 40 }, (_, index) => `${ROOT}data/${index}/a.parquet`);
  const { shares, listed } = sceneWith(keys, 'Iceberg');
  const all = await shares(2);
  expect([all.flat().sort(), all.every(({ length }) => length > 10), listed()]).toEqual([keys.sort(), true, ['', '']]);
});

test('if a listing takes a whole step, each step still gives the next object', async () => {
  const keys = ['a', 'b', 'c'].map((name) => `${ROOT}data/${name}`);
  const { steps, s3, clock } = sceneWith(keys, 'Iceberg');
  s3.beforeCall = () => clock.sleep(10_000);
  expect(await steps()).toEqual([...keys.map((key) => [key]), []]);
});

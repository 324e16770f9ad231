// p-map is an ES module, which CommonJS source can name only through `import()`.

/** How many control-plane calls run at once. AWS publishes no rate for them, and similar calls have low limits. */
export const CONTROL_PLANE_CONCURRENCY = 4;

/** Maps `items` in their order, with at most `concurrency` in progress. */
export async function mapConcurrently<Item, Result>(
  items: Iterable<Item> | AsyncIterable<Item>,
  concurrency: number,
  map: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const { default: pMap } = await import('p-map');
  return pMap(items, map, { concurrency });
}

/** Maps a stream in its order, and reads at most `readAhead` items beyond the last result that was taken. */
export async function* mapStream<Item, Result>(
  items: Iterable<Item> | AsyncIterable<Item>,
  concurrency: number,
  map: (item: Item) => Promise<Result>,
  readAhead = concurrency,
): AsyncGenerator<Result> {
  const { pMapIterable } = await import('p-map');
  yield* pMapIterable(items, map, { concurrency, backpressure: readAhead }) as AsyncIterable<Result>;
}

/** What `itemsOf` finds in all pages of one of the SDK's paginators. */
export async function listAll<Page, Item>(
  pages: AsyncIterable<Page>,
  itemsOf: (page: Page) => readonly Item[] | undefined,
): Promise<Item[]> {
  const all: Item[] = [];
  for await (const page of pages) all.push(...(itemsOf(page) ?? []));
  return all;
}

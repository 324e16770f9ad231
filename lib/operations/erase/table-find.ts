import { attributeOf, type Item } from '../../stores/table/item-attributes';
import type { StoredKey } from '../../stores/table/requests';
import { textOf, textsWithin, type ItemsPage, type Lookup, type SubjectItems } from '../../stores/table/subject-items';
import { CALLS_PER_SEGMENT } from '../retention/table/pages';
import { FIRST_PAGE_SIZE, fittingPageSize } from '../retention/table/phases';
import type { LookPage } from './job';
import { isPlainNumber, spelledOtherwise } from './numbers';
import { Matches, type People } from './people';
import type { TableStep } from './table';

/** DynamoDB refuses a Number with more digits. */
const MAX_DIGITS = 38;

interface ScanCursor {
  readonly after?: StoredKey;
  readonly size: number;
}

/** The position of an identifier in the part's share, and how far its items have been read. */
interface QueryCursor {
  readonly position: number;
  readonly after?: StoredKey;
}

export async function* scanPages(items: SubjectItems, step: TableStep): AsyncGenerator<LookPage> {
  const { part, people, pipeline, rate } = step;
  let cursor = (part.cursor as ScanCursor | undefined) ?? { size: FIRST_PAGE_SIZE };
  while (await pipeline.waitForTurn(0)) {
    const page = await items.scan(part.index, part.total, cursor.size, cursor.after);
    pipeline.limiter.charge(page.units);
    cursor = { after: page.after, size: page.items.length > 0 ? fittingPageSize(page, rate) : cursor.size };
    yield { ...lookAt(page.items, items, people), cursor: page.after && cursor };
    if (!page.after) return;
  }
}

/** One query for each identifier in this part's share. Several run at once, and further pages one after another. */
export async function* queryPages(items: SubjectItems, lookup: Lookup, step: TableStep): AsyncGenerator<LookPage> {
  const { part, people, pipeline, rate } = step;
  const own = people
    .identifiersIn(0)
    .filter((text, position) => position % part.total === part.index && canBeKey(text, lookup));
  const query = async (position: number, size: number, after?: StoredKey): Promise<ItemsPage & QueryCursor> => {
    const page = await items.query(String(people.attributes[0]), lookup, String(own[position]), size, after);
    pipeline.limiter.charge(Math.max(0, page.units - 1));
    return { ...page, position };
  };
  const start = (part.cursor as QueryCursor | undefined) ?? { position: 0 };
  if (own.length === 0) yield { read: 0, hits: [], cursor: undefined };

  async function* positions(): AsyncGenerator<number> {
    for (let next = start.position; next < own.length && (await pipeline.waitForTurn(1)); next++) yield next;
  }
  const firstPages = pipeline.map(positions(), CALLS_PER_SEGMENT, (position) =>
    query(position, FIRST_PAGE_SIZE, position === start.position ? start.after : undefined),
  );
  for await (let page of firstPages) {
    for (;;) {
      const { position, after } = page;
      const next = position + 1 < own.length ? { position: position + 1 } : undefined;
      // An index can still show an item that is gone, or that has become someone else's.
      const present = lookup.index === undefined ? page.items : await stillThere(page.items, items, step);
      yield { ...lookAt(present, items, people), cursor: after ? { position, after } : next };
      if (!after) break;
      if (!(await pipeline.waitForTurn(1))) return;
      page = await query(position, Math.max(fittingPageSize(page, rate), 1), after);
    }
  }
}

async function stillThere(found: readonly Item[], items: SubjectItems, { pipeline }: TableStep): Promise<Item[]> {
  const present: Item[] = [];
  await pipeline.forEach(found, CALLS_PER_SEGMENT, async (indexed) => {
    const { item, units } = await items.get(items.keyOf(indexed));
    await pipeline.limiter.take(units);
    if (item) present.push(item);
  });
  return present;
}

/** An item that has a person among others, in a set or a list, is not only theirs. So it is reported, and stays. */
function lookAt(found: readonly Item[], items: SubjectItems, people: People): Omit<LookPage, 'cursor'> {
  const judged = found.map((item) => {
    const values = people.attributes.map((name) => attributeOf(item, name));
    const matches = Matches.ofRow(people.inRow(values.map(textOf)));
    const possible = values.flatMap((value, column) => [
      ...textsWithin(value).flatMap((text) => people.withValue(column, text)),
      ...(value?.N === undefined ? [] : spelledOtherwise(people).withValue(column, String(Number(value.N)))),
    ]);
    return { item, matches, doubt: Matches.ofRow(possible) };
  });
  return {
    read: found.length,
    attributesSeen: people.attributes.filter((name) => found.some((item) => attributeOf(item, name))),
    hits: judged
      .filter(({ matches }) => !matches.isEmpty)
      .map(({ item, matches }) => ({ at: JSON.stringify(items.keyOf(item)), matches })),
    doubts: judged.filter(({ matches, doubt }) => matches.isEmpty && !doubt.isEmpty).map(({ doubt }) => doubt),
  };
}

/** DynamoDB would refuse any other text, or take it for another value. */
function canBeKey(text: string, { type }: Lookup): boolean {
  if (type === 'N') return isPlainNumber(text) && text.replace(/\D/g, '').length <= MAX_DIGITS;
  return type === 'S' || Buffer.from(text, 'base64').toString('base64') === text;
}

import { compareText } from './names';
import { show } from './problems';

/** Items whose top-level attribute has a value, or starts with a prefix. */
export type ItemMatch = { readonly attribute: string } & ({ readonly value: string } | { readonly prefix: string });

/** The items of a table that expire: all of them, or those with any of the matches. Equal selections are equal JSON. */
export type ItemSelection = 'all' | readonly ItemMatch[];

/** One selection for all of `parts`, with its matches sorted and without repeats. */
export function unionOf(parts: readonly ItemSelection[]): ItemSelection {
  if (parts.includes('all')) return 'all';
  const byText = new Map((parts.flat() as ItemMatch[]).map((match) => [JSON.stringify(match), match]));
  return [...byText].sort(([one], [other]) => compareText(one, other)).map(([, match]) => match);
}

/** For example: `"pk" starts with "SESSION#" or "type" is "token"`. */
export function describeSelection(selection: ItemSelection): string {
  if (selection === 'all') return 'all items';
  const describe = (match: ItemMatch): string =>
    `${show(match.attribute)} ${'value' in match ? `is ${show(match.value)}` : `starts with ${show(match.prefix)}`}`;
  return selection.map(describe).join(' or ');
}

/** The matches of a selection. One of all items, like none, has no matches. */
export function matchesOf(selection: ItemSelection | undefined): readonly ItemMatch[] {
  return selection === undefined || selection === 'all' ? [] : selection;
}

import { ttlOfSeconds } from './ttl';

export function formatNumber(value: number): string {
  return value.toLocaleString('en-US');
}

/** "1 record" or "1,200 records". */
export function count(amount: number, noun: string): string {
  return `${formatNumber(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

/** The first few of `items`, and how many more there are. */
export function listSome(items: readonly (string | undefined)[], shown = 8): string {
  return items.slice(0, shown).join(', ') + (items.length > shown ? ` and ${items.length - shown} more` : '');
}

/** Null is no TTL. */
export function duration(seconds: number | null): string {
  return seconds === null ? 'none' : ttlOfSeconds(seconds).toString();
}

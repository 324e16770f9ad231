import { at, compare } from '../../../core/compare';

/** One way in which a bucket's lifecycle rule deletes objects in a folder. */
export interface Expiry {
  readonly isCurrent: boolean;
  /** The folder, or the rule's prefix if that is inside the folder. */
  readonly prefix: string;
  /** The rule's other filters. Without any, it applies to every object with the prefix. */
  readonly filters: Readonly<Record<string, unknown>>;
  readonly days?: number;
  readonly date?: string;
}

const FILTERS = ['TagFilters', 'ObjectSizeGreaterThan', 'ObjectSizeLessThan'];

/** The expiries that reach `folder`. `configuration` is a `LifecycleConfiguration` with no unknown value. */
export function expiriesIn(configuration: unknown, folder: string): Expiry[] {
  return [at(configuration, 'Rules') ?? []].flat().flatMap((rule: unknown) => {
    const own = String((at(rule, 'Prefix') as string | undefined) ?? '');
    const prefix = own.length > folder.length ? own : folder;
    if (at(rule, 'Status') !== 'Enabled' || !prefix.startsWith(own) || !prefix.startsWith(folder)) return [];
    const filters = Object.fromEntries(FILTERS.map((name) => [name, at(rule, name)]));
    const [days, date] = [at(rule, 'ExpirationInDays'), at(rule, 'ExpirationDate') as string | undefined];
    const noncurrentDays =
      at(rule, 'NoncurrentVersionExpiration.NoncurrentDays') ?? at(rule, 'NoncurrentVersionExpirationInDays');
    const kept = at(rule, 'NoncurrentVersionExpiration.NewerNoncurrentVersions');
    return [
      ...(days === undefined ? [] : [{ isCurrent: true, prefix, filters, days: Number(days) }]),
      ...(date === undefined ? [] : [{ isCurrent: true, prefix, filters, date }]),
      ...(noncurrentDays === undefined
        ? []
        : [{ isCurrent: false, prefix, filters: { ...filters, kept }, days: Number(noncurrentDays) }]),
    ];
  });
}

/** Those of `expiries` that delete some object sooner than all of `others` do. */
export function soonerThan(expiries: readonly Expiry[], others: readonly Expiry[]): Expiry[] {
  return expiries.filter((expiry) => !others.some((other) => covers(other, expiry)));
}

function covers(wide: Expiry, narrow: Expiry): boolean {
  const hasNoOtherFilter = Object.entries(wide.filters).every(
    ([name, value]) => value === undefined || compare(value, narrow.filters[name]) === 'same',
  );
  // A number of days and a date can't be compared, and give NaN here.
  const isNoLater =
    Number(wide.days) <= Number(narrow.days) || Date.parse(wide.date ?? '') <= Date.parse(narrow.date ?? '');
  return wide.isCurrent === narrow.isCurrent && narrow.prefix.startsWith(wide.prefix) && hasNoOtherFilter && isNoLater;
}

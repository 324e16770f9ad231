import { show } from './problems';

/** Words that people add to a prop's name when they expect it to take a plain value, as in `ttlDays` or `roleArn`. */
const VALUE_SUFFIX = /^((in)?(ms|millis|seconds?|minutes?|hours?|days?|weeks?)|duration|config|mode|arn|id|name)$/;

/** Names of this length or more may have two typing errors. Shorter ones may have one. */
const LONG_NAME_LENGTH = 10;

/**
 * Refuses the names that look like a mistake for one in `known`, because the default would apply without notice.
 *
 * Other names are accepted: users extend a props interface with their own props, and pass the whole object on.
 */
export function misspeltPropProblems(prefix: string, props: object, known: readonly string[]): string[] {
  const values = props as Record<string, unknown>;
  return Object.keys(props)
    .filter((name) => !known.includes(name) && values[name] !== undefined)
    .flatMap((name) => {
      // `ttlDays` next to `ttl` is the user's own prop, from which they computed ours.
      const meant =
        known.find((prop) => isMisspelling(name, prop)) ??
        known.find((prop) => values[prop] === undefined && isOtherNameFor(name, prop));
      return meant ? `${prefix}${name} (${show(values[name])}) is not a prop. Did you mean ${prefix}${meant}?` : [];
    });
}

/** Whether `name` is `prop` with a unit or a similar word after it, or with `ttl` and `timeToLive` exchanged. */
export function isOtherNameFor(name: string, prop: string): boolean {
  const [given, expected] = [name, prop].map((text) => normalize(text).replace('timetolive', 'ttl')) as [
    string,
    string,
  ];
  return given === expected || (given.startsWith(expected) && VALUE_SUFFIX.test(given.slice(expected.length)));
}

/** Whether `name` is `prop` with other capitals or separators, or with a typing error. */
export function isMisspelling(name: string, prop: string): boolean {
  const [given, expected] = [normalize(name), normalize(prop)];
  if (expected.length >= LONG_NAME_LENGTH) return isWithinEdits(given, expected, 2);
  // A short word with another first letter is usually another word, such as `etl` and `ttl`.
  return given[0] === expected[0] && isWithinEdits(given, expected, 1);
}

function normalize(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, '');
}

/** One edit adds, removes or changes a letter, or swaps two letters that are next to each other. */
function isWithinEdits(a: string, b: string, edits: number): boolean {
  if (a === b) return true;
  if (edits === 0 || Math.abs(a.length - b.length) > edits) return false;
  if (a[0] === b[0]) return isWithinEdits(a.slice(1), b.slice(1), edits);
  const afterSkipping = (inA: number, inB: number): boolean => isWithinEdits(a.slice(inA), b.slice(inB), edits - 1);
  const isSwap = a[0] === b[1] && a[1] === b[0];
  return afterSkipping(1, 0) || afterSkipping(0, 1) || afterSkipping(1, 1) || (isSwap && afterSkipping(2, 2));
}

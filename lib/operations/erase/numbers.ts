import { rememberLast } from '../../core/remember-last';
import { isFractionalText } from '../../core/record-rules';
import type { RequestTally } from './job';
import { People } from './people';

/** As Parquet's readers and DynamoDB give a number. */
const PLAIN_NUMBER = /^(?!-0$)-?(0|[1-9]\d*)(\.\d*[1-9])?$/;

/** A store would take any other spelling, such as 007, for another person's number. */
export function isPlainNumber(text: string): boolean {
  return PLAIN_NUMBER.test(text);
}

function isOtherSpelling(text: string): boolean {
  return isFractionalText(text) && !isPlainNumber(text);
}

/** Those whose identifier is another spelling of a number, by `String()` of that number. */
export const spelledOtherwise = rememberLast(({ requests, attributes }: People) => {
  const numbersIn = (texts: readonly string[]): string[] => texts.filter(isOtherSpelling).map(Number).map(String);
  return new People(
    requests.map((one) => ({ ...one, identifiers: numbersIn(one.identifiers) })),
    attributes,
  );
});

/** For each request, how many identifiers a store that holds numbers can't tell from others. */
export function otherSpellings(people: People, isNumeric: (column: number) => boolean): Record<number, RequestTally> {
  const counts = people.requests.map(({ attributes, identifiers }) =>
    attributes.some((attribute) => isNumeric(people.attributes.indexOf(attribute)))
      ? identifiers.filter(isOtherSpelling).length
      : 0,
  );
  const tallies = counts.map((ambiguous, request) => [request, { count: 0, ambiguous }] as const);
  return Object.fromEntries(tallies.filter(([, { ambiguous }]) => ambiguous > 0));
}

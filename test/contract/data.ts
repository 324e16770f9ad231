import { awsError } from '../support/in-process';

export const MINUTE = 60_000;
export const DAY = 86_400_000;
export const LIMIT_DAYS = 90;

/** Every identifier starts with this. It has a character that URL encoding changes. */
const PREFIX = 'person@shop-';

/** One record, item, row or file. */
export interface Datum {
  readonly id: string;
  /** Epoch milliseconds. */
  readonly eventTime: number;
  readonly isOld: boolean;
}

/** Each is from another day. `first` is the number in the first identifier. */
export function oldData(now: number, count: number, first = 1_000): Datum[] {
  const datum = (index: number) => ({
    id: PREFIX + String(first + index).padStart(4, '0'),
    eventTime: now - (200 + index) * DAY,
  });
  return Array.from({ length: count }, (_, index) => ({ ...datum(index), isOld: true }));
}

/** They stay within the limit for longer than any test lasts. */
export function youngData(now: number, count: number): Datum[] {
  const datum = (index: number) => ({ id: PREFIX + (9_000 + index), eventTime: now - index * DAY });
  return Array.from({ length: count }, (_, index) => ({ ...datum(index), isOld: false }));
}

const base64 = (text: string) => Buffer.from(text).toString('base64');
const hex = (text: string) => Buffer.from(text).toString('hex');

/** In Base64, a text looks different at each of three offsets. */
const FORMS = [
  PREFIX,
  encodeURIComponent(PREFIX),
  hex(PREFIX),
  hex(PREFIX).toUpperCase(),
  ...['', 'x', 'xx'].map((start) => base64(start + PREFIX).slice(4, 16)),
];

/** The places at which `text` has an identifier, in plain, URL-encoded, hexadecimal or Base64 form. */
export function identifiersIn(text: string): string[] {
  return FORMS.map((form) => text.indexOf(form))
    .filter((at) => at >= 0)
    .map((at) => text.slice(Math.max(0, at - 80), at + 20));
}

/** A message of AWS that quotes the first identifier of the request, or else any, in all four forms. */
export function quotingMessage(input: object): string {
  const [id = `${PREFIX}1000`] = new RegExp(`${PREFIX}\\d+`).exec(JSON.stringify(input)) ?? [];
  return `The request for ${id} failed (/${encodeURIComponent(id)}, key ${base64(id)}, bytes ${hex(id)}).`;
}

export function quotingError(name: string, status: number, input: object): Error {
  return awsError(name, status, quotingMessage(input));
}

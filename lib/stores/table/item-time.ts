import type { AttributeValue } from '@aws-sdk/client-dynamodb';
import { readEventTime } from '../../core/event-time';
import { HOUR_MS } from '../../core/time';

/** The first and the last instant that a value could mean, in epoch milliseconds. */
export interface ItemTime {
  readonly earliestMs: number;
  readonly latestMs: number;
}

/** Anything earlier is more likely a duration, a flag, or a placeholder such as the start of 1970, 1980 or 2001. */
const EARLIEST_MS = Date.UTC(2002, 0);
/** In the year 2286. Up to here, no number can be read in two units. */
const END_MS = 1e13;

const DIGITS = /^\d+(\.\d+)?$/;
/** 2026122804 is an hour in 2026, and also a second in 2034. */
const DATE_AND_HOUR = /^20\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])/;
/** What follows it may be a zone or an hour. Either way, the time is on that day in some zone. */
const DATE_ALONE = /^(\d{4}-\d\d-\d\d) ?(Z|UTC|[+-]\d\d(:?\d\d)?)?$/i;
/** What follows the offset in Java's "+01:00[Europe/Paris]" and in Go's "+0100 CET m=+0.01". */
const ZONE_NAME = /(?<=Z|[+-]\d\d:?\d\d)(\[[^\]]+\]| [A-Z]{3,5}( m=\S+)?)$/;

/**
 * Reads epoch seconds, milliseconds, microseconds or nanoseconds, or ISO 8601.
 *
 * Undefined for anything doubtful, because a wrong guess would make an item expire early.
 */
export function readItemTime(value: AttributeValue | undefined): ItemTime | undefined {
  const text = (value?.N ?? value?.S)?.trim();
  if (text === undefined) return undefined;
  const readings = DIGITS.test(text) ? readDigits(text) : [readIso(text.replace(ZONE_NAME, ''))];
  return readings.find(({ earliestMs, latestMs }) => earliestMs >= EARLIEST_MS && latestMs < END_MS);
}

function readDigits(text: string): ItemTime[] {
  if (DATE_AND_HOUR.test(text)) return [];
  const number = Number(text);
  if (number >= END_MS / 1_000) return [0, -3, -6].map((power) => exactly(Number(`${text}e${power}`)));
  // Only seconds can give a time that is late enough. To multiply is faster, but would change a fraction.
  return [exactly(Number.isInteger(number) ? number * 1_000 : Number(`${text}e3`))];
}

function readIso(text: string): ItemTime {
  const date = DATE_ALONE.exec(text)?.[1];
  const exact = epochMsOf(date ?? text);
  if (!Number.isNaN(exact)) return exactly(exact);
  // Time zones run from 14 hours ahead of UTC to 12 hours behind it.
  const inUtc = epochMsOf(`${date ?? text}Z`);
  return { earliestMs: inUtc - 14 * HOUR_MS, latestMs: inUtc + (date ? 36 : 12) * HOUR_MS };
}

function epochMsOf(text: string): number {
  const time = readEventTime(text);
  return 'epochMs' in time ? time.epochMs : NaN;
}

export function exactly(epochMs: number): ItemTime {
  return { earliestMs: epochMs, latestMs: epochMs };
}

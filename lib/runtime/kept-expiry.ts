import { readEventTime } from '../core/event-time';
import { isObject, show } from '../core/problems';
import { DAY_SECONDS } from '../core/time';
import { Ttl } from '../core/ttl';
import { MAX_TTL_AMOUNT } from '../core/ttl-rules';

/** One input of a `putMany` with `keepExpiry`. */
export function readExpiring(input: unknown, problems: string[]): { values: object; expiresAt: unknown } | undefined {
  if (isObject(input) && isObject(input.values) && 'expiresAt' in input) {
    return { values: input.values, expiresAt: input.expiresAt };
  }
  problems.push(
    "keepExpiry needs { values, expiresAt }, as a read gives. For the group's default TTL, set expiresAt to null.",
  );
  return undefined;
}

/** The TTL that gives a record this expiry. It is rounded down, so that no copy lives longer than its original. */
export function ttlUntil(expiresAt: unknown, eventTimeMs: number, problems: string[]): Ttl | undefined {
  if (expiresAt == null || Number.isNaN(eventTimeMs)) return undefined;
  const expiry = readEventTime(expiresAt);
  if ('problem' in expiry) {
    problems.push(`expiresAt is ${show(expiresAt)}, ${expiry.problem}`);
    return undefined;
  }
  // An expiry that was read has whole milliseconds, though an event time may be finer.
  const seconds = Math.floor((expiry.epochMs - Math.floor(eventTimeMs)) / 1_000);
  if (seconds < 1) {
    problems.push(
      `expiresAt is ${show(expiresAt)}, but must be at least a second after the event time. Keep the event time.`,
    );
    return undefined;
  }
  return seconds > MAX_TTL_AMOUNT ? Ttl.days(Math.floor(seconds / DAY_SECONDS)) : Ttl.seconds(seconds);
}

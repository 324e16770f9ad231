import { types } from 'node:util';
import { isObject, show } from '../../core/problems';
import { rememberLast } from '../../core/remember-last';

/** Why DynamoDB will never delete an item. */
export type NeverExpiresReason = 'no-attribute' | 'string' | 'not-a-number' | 'milliseconds' | 'over-five-years-past';

/** What DynamoDB's TTL does with an item. An `expired` one is waiting to be deleted, and can be read and written until then. */
export type ItemStatus =
  | { readonly state: 'live' | 'expired'; readonly expiresAt: Date }
  | { readonly state: 'never-expires'; readonly reason: NeverExpiresReason };

/** The end of the year 9999. Read as milliseconds it is in 1978, so any recent time in milliseconds lies above it. */
export const LAST_EPOCH_SECOND = 253_402_300_799;

/** The values that DynamoDB deletes at this time, both ends included. Checks in code and in expressions share it. */
export const expiredRange = rememberLast((nowMs: number): { readonly oldest: number; readonly newest: number } => {
  const now = new Date(nowMs);
  return { oldest: now.setUTCFullYear(now.getUTCFullYear() - 5) / 1000, newest: nowMs / 1000 };
});

/** What DynamoDB does with this value of a TTL attribute. It takes the value as the DocumentClient gives it. */
export function statusOfValue(value: unknown, nowMs: number): ItemStatus {
  if (value === undefined) return never('no-attribute');
  if (typeof value === 'string') return never('string');
  const seconds = numberIn(value);
  if (Number.isNaN(seconds)) return never('not-a-number');
  if (seconds > LAST_EPOCH_SECOND) return never('milliseconds');
  const { oldest, newest } = expiredRange(nowMs);
  if (seconds < oldest) return never('over-five-years-past');
  return { state: seconds > newest ? 'live' : 'expired', expiresAt: new Date(Math.round(seconds * 1000)) };
}

/** Problems with an argument that takes a `Date`. A number is refused, because its unit is so often wrong. */
export function dateProblems(name: string, value: unknown): string[] {
  if (types.isDate(value) && !Number.isNaN(value.getTime())) return [];
  return [`${name} is ${show(value)}, but must be a valid Date. Pass new Date(milliseconds) or new Date(isoText).`];
}

/** Problems with an expiry, in epoch seconds, that DynamoDB would never act on. */
export function expiryProblems(seconds: number, now: Date): string[] {
  if (seconds > LAST_EPOCH_SECOND) {
    return ['the expiry is after the year 9999, so the item would never be deleted. Check the unit of the time.'];
  }
  if (seconds >= expiredRange(now.getTime()).oldest) return [];
  return [
    `the expiry ${new Date(seconds * 1000).toISOString()} is over five years past, and DynamoDB never deletes ` +
      "such an item. Don't write the item, or check the unit: new Date() takes milliseconds.",
  ];
}

function never(reason: NeverExpiresReason): ItemStatus {
  return { state: 'never-expires', reason };
}

/** A DynamoDB number arrives as a number, a bigint or, with `wrapNumbers`, a `NumberValue`. */
function numberIn(value: unknown): number {
  const isWrapped = isObject(value) && typeof value.toAttributeValue === 'function';
  return isWrapped || typeof value === 'number' || typeof value === 'bigint' ? Number(value) : NaN;
}

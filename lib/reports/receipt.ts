import * as v from 'valibot';
import { RECEIPTS_PREFIX, referenceInKey } from '../core/erasure';
import type { Finding } from '../core/finding';
import type { StoreKind } from '../core/report';
import { AMOUNT, FINDINGS, TIME } from './parse-report';

// Receipts stay readable, so a member is never removed or given another meaning, and new ones are optional.

/** What no erasure can reach or rule out, whatever the stores' settings are. */
export const OUT_OF_REACH = [
  'Groups and tables that are not listed here, and whatever writes to these.',
  'Backups, exports, query results, training data, models and logs.',
];

const REQUEST_STATUSES = ['complete', 'open', 'refused', 'withdrawn'] as const;
const STORE_STATUSES = ['erased', 'watched', 'present', 'held', 'not-checked'] as const;

/** What an erasure has done in one store. It counts records, rows or items. */
export interface StoreReceipt {
  readonly store: StoreKind;
  readonly name: string;
  /**
   * - `erased`: the last look found nothing, and came after late data had had its time.
   * - `watched`: the last look left nothing, and late data can still arrive.
   */
  readonly status: (typeof STORE_STATUSES)[number];
  readonly found: number;
  readonly erased: number;
  /** Set if a run ended before it could count all that it had erased. */
  readonly mayBeMore?: true;
  /** At the end of the last look. */
  readonly left: number;
  /** How many looks found the people again, after a look had left nothing. */
  readonly returns: number;
  /** The start of the last look that reached the end of the data. */
  readonly lookedAt?: string;
  readonly findings: readonly Finding[];
  readonly outOfReach: readonly string[];
}

/** The state of one request in one enforcer. It holds no identifier. Times are ISO 8601 text in UTC. */
export interface Receipt {
  readonly formatVersion: 1;
  /** Tells two requests with one reference apart. */
  readonly id: string;
  readonly reference: string;
  readonly subject?: string;
  readonly enforcer: string;
  readonly account: string;
  readonly region: string;
  readonly status: (typeof REQUEST_STATUSES)[number];
  readonly receivedAt: string;
  readonly dueAt: string;
  readonly updatedAt: string;
  /** While it is open: the time by which it should be complete, if nothing stands in its way from now on. */
  readonly expectedAt?: string;
  readonly closedAt?: string;
  readonly identifiers: number;
  /** Absent until every store has been read. */
  readonly foundNowhere?: number;
  readonly stores: readonly StoreReceipt[];
  /** Those that are not about one store. */
  readonly findings: readonly Finding[];
  readonly outOfReach: readonly string[];
}

/** The end of an enforcer's last run, for all of its requests together. */
export interface ErasureOverview {
  readonly formatVersion: 1;
  readonly updatedAt: string;
  readonly open: number;
  readonly findings: readonly Finding[];
}

const text = v.string();

export const RECEIPT = v.object({
  formatVersion: v.literal(1),
  ...{ id: text, reference: text, subject: v.optional(text), enforcer: text, account: text, region: text },
  status: v.picklist(REQUEST_STATUSES),
  ...{ receivedAt: TIME, dueAt: TIME, updatedAt: TIME, expectedAt: v.optional(TIME), closedAt: v.optional(TIME) },
  identifiers: AMOUNT,
  foundNowhere: v.optional(AMOUNT),
  stores: v.array(
    v.object({
      store: v.picklist(['online', 'offline', 'table']),
      name: text,
      status: v.picklist(STORE_STATUSES),
      ...{ found: AMOUNT, erased: AMOUNT, left: AMOUNT, returns: AMOUNT, lookedAt: v.optional(TIME) },
      findings: FINDINGS,
      outOfReach: v.array(text),
    }),
  ),
  findings: FINDINGS,
  outOfReach: v.array(text),
});

export const OVERVIEW = v.object({ formatVersion: v.literal(1), updatedAt: TIME, open: AMOUNT, findings: FINDINGS });

/** Below this, each receipt is at `ID.json`. */
export function receiptFolder(enforcer: string, reference: string): string {
  return `${RECEIPTS_PREFIX}${enforcer}/${referenceInKey(reference)}/`;
}

export function overviewKey(enforcer: string): string {
  return `${RECEIPTS_PREFIX}${enforcer}.json`;
}

import type { Finding } from '../../../core/finding';
import type { ScopeFinding } from '../../../core/report';
import { count, formatNumber } from '../../../core/words';
import { UNITS } from '../../../operations/erase/summary';
import type { ErasureStatus } from '../../../reports/read-receipts';
import type { Receipt, StoreReceipt } from '../../../reports/receipt';
import { placeOf, timeText } from '../../../reports/wording';

/** The output of `report --erasure`. */
export interface ErasureReport extends Omit<ErasureStatus, 'findings'> {
  readonly reference: string;
  readonly result: 'complete' | 'not-complete' | 'not-checked';
  readonly checkedAt: string;
  readonly caller: string;
  readonly findings: readonly ScopeFinding[];
}

const STORE_STATUSES: Readonly<Record<StoreReceipt['status'], string>> = {
  erased: 'erased',
  watched: 'gone, still watched',
  present: 'still there',
  held: 'legal hold',
  'not-checked': 'not checked',
};

export const STORE_COLUMNS = ['Status', 'Name', 'Store', 'Found', 'Erased', 'Left', 'Last look'];

export function headlineOf({ reference, result, receipts, unread }: ErasureReport): string {
  if (result === 'not-checked') return `${reference}: not all could be read, so it is not known to be complete.`;
  if (result === 'complete') {
    const earlier = receipts.some(({ status }) => status === 'withdrawn')
      ? " That doesn't cover an earlier request with this reference, which was withdrawn."
      : '';
    return `${reference} is complete. The people were absent from every store at its last look.${earlier}`;
  }
  const states = new Set([...receipts.map(({ status }) => status), ...unread.map(() => 'waiting for its first run')]);
  states.delete('complete');
  return `${reference} is not complete. It is ${[...states].join(', and in part ')}.`;
}

export function unreadLines({ unread }: ErasureReport): string[] {
  return unread.map(
    ({ enforcer, receivedAt }) =>
      `${enforcer} received it at ${timeText(receivedAt)}, and no run has finished with it yet.`,
  );
}

export function receiptFacts(receipt: Receipt): [label: string, value: string][] {
  const { enforcer, account, region, identifiers, foundNowhere, closedAt, dueAt, expectedAt } = receipt;
  const nowhere = foundNowhere === undefined ? '' : `, of which ${formatNumber(foundNowhere)} found nowhere`;
  const isHeld = receipt.stores.some(({ status }) => status === 'held');
  const facts: [string, string | undefined][] = [
    ['Status', receipt.status + (closedAt && closedAt > dueAt ? ', after it was due' : '')],
    ['Enforcer', `${enforcer} (${account} ${region})`],
    ['Subject', receipt.subject],
    [
      'Identifiers',
      formatNumber(identifiers) +
        nowhere +
        (foundNowhere ? '. An identifier with a typing error is also found nowhere.' : ''),
    ],
    ['Received', timeText(receipt.receivedAt)],
    ['Due', timeText(dueAt)],
    ['Expected', expectedAt && (isHeld ? 'after the legal hold has ended' : timeText(expectedAt))],
    [closedAt ? 'Closed' : 'Changed', timeText(closedAt ?? receipt.updatedAt)],
  ];
  return facts.filter((fact): fact is [string, string] => fact[1] !== undefined);
}

export function storeCells({ status, name, store, found, erased, mayBeMore, left, lookedAt }: StoreReceipt): string[] {
  const known = (text: string): string => (lookedAt === undefined ? '-' : text);
  return [
    ...[STORE_STATUSES[status], name, store, known(count(found, UNITS[store]))],
    `${mayBeMore ? 'at least ' : ''}${formatNumber(erased)}`,
    ...[known(formatNumber(left)), known(timeText(lookedAt ?? ''))],
  ];
}

/** With the store that each is about in its text. */
export function receiptFindings({ findings, stores }: Receipt): Finding[] {
  const about = (store: StoreReceipt): Finding[] =>
    store.findings.map((one) => ({ ...one, text: `${placeOf(store)}: ${one.text}` }));
  return [...findings, ...stores.flatMap(about)];
}

export function returnLines({ stores }: Receipt): string[] {
  return stores
    .filter(({ returns }) => returns > 0)
    .map((store) => `${placeOf(store)}: the people were found again in ${count(store.returns, 'later look')}.`);
}

export function outOfReach(receipt: Receipt): string[] {
  const ofStores = receipt.stores.flatMap((store) => store.outOfReach.map((text) => `${placeOf(store)}: ${text}`));
  return [...ofStores, ...receipt.outOfReach];
}

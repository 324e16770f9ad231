import { createHash } from 'node:crypto';
import type { ErasureTarget } from '../../../core/enforcer-config';
import type { Run } from '../../../core/enforcer-protocol';
import type { Finding } from '../../../core/finding';
import { sum } from '../../../core/lists';
import { reportTime } from '../../../core/report';
import { AWS_LAG_SECONDS } from '../../../core/worst-case';
import { positionsIn, unionOfSets } from '../../../operations/erase/position-set';
import { OUT_OF_REACH, receiptFolder, type Receipt, type StoreReceipt } from '../../../reports/receipt';
import { JsonBucket } from '../json-bucket';
import { enforcerOf, runId, type Invocation } from '../run';
import { RequestFiles, type Entry } from './request-files';
import { requestFinding } from './rules';
import { historyOf, type RequestHistory, type StoreHistory } from './store-history';

/** A store that is a target now, or that has a history. */
export interface KnownStore extends Pick<ErasureTarget, 'store' | 'name' | 'subjects'> {
  readonly key: string;
  readonly history: StoreHistory;
}

interface Row {
  readonly receipt: StoreReceipt;
  readonly request: RequestHistory;
  /** Whether it doesn't keep the request open. */
  readonly isSettled: boolean;
  readonly expectedAt: number;
}

/** What the stores' histories say about a request, at the end of `run`. Undefined if it has no reference. */
export function receiptOf(
  invocation: Invocation,
  run: Run,
  entry: Entry,
  stores: readonly KnownStore[],
): Receipt | undefined {
  const { id, reference, subject, identifiers, receivedAt, problem } = entry;
  if (reference === undefined) return undefined;
  const now = invocation.clock.now();
  const rows = stores.flatMap((store) => rowOf(invocation, run, entry, store) ?? []);
  const isComplete = rows.some(({ receipt }) => receipt.status === 'erased') && rows.every((row) => row.isSettled);
  const status = isComplete ? 'complete' : entry.isWithdrawn ? 'withdrawn' : problem === undefined ? 'open' : 'refused';

  const dueMs = receivedAt + Number(invocation.config.erasure?.deadlineSeconds) * 1_000;
  const expectedMs = status === 'open' && rows.length > 0 ? Math.max(...rows.map((row) => row.expectedAt)) : undefined;
  const [dueAt, expectedAt] = [reportTime(dueMs), expectedMs === undefined ? undefined : reportTime(expectedMs)];
  const isRead = rows.length > 0 && rows.every(({ request }) => request.lookedAt !== undefined && !request.wasLost);
  const { name: enforcer, account, region } = enforcerOf(run);
  return {
    ...{ formatVersion: 1, id, reference, subject, enforcer, account, region, status },
    ...{ receivedAt: reportTime(receivedAt), dueAt, updatedAt: reportTime(now), expectedAt },
    closedAt: status === 'complete' || status === 'withdrawn' ? reportTime(now) : undefined,
    identifiers,
    foundNowhere: isRead
      ? identifiers - positionsIn(unionOfSets(rows.map((row) => row.request.seen))).length
      : undefined,
    stores: rows.map(({ receipt }) => receipt),
    findings: [
      ...(status === 'refused' ? [refusalOf(invocation, entry)] : []),
      ...(expectedAt && Number(expectedMs) > dueMs ? [requestFinding('erasure-late', { dueAt, expectedAt })] : []),
    ],
    outOfReach: OUT_OF_REACH,
  };
}

export function refusalOf(invocation: Invocation, { receivedAt, problem = '' }: Entry): Receipt['findings'][number] {
  const { uri } = new RequestFiles(invocation);
  return requestFinding('erasure-request-refused', { receivedAt: reportTime(receivedAt), uri, problem });
}

/** The same for two receipts that differ only in when a run looked, or in the hour at which the end is expected. */
export function digestOf(receipt: Receipt | undefined): string {
  const stores = receipt?.stores.map((store) => ({ ...store, lookedAt: store.lookedAt !== undefined }));
  const news = { ...receipt, stores, updatedAt: undefined, expectedAt: receipt?.expectedAt?.slice(0, 10) };
  return createHash('sha256').update(JSON.stringify(news)).digest('base64url').slice(0, 22);
}

export async function writeReceipt({ s3, config }: Invocation, receipt: Receipt | undefined): Promise<void> {
  if (!receipt) return;
  const key = `${receiptFolder(receipt.enforcer, receipt.reference)}${receipt.id}.json`;
  await new JsonBucket(s3, config.reportBucket).write(key, receipt);
}

function rowOf(invocation: Invocation, run: Run, entry: Entry, known: KnownStore): Row | undefined {
  const { key, store, name, subjects, history } = known;
  const { subject = '' } = entry;
  const own = history.requests?.[entry.id];
  const isTarget = Object.hasOwn(subjects, subject) && entry.problem === undefined;
  if (!own && (history.isAbsent || !(isTarget || entry.targets?.includes(key)))) return undefined;

  const request = historyOf(own, entry.histories?.[key]);
  const { found, erased, returns, lookedAt } = request;
  const ofLastBasis = isTarget ? standingInTarget(run, history, request) : standingAfterRemoval(request, subject);
  const unfinished = Object.values(own?.unfinished ?? {});
  const { isSettled, isClean, findings } = unfinished.length > 0 ? withUnfinished(ofLastBasis) : ofLastBasis;
  const left = request.left + sum(unfinished, Number);
  const isHeld = isTarget && history.isHeld && findings.every(({ level }) => level !== 'not-checked');
  const ofLook = isSettled ? 'erased' : isClean ? 'watched' : left > 0 || request.vacuumAt ? 'present' : 'not-checked';
  const receipt: StoreReceipt = {
    ...{ store, name, status: isHeld ? 'held' : ofLook },
    ...{ found, erased, mayBeMore: request.mayBeMore || undefined, left, returns },
    lookedAt: lookedAt === undefined ? undefined : reportTime(lookedAt),
    // Nothing more is erased for a withdrawn request.
    findings: findings.filter(({ rule }) => !entry.isWithdrawn || rule !== 'erasure-resumes'),
    outOfReach: [
      ...(history.copies ?? []),
      ...(isTarget ? [] : ['It stopped being a target while the request was open.']),
    ],
  };
  return { receipt, request, isSettled, expectedAt: expectedEnd(invocation, history, request, findings) };
}

/** What the looks at a store have shown that still holds. */
interface Standing {
  readonly isSettled: boolean;
  readonly isClean: boolean;
  readonly findings: Finding[];
}

function standingInTarget(run: Run, history: StoreHistory, request: RequestHistory): Standing {
  return {
    // Another store's late rows may have arrived since an earlier run's look.
    isSettled: request.isSettled === true && history.runId === runId(run),
    isClean: request.isClean === true,
    findings: [...(history.findings ?? []), ...request.findings],
  };
}

function standingAfterRemoval({ isSettled = false }: RequestHistory, subject: string): Standing {
  return {
    isSettled,
    isClean: false,
    findings: isSettled ? [] : [requestFinding('erasure-target-removed', { subject })],
  };
}

function withUnfinished({ findings }: Standing): Standing {
  return { isSettled: false, isClean: false, findings: [...findings, requestFinding('erasure-target-changed', {})] };
}

/** While something is in the way, the time for late data would begin with the next run at the earliest. */
function expectedEnd(
  { config, clock }: Invocation,
  history: StoreHistory,
  request: RequestHistory,
  findings: readonly Finding[],
): number {
  const intervalMs = config.intervalSeconds * 1_000;
  const lagMs = (history.lagSeconds ?? AWS_LAG_SECONDS) * 1_000;
  const isOnItsWay = config.mode === 'ENFORCE' && !history.isHeld && findings.every(({ level }) => level === 'note');
  const quietSince = (isOnItsWay ? request.quietSince : undefined) ?? clock.now() + intervalMs;
  const lastLookAt = Math.max(quietSince + lagMs, (request.vacuumAt ?? 0) + intervalMs, clock.now());
  return lastLookAt + intervalMs;
}

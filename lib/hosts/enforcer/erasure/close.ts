import { ERASE_PREFIX, erasureKey } from '../../../core/enforcer-config';
import { STATE_PREFIX, type Run } from '../../../core/enforcer-protocol';
import type { Finding } from '../../../core/finding';
import { reportTime, type StoreKind } from '../../../core/report';
import { mapConcurrently } from '../../../engine/concurrency';
import { overviewKey, type ErasureOverview } from '../../../reports/receipt';
import { JsonBucket } from '../json-bucket';
import { releaseIfEnded } from '../lock';
import { enforcerOf, runId, type Invocation } from '../run';
import { TargetFiles } from '../target-files';
import { holdNotes, requestFindings, storeFindings } from './news';
import { writeOutcome } from './outcome';
import { digestOf, receiptOf, writeReceipt, type KnownStore } from './receipts';
import { nameOf, RequestFiles, type Entry } from './request-files';
import { requestFinding } from './rules';
import { openBases } from './store-history';

const CONCURRENT_CALLS = 8;
/** Keeps the overview and a message small when one fault is true of every request. */
const MAX_FINDINGS = 200;

/**
 * Ends a run's work on requests: the receipts, the findings, the ledger, and then the files of the closed requests.
 *
 * In this order, no identifier goes before its last receipt is written, and a crash at any point can be repeated.
 * With no ledger it writes nothing, so the run's message says that the requests were not worked on.
 */
export async function closeRequests(invocation: Invocation, run: Run): Promise<void> {
  const { s3, config, clock } = invocation;
  const files = new RequestFiles(invocation);
  await files.claimReceipts(run);
  const first = await files.readLedger();
  const stores = await knownStores(invocation, run, first.value?.requests ?? []);
  const ofStores = new Set(stores.flatMap(({ history }) => history.findings ?? []));
  for (let ledger = first; ledger.value; ledger = await files.readLedger()) {
    const { requests, waiting } = ledger.value;
    const open = requests
      .filter(({ isClosed }) => !isClosed)
      .map((entry) => ({ entry, receipt: receiptOf(invocation, run, entry, stores) }));
    const digests = new Map(open.map(({ entry, receipt }) => [entry, digestOf(receipt)]));
    // Writes are most of what a request costs. After a conflict, the ledger may not say which run wrote last.
    const changed = open.filter(({ entry }) => ledger !== first || digests.get(entry) !== entry.receipt);
    await mapConcurrently(changed, CONCURRENT_CALLS, ({ receipt }) => writeReceipt(invocation, receipt));

    const isClosing = ({ entry, receipt }: (typeof open)[number]): boolean =>
      entry.isWithdrawn === true || receipt?.status === 'complete';
    const staying = open.filter((one) => !isClosing(one));
    const findings = [
      ...(waiting > 0 ? [{ ...requestFinding('erasure-requests-waiting', { count: waiting }), about: '' }] : []),
      ...stores.flatMap((store) => storeFindings(store)),
      ...staying.flatMap(({ entry, receipt }) => requestFindings(invocation, entry, receipt, ofStores)),
    ].filter(({ level }) => level !== 'note');
    const shown = [...findings, ...stores.flatMap((store) => holdNotes(store, config))].slice(0, MAX_FINDINGS);
    const completed = open.flatMap(({ receipt }) => (receipt?.status === 'complete' ? [receipt] : []));

    const { name: Enforcer } = enforcerOf(run);
    const overview: ErasureOverview = {
      formatVersion: 1,
      updatedAt: reportTime(clock.now()),
      open: staying.length + waiting,
      findings: shown.map(({ rule, level, details, text, fix }) => ({ rule, level, details, text, fix })),
    };
    await new JsonBucket(s3, config.reportBucket).write(overviewKey(Enforcer), overview);
    await writeOutcome(invocation, runId(run), shown, completed);
    invocation.publish({ Enforcer }, { Findings: findings.length });

    const closing = new Set(open.filter(isClosing).map(({ entry }) => entry));
    const after = requests.map((entry) => ({
      ...entry,
      receipt: digests.get(entry) ?? entry.receipt,
      histories: { ...entry.histories, ...openBasesOf(entry, stores) },
      isClosed: entry.isClosed || closing.has(entry),
    }));
    if (open.length === 0 || (await files.replaceLedger(ledger, { requests: after, waiting }))) break;
  }
  await files.removeBatches(run);
  await removeClosed(files);
}

function openBasesOf({ id }: Entry, stores: readonly KnownStore[]): Entry['histories'] {
  return Object.fromEntries(
    stores.flatMap(({ key, history: { requests = {} } }) => (requests[id] ? [[key, openBases(requests[id])]] : [])),
  );
}

/** An entry has its file's key, so it goes too. A file with the same key and contents may be a new request. */
async function removeClosed(files: RequestFiles): Promise<void> {
  const ledger = await files.readLedger();
  const { requests = [], waiting = 0 } = { ...ledger.value };
  const closed = requests.filter(({ isClosed }) => isClosed);
  if (closed.length === 0) return;
  const names = new Set(closed.map(nameOf));
  const present = (await files.list()).filter((file) => names.has(nameOf(file)));
  await mapConcurrently(present, CONCURRENT_CALLS, (file) => files.remove(file));
  // If another run has written it meanwhile, that run does this.
  await files.replaceLedger(ledger, { requests: requests.filter(({ isClosed }) => !isClosed), waiting });
}

async function knownStores(invocation: Invocation, run: Run, entries: readonly Entry[]): Promise<KnownStore[]> {
  const { s3, config } = invocation;
  const targets = new Map(config.erasure?.targets.map((target) => [erasureKey(target), target]));
  const keys = new Set([...targets.keys(), ...entries.flatMap((entry) => entry.targets ?? [])]);
  for await (const page of new JsonBucket(s3, config.workBucket).list(STATE_PREFIX + ERASE_PREFIX)) {
    for (const key of page) if (key.endsWith('.json')) keys.add(key.slice(STATE_PREFIX.length, -'.json'.length));
  }
  return mapConcurrently(keys, CONCURRENT_CALLS, async (key) => {
    const files = new TargetFiles(invocation, key, run);
    const found = await files.readState();
    // No run begins on a target that was removed, so none would put a stopped run's counts on record.
    const holder = targets.has(key) ? undefined : found.value?.holder;
    const { value } =
      holder && (await releaseIfEnded(invocation, key, holder, found)) ? await files.readState() : found;
    const [, store, name = ''] = key.split('/');
    const history = value?.erasures ?? {};
    const isMissed = targets.has(key) && history.runId !== runId(run) && !value?.holder;
    const findings = isMissed || value?.holder ? [missedFinding(value?.holder, run)] : history.findings;
    return {
      key,
      store: store as StoreKind,
      name,
      subjects: targets.get(key)?.subjects ?? {},
      history: { ...history, findings },
    };
  });
}

/** An earlier run that is still at work is no fault. It writes the receipts when it ends. */
function missedFinding(holder: Run | undefined, run: Run): Finding {
  const isBusy = holder !== undefined && runId(holder) !== runId(run);
  return requestFinding('erasure-not-run', {}, isBusy ? 'note' : undefined);
}

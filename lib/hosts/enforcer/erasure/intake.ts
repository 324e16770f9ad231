import { randomUUID } from 'node:crypto';
import { erasureKey } from '../../../core/enforcer-config';
import type { Run } from '../../../core/enforcer-protocol';
import { formatNumber } from '../../../core/words';
import { mapStream } from '../../../engine/concurrency';
import { isTemporary, type SafeError } from '../../../engine/errors';
import type { Invocation } from '../run';
import { parseRequest, type ParsedRequest } from './parse-request';
import { receiptOf, writeReceipt } from './receipts';
import { nameOf, RequestFiles, type Batch, type Entry, type RequestFile } from './request-files';

/** Of all the requests of one run together, which each worker holds in memory. */
const MAX_MEGABYTES = 100;
const MAX_BYTES = MAX_MEGABYTES * 1e6;
const CONCURRENT_CALLS = 8;

/** Reads the requests at the start of a run, and puts their identifiers where its workers find them. */
export async function readRequests(invocation: Invocation, run: Run): Promise<void> {
  const files = new RequestFiles(invocation);
  for (;;) {
    // The ledger comes first, so that each file that it names is listed, unless it has gone.
    const before = await files.readLedger();
    const known = new Map(before.value?.requests.map((entry) => [nameOf(entry), entry]));
    const listed = await files.list();
    const open = listed.filter((file) => !known.get(nameOf(file))?.isClosed);

    const entries = new Map<string, Entry>();
    const batch: Batch = [];
    let bytes = 0;
    for await (const [file, parsed] of mapStream(open, CONCURRENT_CALLS, (one) => read(invocation, files, one))) {
      if (!parsed) continue;
      const { identifiers, subject, problem } = parsed;
      if (problem === undefined && (bytes += file.size) > MAX_BYTES) break;
      const earlier: Partial<Entry> = known.get(nameOf(file)) ?? {};
      const { id = randomUUID(), receipt, histories } = earlier;
      const count = identifiers.length || (earlier.identifiers ?? 0);
      const targets = [...new Set([...(earlier.targets ?? []), ...targetsFor(invocation, parsed)])];
      const entry = { ...file, ...parsed, id, subject: subject ?? earlier.subject, identifiers: count };
      entries.set(nameOf(file), { ...entry, receipt, targets, histories });
      if (subject !== undefined && problem === undefined) batch.push({ id, subject, identifiers: [...identifiers] });
    }

    const isListed = new Set(listed.map(nameOf));
    const kept = [...known]
      .filter(([name, { isClosed }]) => !entries.has(name) && (isListed.has(name) || !isClosed))
      .map(([name, entry]) => ({ ...entry, isWithdrawn: !isListed.has(name) }));
    const waiting = open.filter((file) => !entries.has(nameOf(file))).length;
    if (!(await files.replaceLedger(before, { requests: [...entries.values(), ...kept], waiting }))) continue;

    // Nobody is erased whose receipt can't be written. One shows that, and the end of the run writes them all.
    const added = [...entries.values()].find(({ receipt, reference }) => !receipt && reference !== undefined);
    await writeReceipt(invocation, added && receiptOf(invocation, run, added, []));
    return files.writeBatch(run, batch);
  }
}

function targetsFor({ config }: Invocation, { subject = '', problem }: ParsedRequest): string[] {
  const targets = problem === undefined ? (config.erasure?.targets ?? []) : [];
  return targets.filter(({ subjects }) => Object.hasOwn(subjects, subject)).map(erasureKey);
}

async function read(
  { config }: Invocation,
  files: RequestFiles,
  file: RequestFile,
): Promise<[RequestFile, ParsedRequest | undefined]> {
  const refused = (problem: string): [RequestFile, ParsedRequest] => [file, { identifiers: [], problem }];
  if (file.size > MAX_BYTES) return refused(`It is over ${formatNumber(MAX_MEGABYTES)} MB. Split it.`);
  const subjects = new Set(config.erasure?.targets.flatMap((target) => Object.keys(target.subjects)));
  try {
    const bytes = await files.read(file);
    return [file, bytes && parseRequest(bytes, [...subjects])];
  } catch (error) {
    if (isTemporary(error)) throw error;
    // Its writer may have chosen a key or a storage class that the enforcer can't read.
    return refused(`It could not be read (${(error as SafeError).name}).`);
  }
}

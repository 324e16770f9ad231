import * as v from 'valibot';
import { erasureKey } from '../../../core/enforcer-config';
import { STATE_PREFIX } from '../../../core/enforcer-protocol';
import type { Finding } from '../../../core/finding';
import { holdOfFinding } from '../../../core/legal-hold';
import { endedBy } from '../../../engine/rules';
import { JsonBucket } from '../json-bucket';
import type { Operation } from '../operation';
import { runId, type Invocation } from '../run';
import { hasUnsavedChanges, progressOf, type StoredWork, type TargetFiles } from '../target-files';
import { beginErasure, erasureOf, type ErasureRecord } from './begin';
import { heldSince } from './hold-wait';
import { RequestFiles } from './request-files';
import { requestFinding } from './rules';
import { afterLook, NO_LOOK, STORE_HISTORY, type StoreHistory } from './store-history';

/** A store's history as it would be if the run ended now, and whether a worker may have gone on since. */
const PROGRESS = v.object({ erasures: STORE_HISTORY, hasEnded: v.boolean() });

/** Erasing people from a store. What it finds goes into the store's history, from which the receipts are made. */
export const ERASURE: Operation<ErasureRecord> = {
  targetIn: (config, key) => config.erasure?.targets.find((target) => erasureKey(target) === key),
  begin: beginErasure,
  workOf: erasureOf,

  async findEdit(invocation, _files, target, record) {
    if (JSON.stringify(target.subjects) !== JSON.stringify(record.target.subjects)) return 'subjects-changed';
    return (await new RequestFiles(invocation).areAllPresent(record.requests)) ? undefined : 'request-withdrawn';
  },

  // The receipts say so.
  reportBusy: () => Promise.resolve(),

  reportProgress(invocation, files, work, stop) {
    const hasEnded = work.parts.every(({ value }) => value.state.isDone || value.stop);
    const erasures = historyAfter(invocation, files, work, stop, true);
    return bucketOf(invocation).write(progressKey(files), { erasures, hasEnded });
  },

  async reportEnd(invocation, files, work, stop, state) {
    if (work.value) return { erasures: historyAfter(invocation, files, work, stop) };
    const id = runId(files.run);
    const { value: saved } = await bucketOf(invocation).read(progressKey(files), PROGRESS);
    const isOwn = saved?.erasures.runId === id;
    const { requests = {}, ...store } = { ...(isOwn ? saved.erasures : state?.erasures) };
    const unsettled = Object.entries(requests).map(([request, history]) => {
      const mayBeMore = history.mayBeMore || (isOwn && !saved.hasEnded && history.left > 0) || undefined;
      return [request, { ...history, mayBeMore, isSettled: false }] as const;
    });
    const findings = [work.unusable ? endedBy(work.unusable) : (stop ?? requestFinding('erasure-not-run', {}))];
    return { erasures: { ...store, runId: id, findings, requests: Object.fromEntries(unsettled) } };
  },
};

function historyAfter(
  invocation: Invocation,
  files: TargetFiles,
  work: StoredWork<ErasureRecord>,
  stop: Finding | undefined,
  hasWorkers = false,
): StoreHistory {
  const { target, erasures: before, requests: ids, inWorkFiles, findings: atStart } = work.value as ErasureRecord;
  const holdStop = work.parts.map(({ value }) => value.stop).find(holdOfFinding);
  const findings = [...new Set([...atStart, stop, holdStop])].filter((finding) => finding !== undefined);
  const unsettled = Object.entries(before.requests ?? {}).map(
    ([id, one]) => [id, { ...one, isSettled: false }] as const,
  );
  const requests = Object.fromEntries(unsettled) as NonNullable<StoreHistory['requests']>;
  const history = {
    ...before,
    runId: runId(files.run),
    ...(holdStop && heldSince(invocation.clock.now())),
    findings,
    requests,
  };
  const progress = progressOf(work);
  if (!progress) return history;

  const summary = erasureOf(invocation, files, target).summarize(progress);
  const look = {
    ...{ store: target.store, progress, summary, now: invocation.clock.now() },
    isStopped: stop !== undefined,
    isCountLost: hasUnsavedChanges(work, hasWorkers),
    graceMs: 2 * invocation.config.intervalSeconds * 1_000,
  };
  for (const [index, result] of summary.results.entries()) {
    const id = String(ids[index]);
    // Those of the inspection are true of the whole store.
    const own = result.findings.filter((finding) => !progress.inspection.findings.includes(finding));
    const after = afterLook(requests[id] ?? NO_LOOK, { ...result, findings: own }, look);
    const isInWorkFiles = after.isSettled && inWorkFiles.includes(id);
    requests[id] = isInWorkFiles
      ? { ...after, isSettled: false, findings: [requestFinding('erasure-work-files', {})] }
      : after;
  }
  return { ...history, knownAttributes: [...summary.knownAttributes] };
}

function bucketOf({ s3, config }: Invocation): JsonBucket {
  return new JsonBucket(s3, config.workBucket);
}

/** Beside the state, because work files expire. */
function progressKey({ target }: TargetFiles): string {
  return `${STATE_PREFIX}${target}.progress`;
}

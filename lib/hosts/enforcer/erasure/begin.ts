import type { ErasureTarget } from '../../../core/enforcer-config';
import type { Finding } from '../../../core/finding';
import { holdFinding } from '../../../core/legal-hold';
import { reportTime } from '../../../core/report';
import { endedBy, runFinding } from '../../../engine/rules';
import { wholeSecond } from '../../../engine/work';
import type { ErasureProgress } from '../../../operations/erase/job';
import type { OnlineErasureInspection } from '../../../operations/erase/online';
import { People } from '../../../operations/erase/people';
import type { Erasure } from '../../../operations/erase/work';
import type { Invocation } from '../run';
import type { RunRecord, TargetFiles, TargetState } from '../target-files';
import { holdsAt, wasHeldForTtl } from './hold-wait';
import { RequestFiles, type Batch } from './request-files';
import { requestFinding } from './rules';
import { mayBeLast, NO_LOOK, onBasis, unwatched, type StoreHistory } from './store-history';
import { clearDueLists, oldestWorkTime } from './work-files';

/** What one run has decided about erasures in one store. */
export interface ErasureRecord extends RunRecord {
  readonly target: ErasureTarget;
  /** The store's history, as this run found it. */
  readonly erasures: StoreHistory;
  /** The ids of the requests that the run looks for, in the order of its results. */
  readonly requests: readonly string[];
  /** Those of them whose people an earlier run's work files may still name. */
  readonly inWorkFiles: readonly string[];
  readonly progress?: ErasureProgress;
}

export function erasureOf(invocation: Invocation, files: TargetFiles, target: ErasureTarget): Erasure {
  let people: Promise<People> | undefined;
  const read = async (): Promise<People> => peopleOf(await new RequestFiles(invocation).readBatch(files.run), target);
  const spec = { ...target, attributes: attributesOf(target) };
  return invocation.erasureFor(spec, invocation.config, { people: () => (people ??= read()), journal: files.journal });
}

/** It changes nothing in the store. */
export async function beginErasure(
  invocation: Invocation,
  files: TargetFiles,
  target: ErasureTarget,
  { erasures: earlier = {}, damaged }: TargetState,
): Promise<ErasureRecord> {
  const { config, clock, deployment } = invocation;
  const isEnforcing = config.mode === 'ENFORCE';
  const findings: Finding[] = damaged === undefined ? [] : [runFinding('file-damaged', { uri: damaged })];
  const nothing = { target, isEnforcing, erasures: earlier, requests: [], inWorkFiles: [] };
  try {
    const stackFinding = isEnforcing ? await deployment.stackFinding(config) : undefined;
    const inspection = await erasureOf(invocation, files, target).inspect(invocation);
    const requestFiles = new RequestFiles(invocation);
    const batch = await requestFiles.readBatch(files.run);
    const wanted = inspection.isAbsent ? [] : batch.filter(({ subject }) => Object.hasOwn(target.subjects, subject));
    const startedAt = wholeSecond(clock.now());

    const { identity, hold, isAbsent, lagSeconds } = inspection;
    const open = new Map((await requestFiles.readLedger()).value?.requests.map((entry) => [entry.id, entry]));
    const isLost = (id: string): boolean => !earlier.requests?.[id] && !!open.get(id)?.stores?.includes(files.target);
    // A history that has gone may have had a hold.
    const mayHaveHadHold =
      damaged !== undefined ||
      wanted.some(({ id }) => isLost(id)) ||
      (earlier.lagSeconds === undefined && (await wasHeldForTtl(invocation, files.run, target)));
    const before = { ...earlier, wasHeld: earlier.wasHeld || mayHaveHadHold };
    const { isHeld, wasHeld, liftedAt, resumesAt } = holdsAt(before, inspection, startedAt, config);
    const erases = isEnforcing && !stackFinding && identity !== undefined && !hold && resumesAt === undefined;
    findings.push(
      ...inspection.findings,
      ...[stackFinding, hold && holdFinding(hold)].filter((one) => one !== undefined),
    );
    if (resumesAt !== undefined && isEnforcing && wanted.length > 0) {
      findings.push(requestFinding('erasure-resumes', { at: reportTime(resumesAt) }));
    }

    const own = wanted.map(({ id, subject }) => {
      const known = earlier.requests?.[id] ?? (isLost(id) ? { ...NO_LOOK, mayBeMore: true, wasLost: true } : NO_LOOK);
      // A request that the ledger had lost is only very likely the one that this history is about.
      const history = open.get(id)?.receipt ? known : unwatched(known);
      const attribute = String(target.subjects[subject]);
      return [id, identity === undefined ? history : onBasis(history, target.store, identity, attribute)] as const;
    });
    const others = Object.entries(earlier.requests ?? {}).filter(([id]) => open.has(id));
    const requests = Object.fromEntries([...others, ...own]);
    const copies = [...inspection.copies];
    const erasures = { ...earlier, isAbsent, isHeld, wasHeld, liftedAt, lagSeconds, copies, requests };

    const isInterim = own.every(([, one]) => one.isClean && one.quietSince && !mayBeLast(one, lagSeconds, startedAt));
    const cleanAt = Math.min(...own.map(([, one]) => one.cleanAt ?? -Infinity));
    const job = {
      ...{ startedAt, erases, isInterim, requests: own.length, rate: config.rate, workers: config.workers },
      cleanAt: Number.isFinite(cleanAt) ? cleanAt : undefined,
      knownAttributes: earlier.knownAttributes,
      attributeOf: wanted.map(({ subject }) => String(target.subjects[subject])),
    };
    const inWorkFiles: string[] = [];
    if (erases && !isInterim && target.store !== 'offline') {
      const { features = [] } = inspection as Partial<OnlineErasureInspection>;
      const idColumns = features.flatMap(({ isRecordIdentifier }, column) => (isRecordIdentifier ? column : []));
      await clearDueLists(invocation, target, peopleOf(batch, target), idColumns);
      const oldestAt = await oldestWorkTime(invocation, target);
      inWorkFiles.push(...own.filter(([, { quietSince = -Infinity }]) => oldestAt < quietSince).map(([id]) => id));
    }
    const progress = { job, inspection, phases: [] };
    return { ...nothing, erasures, requests: own.map(([id]) => id), inWorkFiles, findings, progress };
  } catch (error) {
    return { ...nothing, findings: [...findings, endedBy(error)] };
  }
}

function attributesOf({ subjects }: ErasureTarget): string[] {
  return [...new Set(Object.values(subjects))];
}

/** An identifier has a kind, so a request is looked for only in the attribute of its own subject. */
function peopleOf(batch: Batch, target: ErasureTarget): People {
  const wanted = batch
    .filter(({ subject }) => Object.hasOwn(target.subjects, subject))
    .map(({ subject, identifiers }) => ({ attributes: [String(target.subjects[subject])], identifiers }));
  return new People(wanted, attributesOf(target));
}

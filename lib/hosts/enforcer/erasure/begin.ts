import type { ErasureTarget } from '../../../core/enforcer-config';
import type { Finding } from '../../../core/finding';
import { holdFinding } from '../../../core/legal-hold';
import { endedBy, runFinding } from '../../../engine/rules';
import { wholeSecond } from '../../../engine/work';
import type { ErasureProgress } from '../../../operations/erase/job';
import { People } from '../../../operations/erase/people';
import type { Erasure } from '../../../operations/erase/work';
import type { Invocation } from '../run';
import type { RunRecord, TargetFiles, TargetState } from '../target-files';
import { heldSince, holdsAt, waitFindings } from './hold-wait';
import { RequestFiles, type Batch } from './request-files';
import { historyOf, mayBeLast, NO_LOOK, onBasis, type RequestHistory, type StoreHistory } from './store-history';
import { clearWorkFiles } from './work-files';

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
  const read = async (): Promise<People> => peopleOf(await requestsFor(invocation, files, target), target);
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
  const nothing = { target, isEnforcing, requests: [], inWorkFiles: [] };
  // Even a run that fails has to remember a hold, or that a state has gone which may have had one.
  let kept = damaged === undefined ? earlier : { ...earlier, wasHeld: true };
  try {
    const stackFinding = isEnforcing ? await deployment.stackFinding(config) : undefined;
    const inspection = await erasureOf(invocation, files, target).inspect(invocation);
    const { identity, hold, isAbsent, lagSeconds } = inspection;
    if (hold) kept = { ...kept, ...heldSince(clock.now()) };
    const wanted = isAbsent ? [] : await requestsFor(invocation, files, target);
    const startedAt = wholeSecond(clock.now());
    const { own, known, isAnyLost } = await historiesOf(invocation, files, target, wanted, earlier, identity);

    const beginning = { run: files.run, target, inspection, now: startedAt, requests: own.length };
    const holds = await holdsAt(invocation, isAnyLost ? { ...kept, wasHeld: true } : kept, beginning);
    const erases = isEnforcing && !stackFinding && identity !== undefined && !hold && !holds.wait && !holds.wasHeld;
    findings.push(
      ...inspection.findings,
      ...[stackFinding, hold && holdFinding(hold)].filter((one) => one !== undefined),
      ...waitFindings(holds, beginning, config),
    );

    const isInterim = own.every(([, one]) => one.isClean && one.quietSince && !mayBeLast(one, lagSeconds, startedAt));
    const cleanAt = Math.min(...own.map(([, one]) => one.cleanAt ?? -Infinity));
    const job = {
      ...{ startedAt, erases, isInterim, requests: own.length, rate: config.rate, workers: config.workers },
      cleanAt: Number.isFinite(cleanAt) ? cleanAt : undefined,
      knownAttributes: earlier.knownAttributes,
      attributeOf: wanted.map(({ attribute }) => attribute),
    };
    const oldestAt =
      erases && !isInterim ? await clearWorkFiles(invocation, target, inspection, peopleOf(wanted, target)) : Infinity;
    const requests = Object.fromEntries([...known, ...own]);
    return {
      ...nothing,
      erasures: { ...kept, ...holds, isAbsent, lagSeconds, copies: [...inspection.copies], requests },
      requests: own.map(([id]) => id),
      inWorkFiles: own.filter(([, { quietSince = -Infinity }]) => oldestAt < quietSince).map(([id]) => id),
      findings,
      progress: { job, inspection, phases: [] },
    };
  } catch (error) {
    return { ...nothing, erasures: kept, findings: [...findings, endedBy(error)] };
  }
}

/** One of the run's requests, whose subject the target has. */
type WantedRequest = Batch[number] & { readonly attribute: string };
type HistoryEntry = readonly [id: string, history: RequestHistory];

async function requestsFor(
  invocation: Invocation,
  { run }: TargetFiles,
  { subjects }: ErasureTarget,
): Promise<WantedRequest[]> {
  return (await new RequestFiles(invocation).readBatch(run))
    .filter(({ subject }) => Object.hasOwn(subjects, subject))
    .map((request) => ({ ...request, attribute: String(subjects[request.subject]) }));
}

/** What still holds of the store's history: `own` for the wanted requests, and `known` for all that are open. */
async function historiesOf(
  invocation: Invocation,
  files: TargetFiles,
  { store }: ErasureTarget,
  wanted: readonly WantedRequest[],
  { requests: earlier = {} }: StoreHistory,
  identity: string | undefined,
): Promise<{ own: HistoryEntry[]; known: HistoryEntry[]; isAnyLost: boolean }> {
  const entries = await new RequestFiles(invocation).readEntries();
  const known = entries
    .filter(({ id, histories }) => earlier[id] ?? histories?.[files.target])
    .map(({ id, histories }): HistoryEntry => [id, historyOf(earlier[id], histories?.[files.target])]);
  const byId = new Map(known);
  const own = wanted.map(({ id, attribute }): HistoryEntry => {
    const history = byId.get(id) ?? NO_LOOK;
    return [id, identity === undefined ? history : onBasis(history, store, identity, attribute)];
  });
  return { own, known, isAnyLost: known.some(([id]) => !earlier[id]) };
}

function attributesOf({ subjects }: ErasureTarget): string[] {
  return [...new Set(Object.values(subjects))];
}

/** An identifier has a kind, so a request is looked for only in the attribute of its own subject. */
function peopleOf(wanted: readonly WantedRequest[], target: ErasureTarget): People {
  const lists = wanted.map(({ attribute, identifiers }) => ({ attributes: [attribute], identifiers }));
  return new People(lists, attributesOf(target));
}

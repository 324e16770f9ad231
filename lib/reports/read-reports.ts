import { reportPrefix, targetKey } from '../core/enforcer-config';
import { groupBy } from '../core/lists';
import type { ScopeFinding, TargetReport } from '../core/report';
import { dateOf } from '../core/time';
import { CONTROL_PLANE_CONCURRENCY, mapConcurrently } from '../engine/concurrency';
import { lastExecutionOf } from './last-execution';
import { MARGIN_MS, type Period } from './period';
import { maximumFor } from './promise';
import { erasureFindings } from './read-receipts';
import { reportFinding } from './rules';
import { compareTargets, NameFilter, readFailed, targetId, type Results } from './scope';
import type { Source } from './sources';
import type { ReportBucket, ReportObject, UnreadReport } from './stored-reports';
import { deployedRow, formerRow, unenforcedHistoryRow, type Terms } from './target-row';
import { TargetRuns, unreadFindings } from './target-runs';

export interface ReportRequest extends Terms {
  readonly sources: readonly Source[];
  /** What went wrong while the sources were found. */
  readonly findings: readonly ScopeFinding[];
  readonly names?: readonly string[];
  /** The patterns by which the sources were selected. */
  readonly enforcers?: readonly string[];
  /** Whether to add what needs attention among the erasure requests now. */
  readonly withErasures?: boolean;
}

/** Shows the progress of `work`. */
export type ShowProgress = (
  total: number,
  work: (setDone: (done: number) => void) => Promise<unknown>,
) => Promise<unknown>;

export const READ_CONCURRENCY = 16;

/** Makes one row for each target from the reports of a period. It changes nothing. */
export async function readReports(
  request: ReportRequest,
  showProgress: ShowProgress = (_, work) => work(() => {}),
): Promise<Results> {
  const { period, sources } = request;
  const findings = [...request.findings];
  const names = new NameFilter(request.names);
  const isWanted = (target: string): boolean => names.accepts(target.slice(target.indexOf('/') + 1));
  const isInPeriod = ({ date = dateOf(period.since) }: ReportObject): boolean =>
    date >= dateOf(period.since) && (period.isPresent || date < dateOf(period.until));

  const objects: { source: Source; bucket: ReportBucket; object: ReportObject }[] = [];
  for (const source of sources) {
    for (const bucket of source.buckets) {
      const location = bucket.uriOf(reportPrefix(source.name));
      try {
        const listed = await bucket.list(source.name, period.since - MARGIN_MS);
        if (!listed.some(isInPeriod) && !source.deployed) findings.push(reportFinding('no-reports', { location }));
        for (const object of withOneLater(listed, period)) {
          if (!object.target || isWanted(object.target)) objects.push({ source, bucket, object });
        }
      } catch (error) {
        findings.push(readFailed(location, error, source.deployed?.environment));
      }
    }
  }

  const runsBySource = new RunsBySource(period);
  const unplaced: UnreadReport[] = [];
  let done = 0;
  await showProgress(objects.length, (setDone) =>
    mapConcurrently(objects, READ_CONCURRENCY, async ({ source, bucket, object }) => {
      const report = await bucket.read(object);
      const runs = object.target === undefined ? undefined : runsBySource.get(source, object.target);
      if (!('uri' in report)) runs?.add(report);
      else if (isInPeriod(object)) (runs?.unread ?? unplaced).push(report);
      setDone(++done);
    }),
  );

  const rows = await rowsOf(runsBySource, isWanted, unplaced, request);
  const isSure = !request.enforcers && findings.every(({ level }) => level === 'note');
  const targets = [...rows, ...unenforcedHistory(rows, isSure, request)];
  findings.push(...unreadFindings(unplaced), ...names.findings);
  const hasErasures = request.withErasures && period.isPresent && sources.some((one) => one.deployed?.config.erasure);
  if (hasErasures) findings.push(...(await erasureFindings(sources, period.until)));
  else if (targets.length === 0 && findings.every(({ level }) => level === 'note')) {
    findings.push(reportFinding('no-enforcer', {}));
  }
  return { targets: targets.sort(compareTargets), findings };
}

/** Of the reports long after the period, only each target's first is needed. It says when the target was created. */
function withOneLater(listed: readonly ReportObject[], { until, isPresent }: Period): ReportObject[] {
  const isLater = ({ date = '' }: ReportObject): boolean => !isPresent && date >= dateOf(until + MARGIN_MS);
  const later = groupBy(listed.filter(isLater), ({ target }) => target).values();
  return [...listed.filter((object) => !isLater(object)), ...[...later].map(([first]) => first)];
}

class RunsBySource {
  public readonly all = new Map<Source, Map<string, TargetRuns>>();

  public constructor(private readonly period: Period) {}

  public get(source: Source, target: string): TargetRuns {
    const byTarget = this.all.get(source) ?? new Map<string, TargetRuns>();
    const runs = byTarget.get(target) ?? new TargetRuns(this.period);
    this.all.set(source, byTarget.set(target, runs));
    return runs;
  }
}

async function rowsOf(
  runsBySource: RunsBySource,
  isWanted: (target: string) => boolean,
  unplaced: UnreadReport[],
  request: ReportRequest,
): Promise<TargetReport[]> {
  const ofSources = await mapConcurrently(request.sources, CONTROL_PLANE_CONCURRENCY, async (source) => {
    const { deployed } = source;
    if (!deployed) return [];
    const wanted = deployed.config.targets.filter((target) => isWanted(targetKey(target)));
    const execution = wanted.length > 0 && request.period.isPresent ? await lastExecutionOf(deployed) : undefined;
    return wanted.map((target) => ({ deployed, target, execution, runs: runsBySource.get(source, targetKey(target)) }));
  });
  const current = ofSources.flat();
  const currentById = new Map(current.map((one) => [targetId(one.deployed.environment, one.target), one.runs]));
  const currentRuns = new Set(current.map(({ runs }) => runs));

  const rows: TargetReport[] = [];
  for (const [{ deployed }, byTarget] of runsBySource.all) {
    for (const runs of [...byTarget.values()].filter((one) => !currentRuns.has(one))) {
      const last = runs.last ?? runs.lastSkip;
      const successor = last && currentById.get(targetId(last.targets[0], last.targets[0]));
      // In a period that has ended, the successor may not have begun.
      if (successor && (request.period.isPresent || successor.last)) successor.addEarlier(runs);
      else if (last && runs.inPeriod.length > 0) {
        rows.push(formerRow(last, deployed !== undefined, runs, request));
        if (successor) successor.isNewer = true;
      } else for (const one of runs.unread) unplaced.push(one);
    }
  }
  const existing = current.filter(({ runs }) => !runs.isNewer || runs.last || runs.unread.length > 0);
  return rows.concat(
    existing.map(({ deployed, target, runs, execution }) => deployedRow(deployed, target, runs, execution, request)),
  );
}

/** A promise about a group covers its history, also if no enforcer has that. */
function unenforcedHistory(rows: readonly TargetReport[], isSure: boolean, terms: Terms): TargetReport[] {
  const known = new Set(rows.map((row) => targetId(row, row)));
  const promises = rows.flatMap(({ store, promiseSeconds }) => (store === 'offline' ? (promiseSeconds ?? []) : []));
  return rows.flatMap((row) => {
    const deployed = row.promiseSeconds && (promises.length > 0 ? Math.min(...promises) : row.promiseSeconds);
    const promiseSeconds = maximumFor('offline', terms) ?? deployed;
    const isUnenforced = row.findings.some(({ rule }) => rule === 'offline-store-not-enforced');
    if (!isUnenforced || !promiseSeconds || row.result === 'exempt') return [];
    return known.has(targetId(row, { ...row, store: 'offline' }))
      ? []
      : [unenforcedHistoryRow(row, promiseSeconds, isSure, terms)];
  });
}

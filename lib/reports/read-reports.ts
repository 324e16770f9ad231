import { reportPrefix, targetKey } from '../core/enforcer-config';
import type { ScopeFinding, TargetReport } from '../core/report';
import { DAY_MS } from '../core/time';
import { mapConcurrently } from '../engine/concurrency';
import type { AccountRegion } from '../stores/store';
import { findEnforcers, type DeployedEnforcer, type ReportEnvironment } from './find-enforcers';
import { reportFinding } from './rules';
import { compareTargets, NameFilter, readFailed, type Results } from './scope';
import { ReportBucket, type ReportObject, type UnreadReport } from './stored-reports';
import { deployedRow, formerRow } from './target-row';
import { TargetRuns, unreadFindings, type Period } from './target-runs';

export interface ReportRequest {
  readonly environments: readonly ReportEnvironment[];
  readonly period: Period;
  readonly names?: readonly string[];
  readonly enforcers?: readonly string[];
  /** More buckets to read, with the clients of the first environment. */
  readonly buckets?: readonly string[];
}

/** Shows the progress of `work`. */
export type ShowProgress = (
  total: number,
  work: (setDone: (done: number) => void) => Promise<unknown>,
) => Promise<unknown>;

/** One enforcer, deployed or not, and what has been read of its reports. */
interface Source {
  readonly name: string;
  readonly deployed?: DeployedEnforcer;
  readonly buckets: ReportBucket[];
  readonly runsByTarget: Map<string, TargetRuns>;
}

const READ_CONCURRENCY = 16;

/** It starts at midnight UTC, so that the first day is a whole one. */
export function periodOf(seconds: number, until: number): Period {
  return { since: Math.floor(Math.max(0, until - seconds * 1_000) / DAY_MS) * DAY_MS, until };
}

/** Finds the enforcers, and makes one row for each target from the reports of a period. It changes nothing. */
export async function readReports(
  request: ReportRequest,
  showProgress: ShowProgress = (_, work) => work(() => {}),
): Promise<Results> {
  const { period } = request;
  const findings: ScopeFinding[] = [];
  const names = new NameFilter(request.names);
  const isWanted = (target: string): boolean => names.accepts(target.slice(target.indexOf('/') + 1));
  const sources = await findSources(request, findings);

  const objects: { source: Source; bucket: ReportBucket; object: ReportObject }[] = [];
  for (const source of sources) {
    for (const bucket of source.buckets) {
      const location = bucket.uriOf(reportPrefix(source.name));
      try {
        const listed = await bucket.list(source.name, period.since);
        if (listed.length === 0 && !source.deployed) findings.push(reportFinding('no-reports', { location }));
        for (const object of listed)
          if (!object.target || isWanted(object.target)) objects.push({ source, bucket, object });
      } catch (error) {
        findings.push(readFailed(location, error, source.deployed?.environment));
      }
    }
  }

  const unplaced: UnreadReport[] = [];
  let done = 0;
  await showProgress(objects.length, (setDone) =>
    mapConcurrently(objects, READ_CONCURRENCY, async ({ source, bucket, object }) => {
      const report = await bucket.read(object);
      const runs = object.target === undefined ? undefined : runsOf(source, object.target);
      if ('uri' in report) (runs?.unread ?? unplaced).push(report);
      else runs?.add(report, period.until);
      setDone(++done);
    }),
  );

  const targets = rowsOf(sources, isWanted, unplaced, period);
  findings.push(...unreadFindings(unplaced), ...names.findings);
  if (targets.length === 0 && findings.every(({ level }) => level === 'note')) {
    findings.push(reportFinding('no-enforcer', {}));
  }
  return { targets: targets.sort(compareTargets), findings };
}

async function findSources(request: ReportRequest, findings: ScopeFinding[]): Promise<Source[]> {
  const filter = new NameFilter(request.enforcers);
  const sources: Source[] = [];
  for (const environment of request.environments) {
    const found = await findEnforcers(environment, filter, request.enforcers !== undefined);
    findings.push(...found.findings);
    if (found.enforcers.length + found.findings.length === 0 && request.environments.length > 1 && !request.enforcers) {
      const { account, region } = environment;
      findings.push({ ...reportFinding('no-enforcer-in-region', {}), account, region });
    }
    for (const deployed of found.enforcers) {
      const buckets = [new ReportBucket(environment.clients.s3, deployed.config.reportBucket)];
      sources.push({ name: deployed.name, deployed, buckets, runsByTarget: new Map() });
    }
  }

  const s3 = request.environments[0]?.clients.s3;
  for (const bucket of s3 ? (request.buckets ?? []).map((name) => new ReportBucket(s3, name)) : []) {
    const location = bucket.uriOf('');
    try {
      const writers = await bucket.enforcers();
      if (writers.length === 0) findings.push(reportFinding('no-reports', { location }));
      for (const name of writers.filter((writer) => filter.accepts(writer))) {
        const known = sources.find((source) => source.name === name);
        if (!known) sources.push({ name, buckets: [bucket], runsByTarget: new Map() });
        else if (known.buckets.every((one) => one.name !== bucket.name)) known.buckets.push(bucket);
      }
    } catch (error) {
      findings.push(readFailed(location, error));
    }
  }
  findings.push(...filter.findings);
  return sources;
}

function rowsOf(
  sources: readonly Source[],
  isWanted: (target: string) => boolean,
  unplaced: UnreadReport[],
  period: Period,
): TargetReport[] {
  const current = sources.flatMap((source) => {
    const { deployed } = source;
    if (!deployed) return [];
    const wanted = deployed.config.targets.filter((target) => isWanted(targetKey(target)));
    return wanted.map((target) => ({ deployed, target, runs: runsOf(source, targetKey(target)) }));
  });
  const idOf = ({ account, region }: AccountRegion, target: string): string => `${account}/${region}/${target}`;
  const currentById = new Map(current.map((one) => [idOf(one.deployed.environment, targetKey(one.target)), one.runs]));
  const currentRuns = new Set(current.map(({ runs }) => runs));

  const rows: TargetReport[] = [];
  for (const { deployed, runsByTarget } of sources) {
    for (const [target, runs] of runsByTarget) {
      if (currentRuns.has(runs)) continue;
      const successor = runs.last && currentById.get(idOf(runs.last.targets[0], target));
      if (successor) successor.addEarlier(runs);
      else if (runs.last) rows.push(formerRow(runs.last, deployed !== undefined, runs, period));
      else for (const one of runs.unread) unplaced.push(one);
    }
  }
  return rows.concat(current.map(({ deployed, target, runs }) => deployedRow(deployed, target, runs, period)));
}

function runsOf({ runsByTarget }: Source, target: string): TargetRuns {
  const runs = runsByTarget.get(target) ?? new TargetRuns();
  runsByTarget.set(target, runs);
  return runs;
}

import { reportTime } from '../../core/report';
import { readReports } from '../../reports/read-reports';
import { findSources } from '../../reports/sources';
import type { Outcome } from '../outcome';
import { withProgress } from '../progress';
import { openAccounts, reportEnvironment } from './accounts';
import { maximumsOf, type SharedOptions } from './options';
import { combine, reportOutcome } from './outcome';
import { periodOf, type PeriodOptions } from './period-options';

export interface ReportOptions extends SharedOptions, PeriodOptions {
  readonly enforcer?: readonly string[];
  readonly bucket?: readonly string[];
}

/** Judges a period against the promise, by what the enforcers' runs found and did. */
export async function report(options: ReportOptions): Promise<Outcome> {
  const { name: names, enforcer: enforcers, bucket: buckets } = options;
  const { caller, clock, scope, connections, ...accounts } = await openAccounts(options);
  const startedAt = clock.now();
  const period = periodOf(options, startedAt);
  const found = await findSources({ environments: connections.map(reportEnvironment), enforcers, buckets });
  const findings = [...accounts.findings, ...found.findings];
  const request = {
    ...maximumsOf(options),
    sources: found.sources,
    findings,
    period,
    names,
    enforcers,
    withErasures: !names,
  };
  const results = await readReports(request, (total, work) => withProgress('Reading reports', total, work));
  const heading = {
    source: 'report' as const,
    caller,
    scope: { ...scope, enforcers, buckets, since: reportTime(period.since), until: reportTime(period.until) },
    startedAt,
    finishedAt: clock.now(),
  };
  return reportOutcome(combine(heading, results), options.html);
}

import { S3Client } from '@aws-sdk/client-s3';
import { SFNClient } from '@aws-sdk/client-sfn';
import { reportTime } from '../../core/report';
import type { Ttl } from '../../core/ttl';
import { periodOf, readReports } from '../../reports/read-reports';
import type { Outcome } from '../outcome';
import { withProgress } from '../progress';
import { openAccounts } from './accounts';
import type { SharedOptions } from './options';
import { combine, reportOutcome } from './outcome';

export interface ReportOptions extends SharedOptions {
  readonly since: Ttl;
  readonly enforcer?: readonly string[];
  readonly bucket?: readonly string[];
}

/** Shows what the enforcers' runs found and did. */
export async function report(options: ReportOptions): Promise<Outcome> {
  const { name: names, enforcer: enforcers, bucket: buckets } = options;
  const { caller, clock, scope, connections, findings } = await openAccounts(options);
  const environments = connections.map(({ aws, ...where }) => ({
    ...where,
    // A report bucket may be in another region than its enforcer.
    clients: { stepFunctions: aws.client(SFNClient), s3: aws.client(S3Client, { followRegionRedirects: true }) },
  }));
  const period = periodOf(options.since.toSeconds(), clock.now());
  const results = await readReports({ environments, period, names, enforcers, buckets }, (total, work) =>
    withProgress('Reading reports', total, work),
  );
  const heading = {
    source: 'report' as const,
    caller,
    scope: { ...scope, enforcers, buckets, since: reportTime(period.since) },
    startedAt: period.until,
    finishedAt: clock.now(),
  };
  return reportOutcome(combine(heading, { ...results, findings: [...findings, ...results.findings] }), options.html);
}

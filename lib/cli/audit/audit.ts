import { GlueClient } from '@aws-sdk/client-glue';
import { S3Client } from '@aws-sdk/client-s3';
import type { Ttl } from '../../core/ttl';
import { checkTargets, type AuditPlan, type FromAttribute, type TableMatch } from '../../operations/audit/audit';
import { describeResources, listResources } from '../../operations/audit/find-targets';
import { tagText, type TagCondition } from '../../operations/audit/tag-filter';
import { SYSTEM_CLOCK } from '../../operations/step';
import type { Outcome } from '../outcome';
import { withProgress } from '../progress';
import { openAccounts } from '../report/accounts';
import type { SharedOptions } from '../report/options';
import { combine, outcomeOf } from '../report/outcome';
import { withInterruption } from '../resumable/interruption';
import { awsClock } from '../resumable/step-runner';
import { readExemptions } from './app-exemptions';
import { estimateLines } from './estimate';
import { matchExemptions } from './match-exemptions';

export const DEFAULT_RATE = 1_000;

export interface AuditOptions extends SharedOptions {
  readonly max: Ttl;
  readonly offlineMax?: Ttl;
  readonly tag?: readonly TagCondition[];
  readonly from?: readonly FromAttribute[];
  readonly where?: readonly TableMatch[];
  readonly settingsOnly?: boolean;
  readonly app?: string;
  readonly rate?: number;
}

/** Checks every group and table now, and changes nothing. */
export async function audit(options: AuditOptions): Promise<Outcome> {
  const { name: names, tag: tags, settingsOnly, from, where, rate = DEFAULT_RATE } = options;
  const app = options.app === undefined ? { declared: [], resources: [] } : readExemptions(options.app);
  const accounts = await openAccounts(options);
  const { caller, connections } = accounts;
  const environments = connections.map(({ aws, ...location }) => {
    const { sagemaker, records, dynamoDb } = aws;
    return {
      ...location,
      clients: { sagemaker, records, dynamoDb, s3: aws.client(S3Client), glue: aws.client(GlueClient) },
    };
  });

  const selection = { environments, names, tags };
  const localContext = { clock: SYSTEM_CLOCK, deadline: Infinity };
  const { listed, findings: aboutListings } = await listResources(selection, localContext);
  const clock = connections[0] ? awsClock(connections[0].aws) : SYSTEM_CLOCK;
  const startedAt = clock.now();
  const { targets, findings: aboutTags } = await withProgress('Reading groups and tables', listed.length, (setDone) =>
    describeResources(listed, selection, localContext, setDone),
  );
  const { exemptions, findings: aboutExemptions } = await matchExemptions(app, targets, connections);

  const limits = {
    maxSeconds: options.max.toSeconds(),
    offlineMaxSeconds: options.offlineMax?.toSeconds(),
    settingsOnly,
  };
  const findings = [...accounts.findings, ...aboutListings, ...aboutTags, ...aboutExemptions];
  const plan: AuditPlan = {
    ...limits,
    regions: accounts.scope.regions,
    rate,
    from,
    where,
    targets,
    exemptions,
    findings,
  };
  for (const line of estimateLines(plan)) process.stderr.write(`${line}\n`);
  const results = await withInterruption((signal) =>
    withProgress('Checking targets', targets.length, (setDone) =>
      checkTargets(plan, { clock, signal, deadline: Infinity }, setDone),
    ),
  );

  const scope = { ...accounts.scope, ...limits, tags: tags?.map(tagText) };
  return outcomeOf(
    combine({ source: 'audit', caller, scope, startedAt, finishedAt: clock.now() }, results),
    options.html,
  );
}

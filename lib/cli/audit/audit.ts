import type { Ttl } from '../../core/ttl';
import { checkTargets, type AuditPlan, type FromAttribute, type TableMatch } from '../../hosts/audit/audit';
import { describeResources, listResources, targetsOf } from '../../hosts/audit/find-targets';
import { tagText, type TagCondition } from '../../hosts/audit/tag-filter';
import { DEFAULT_RATE } from '../flow/options';
import { withInterruption } from '../interruption';
import type { Outcome } from '../outcome';
import { withProgress } from '../progress';
import { openAccounts } from '../report/accounts';
import type { SharedOptions } from '../report/options';
import { combine, reportOutcome } from '../report/outcome';
import { readExemptions } from './app-exemptions';
import { estimateLines } from './estimate';
import { matchExemptions } from './match-exemptions';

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
  const { caller, clock, connections } = accounts;
  const environments = connections.map(({ aws, ...where }) => ({ ...where, clients: aws.stores }));

  const { listed, findings: aboutListings } = await listResources(environments, names);
  const startedAt = clock.now();
  const { resources, findings: aboutTags } = await withProgress('Reading groups and tables', listed.length, (setDone) =>
    describeResources(listed, tags, setDone),
  );
  const targets = resources.flatMap(targetsOf);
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
  const results = await withInterruption(clock, (context) =>
    withProgress('Checking targets', targets.length, (setDone) => checkTargets(plan, context, setDone)),
  );

  const scope = { ...accounts.scope, ...limits, tags: tags?.map(tagText) };
  return reportOutcome(
    combine({ source: 'audit', caller, scope, startedAt, finishedAt: clock.now() }, results),
    options.html,
  );
}

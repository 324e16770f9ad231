import { defaultTtlOf, hasOnlineStore, storageTypeOf } from '../../core/group-state';
import { TableFormat } from '../../core/store-rules';
import { exceeds, type Ttl } from '../../core/ttl';
import { count } from '../../core/words';
import { describeResources, type Described } from '../../hosts/audit/find-targets';
import { INVENTORIES } from '../../stores/inventory';
import { Aws, type AwsOptions } from '../aws';
import { explain } from '../errors';
import { Exit, ttlJson, type Outcome } from '../outcome';
import { withProgress } from '../progress';
import { toText } from '../terminal';
import { findingJson, hasProblem, statusFinding, statusLines, type GroupStatus } from './report';

export interface StatusOptions extends AwsOptions {
  readonly max?: Ttl;
}

/** Shows the groups of the audit's inventory, and with `max` says which keep records for longer. */
export async function status(options: StatusOptions): Promise<Outcome> {
  const { max } = options;
  const aws = await Aws.connect(options);
  const environment = { account: '', region: aws.region, clients: aws.stores };
  const listed = (await INVENTORIES.group.list(environment)).map((name) => ({
    environment,
    kind: 'group' as const,
    name,
  }));
  const { resources } = await withProgress('Reading feature groups', listed.length, (setDone) =>
    describeResources(listed, [], setDone),
  );
  const groups = resources.map((resource) => statusOf(resource, max));
  const unread = groups.filter(({ error }) => error !== undefined);
  const error = unread[0] && `${count(unread.length, 'group')} could not be read. ${unread[0].error}`;
  return {
    exit: groups.some(hasProblem) ? Exit.FINDINGS : Exit.FINE,
    json: {
      region: aws.region,
      max: max && ttlJson(max),
      groups: groups.map((group) => ({ ...group, findings: group.findings.map(findingJson) })),
    },
    text: toText(statusLines(groups, aws.region, max)),
    error,
  };
}

function statusOf({ name, description, error }: Described, max: Ttl | undefined): GroupStatus {
  const group = description?.group;
  if (!group) {
    const cause = explain(error);
    return { name, audit: max && 'unknown', error: cause, findings: [statusFinding('group-unreadable', { cause })] };
  }
  const isOnline = hasOnlineStore(group);
  const canHoldRecords = isOnline && group.FeatureGroupStatus !== 'CreateFailed';
  const ttl = defaultTtlOf(group);
  const isTooLong = max && canHoldRecords && exceeds(ttl, max);
  const problem = isTooLong ? statusFinding(ttl.isNone ? 'no-ttl' : 'too-long', { ttl, max }) : undefined;
  return {
    name,
    arn: group.FeatureGroupArn,
    status: group.FeatureGroupStatus,
    onlineStore: isOnline ? storageTypeOf(group) : null,
    offlineStore: group.OfflineStoreConfig ? (group.OfflineStoreConfig.TableFormat ?? TableFormat.GLUE) : null,
    ttl: isOnline ? ttlJson(ttl) : null,
    audit: max && (problem?.rule ?? (canHoldRecords ? 'ok' : 'not-applicable')),
    findings: problem ? [problem] : [],
  };
}

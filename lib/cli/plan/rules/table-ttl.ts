import type { TimeToLiveDescription } from '@aws-sdk/client-dynamodb';
import { at } from '../../../core/compare';
import { isTrue } from '../../../core/group-state';
import { show } from '../../../core/problems';
import { HOUR_MS } from '../../../core/time';
import { hasGuessedText, type Change, type Resource } from '../evaluate/resource';
import type { AccountReader } from '../load/account-reader';
import { finding, type PlanFinding } from './findings';
import type { TableTtlJson } from './plan-entry';

export const TTL_SPECIFICATION = 'TimeToLiveSpecification';

/** DynamoDB refuses a second change to a table's TTL for up to this long. */
const TTL_CHANGE_INTERVAL_MS = HOUR_MS;

/** A table's TTL setting. It can name an attribute while it is off. */
export interface TableTtl {
  readonly isOn: boolean;
  readonly attribute?: string;
  /** Whether a live table reports ENABLING or DISABLING. */
  readonly isChanging?: boolean;
}

export function declaredTableTtl({ properties }: Resource): TableTtl {
  const attribute = at(properties, `${TTL_SPECIFICATION}.AttributeName`) as string | undefined;
  return { isOn: isTrue(at(properties, `${TTL_SPECIFICATION}.Enabled`)), attribute };
}

export function liveTableTtl({ TimeToLiveStatus: status, AttributeName: attribute }: TimeToLiveDescription): TableTtl {
  return {
    isOn: status === 'ENABLED' || status === 'ENABLING',
    attribute,
    isChanging: status === 'ENABLING' || status === 'DISABLING',
  };
}

export function tableTtlJson({ isOn, attribute = '' }: TableTtl): TableTtlJson {
  return isOn ? { text: `on ${show(attribute)}`, attribute } : { text: 'off', attribute: null };
}

/** Compares the declared TTL with the one in the deployed template, and with the live one. */
export async function tableTtlFindings(
  reader: AccountReader,
  table: string,
  { declared, before }: Change,
  live: TableTtl,
): Promise<PlanFinding[]> {
  const wanted = declaredTableTtl(declared);
  let deployed = declaredTableTtl(before ?? declared);
  if (before && live.isOn && hasGuessedText(before, deployed.attribute))
    deployed = { ...deployed, attribute: live.attribute };

  const liveText = tableTtlJson(live).text;
  if (isSame(wanted, deployed)) {
    return isSame(wanted, live)
      ? []
      : [finding('table-ttl-drift', { live: liveText, declared: tableTtlJson(wanted).text })];
  }
  const change = wanted.isOn
    ? finding('table-ttl-enabled', { table, attribute: wanted.attribute })
    : finding('ttl-removed', { table });
  if (isSame(wanted, live)) return [finding('table-ttl-already-set', { live: liveText }), change];
  if (live.isOn && wanted.attribute !== live.attribute) {
    return [
      finding('table-ttl-attribute-changed', {
        live: live.attribute,
        declared: wanted.attribute,
        staysOn: wanted.isOn,
      }),
    ];
  }
  const mayDelete = wanted.isOn && (await reader.mayHaveItems(table));
  return [
    ...timingFindings(before, deployed, live, reader.now()),
    mayDelete ? { ...change, level: 'problem' } : change,
  ];
}

/**
 * DynamoDB has been seen to report ENABLED or DISABLED within seconds, and still refuse the next change. It doesn't say
 * when the last change was, so this goes by the time at which CloudFormation last changed the table.
 */
function timingFindings(before: Resource | undefined, deployed: TableTtl, live: TableTtl, now: number): PlanFinding[] {
  if (live.isChanging) return [finding('table-ttl-too-soon', {})];
  const until = new Date((before?.updatedAt?.getTime() ?? 0) + TTL_CHANGE_INTERVAL_MS);
  if (until.getTime() <= now) return [];
  if (before?.status !== 'CREATE_COMPLETE') return [finding('table-recently-updated', { until })];
  return deployed.isOn ? [finding('table-ttl-too-soon', { until })] : [];
}

function isSame(a: TableTtl, b: TableTtl): boolean {
  return tableTtlJson(a).attribute === tableTtlJson(b).attribute;
}

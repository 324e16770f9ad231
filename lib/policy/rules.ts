import { isIntrinsic } from '../cdk/rendered';
import type { FindingOf } from '../core/finding';
import { hasOnlineStore, isTrue } from '../core/group-state';
import { isObject } from '../core/problems';
import type { StoreKind } from '../core/report';
import { FEATURE_GROUP_TYPE, TABLE_TYPES, TTL_RESOURCE_TYPE } from '../core/resource-types';
import { exceeds, type Ttl } from '../core/ttl';
import { fromTtlDuration, type ReceivedTtlDuration } from '../core/ttl-duration';

type NoDetails = Record<string, never>;

/** The shortest and the longest TTL that a store may have. */
export interface TtlRange {
  readonly minimum?: Ttl;
  readonly maximum?: Ttl;
}

/** The policy's rule ids, each with the details of its findings. */
export interface PolicyRules {
  'no-ttl': TtlRange;
  'ttl-over-maximum': { readonly ttl: Ttl; readonly maximum: Ttl };
  'ttl-under-minimum': { readonly ttl: Ttl; readonly minimum: Ttl };
  'ttl-invalid': { readonly duration: unknown };
  'ttl-unknown': TtlRange & { readonly property: string };
  'table-no-ttl': NoDetails;
  'table-ttl-unknown': NoDetails;
  'table-ttl-in-other-account': NoDetails;
  'table-limit-under-minimum': { readonly ttl: Ttl; readonly minimum: Ttl };
  'table-limit-unknown': TtlRange;
  'resource-unreadable': NoDetails;
  'no-offline-ttl': { readonly maximum: Ttl };
  'offline-ttl-over-maximum': { readonly ttl: Ttl; readonly maximum: Ttl };
  'offline-ttl-under-minimum': { readonly ttl: Ttl; readonly minimum: Ttl };
  'offline-ttl-unknown': TtlRange;
  'offline-unlimited': NoDetails;
  'no-enforcer': { readonly store: StoreKind };
  'enforcer-reports-only': { readonly store: StoreKind; readonly enforcer: string };
}

export type PolicyFinding = FindingOf<PolicyRules>;

type Properties = Record<string, unknown>;

/** Checks the rendered properties of one type of resource. */
export type Check = (properties: Properties, range: TtlRange) => PolicyFinding | undefined;

export const FEATURE_GROUP_CHECKS: Readonly<Record<string, Check>> = {
  [FEATURE_GROUP_TYPE]: checkGroup,
  [TTL_RESOURCE_TYPE]: ({ TtlDuration }, range) => checkTtl(TtlDuration, range),
};

export const TABLE_CHECKS: Readonly<Record<string, Check>> = Object.fromEntries(
  TABLE_TYPES.map((type) => [type, checkTable]),
);

function checkGroup(properties: Properties, range: TtlRange): PolicyFinding | undefined {
  const { OnlineStoreConfig: config } = properties;
  if (isIntrinsic(properties) || isIntrinsic(config)) return unknownTtl('OnlineStoreConfig', range);
  if (config === undefined) return undefined;
  if (!isObject(config)) return { rule: 'resource-unreadable', level: 'problem', details: {} };
  // The L1 passes this object through unchanged, so a key in camel case must not count as "no online store".
  const enabled = config.EnableOnlineStore ?? config.enableOnlineStore;
  if (isIntrinsic(enabled)) return checkTtl(config.TtlDuration, range) && unknownTtl('EnableOnlineStore', range);
  const isOnline = hasOnlineStore({ OnlineStoreConfig: { EnableOnlineStore: enabled } });
  return isOnline ? checkTtl(config.TtlDuration, range) : undefined;
}

/** Takes a group's rendered properties. True as well if only the deployment will tell. */
export function mayHaveOnlineStore(properties: Properties): boolean {
  const { OnlineStoreConfig: config } = properties;
  if (isIntrinsic(properties) || isIntrinsic(config)) return true;
  const enabled = isObject(config) ? (config.EnableOnlineStore ?? config.enableOnlineStore) : undefined;
  return isIntrinsic(enabled) || isTrue(enabled);
}

function checkTtl(duration: unknown, range: TtlRange): PolicyFinding | undefined {
  const parts = isObject(duration) ? duration : {};
  if ([duration, parts.Unit, parts.Value].some(isIntrinsic)) return unknownTtl('TtlDuration', range);
  let ttl: Ttl;
  try {
    ttl = fromTtlDuration(duration as ReceivedTtlDuration | undefined);
  } catch {
    return { rule: 'ttl-invalid', level: 'problem', details: { duration } };
  }
  if (ttl.isNone) return { rule: 'no-ttl', level: 'problem', details: range };
  const { minimum, maximum } = range;
  if (maximum && exceeds(ttl, maximum))
    return { rule: 'ttl-over-maximum', level: 'problem', details: { ttl, maximum } };
  if (minimum && exceeds(minimum, ttl))
    return { rule: 'ttl-under-minimum', level: 'problem', details: { ttl, minimum } };
  return undefined;
}

function unknownTtl(property: string, range: TtlRange): PolicyFinding {
  return { rule: 'ttl-unknown', level: 'not-checked', details: { property, ...range } };
}

function checkTable(properties: Properties): PolicyFinding | undefined {
  const { TimeToLiveSpecification: specification, GlobalTableSourceArn } = properties;
  if (GlobalTableSourceArn !== undefined && specification === undefined) {
    return { rule: 'table-ttl-in-other-account', level: 'not-checked', details: {} };
  }
  const enabled = isObject(specification) ? specification.Enabled : undefined;
  if (isIntrinsic(specification) || isIntrinsic(enabled)) {
    return { rule: 'table-ttl-unknown', level: 'not-checked', details: {} };
  }
  return isTrue(enabled) ? undefined : { rule: 'table-no-ttl', level: 'problem', details: {} };
}

import { isIntrinsic } from '../cdk/rendered';
import { isTrue } from '../core/group-state';
import { isObject } from '../core/problems';
import { FEATURE_GROUP_TYPE, TABLE_TYPES, TTL_RESOURCE_TYPE } from '../core/resource-types';
import { exceeds, type Ttl } from '../core/ttl';
import { fromTtlDuration, type ReceivedTtlDuration } from '../core/ttl-duration';
import { finding, type PolicyFinding, type TtlRange } from './rules';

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
  if (!isObject(config)) return finding('resource-unreadable', {});
  const enabled = enabledIn(config);
  if (isIntrinsic(enabled)) return checkTtl(config.TtlDuration, range) && unknownTtl('EnableOnlineStore', range);
  return isTrue(enabled) ? checkTtl(config.TtlDuration, range) : undefined;
}

/** Takes a group's rendered properties. True as well if only the deployment will tell. */
export function mayHaveOnlineStore(properties: Properties): boolean {
  const { OnlineStoreConfig: config } = properties;
  return [properties, config, enabledIn(config)].some(isIntrinsic) || isTrue(enabledIn(config));
}

/** The L1 passes this object through unchanged, so a key in camel case must not count as "no online store". */
function enabledIn(config: unknown): unknown {
  return isObject(config) ? (config.EnableOnlineStore ?? config.enableOnlineStore) : undefined;
}

function checkTtl(duration: unknown, range: TtlRange): PolicyFinding | undefined {
  const parts = isObject(duration) ? duration : {};
  if ([duration, parts.Unit, parts.Value].some(isIntrinsic)) return unknownTtl('TtlDuration', range);
  let ttl: Ttl;
  try {
    ttl = fromTtlDuration(duration as ReceivedTtlDuration | undefined);
  } catch {
    return finding('ttl-invalid', { duration });
  }
  if (ttl.isNone) return finding('no-ttl', range);
  const { minimum, maximum } = range;
  if (maximum && exceeds(ttl, maximum)) return finding('ttl-over-maximum', { ttl, maximum });
  if (minimum && exceeds(minimum, ttl)) return finding('ttl-under-minimum', { ttl, minimum });
  return undefined;
}

function unknownTtl(property: string, range: TtlRange): PolicyFinding {
  return finding('ttl-unknown', { property, ...range });
}

function checkTable(properties: Properties): PolicyFinding | undefined {
  const { TimeToLiveSpecification: specification, GlobalTableSourceArn } = properties;
  if (GlobalTableSourceArn !== undefined && specification === undefined) {
    return finding('table-ttl-in-other-account', {});
  }
  const enabled = isObject(specification) ? specification.Enabled : undefined;
  if (isIntrinsic(specification) || isIntrinsic(enabled)) {
    return finding('table-ttl-unknown', {});
  }
  return isTrue(enabled) ? undefined : finding('table-no-ttl', {});
}

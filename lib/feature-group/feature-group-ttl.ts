import { createHash } from 'node:crypto';
import { Lazy, Stack, type aws_sagemaker as sagemaker } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { injectProps } from '../cdk/inject-props';
import { isToken, surelyDiffer } from '../cdk/tokens';
import { misspeltPropProblems } from '../core/misspelt-props';
import { isObject, refuseProblems, show } from '../core/problems';
import type { Ttl } from '../core/ttl';
import { toTtlDuration } from '../core/ttl-duration';
import { ttlProblems } from '../core/ttl-rules';
import { findCfnGroup } from './identity';
import { checkOfflineStores } from './offline-store-checks';
import { groupOverrideProblems } from './override-checks';
import { addTtlResource } from './ttl-resource';

/** Properties of a `FeatureGroupTtl`. */
export interface FeatureGroupTtlProps {
  /** An imported group or a `CfnFeatureGroup`, with an online store, in this stack's account and region. */
  readonly featureGroup: sagemaker.IFeatureGroupRef;

  /**
   * The default TTL to set, or `Ttl.none()` to remove it.
   *
   * A change applies only to later writes. They take it at once, whatever an enforcer's waiting period.
   */
  readonly ttl: Ttl;
}

/**
 * Manages the default TTL of a feature group that was made elsewhere, and nothing else about it.
 *
 * It never deletes the group. Removing it leaves an imported group's TTL as it is.
 *
 * @example
 * const customers = FeatureGroupWithTtl.fromFeatureGroupName(this, 'Customers', 'customers');
 * new FeatureGroupTtl(this, 'CustomersTtl', { featureGroup: customers, ttl: Ttl.days(30) });
 */
export class FeatureGroupTtl extends Construct {
  /** The id under which a property injector for this construct is registered. */
  public static readonly PROPERTY_INJECTION_ID: string = 'cdk-feature-store-ttl.FeatureGroupTtl';

  /** The group whose TTL this construct manages. */
  public readonly featureGroup: sagemaker.IFeatureGroupRef;

  /** The default TTL, as declared. */
  public readonly ttl: Ttl;

  public constructor(scope: Construct, id: string, props: FeatureGroupTtlProps) {
    props = injectProps(FeatureGroupTtl.PROPERTY_INJECTION_ID, props, { scope, id });
    super(scope, id);
    const { featureGroup: group, ttl } = { ...props };
    refuseProblems(this.node.path, [
      ...ttlProblems('ttl', ttl, isToken),
      ...groupProblems(group, Stack.of(this)),
      ...misspeltPropProblems('', { ...props }, ['featureGroup', 'ttl']),
    ]);
    this.featureGroup = group;
    this.ttl = ttl;

    const cfnGroup = findCfnGroup(group);
    addTtlResource(this, 'Resource', {
      group,
      ttl,
      trigger: cfnGroup && Lazy.uncachedString({ produce: () => digestOfUpdatableProperties(cfnGroup) }),
    });
    if (cfnGroup) this.declareOn(cfnGroup, ttl);
    if (cfnGroup?.offlineStoreConfig) checkOfflineStores(this);
  }

  /** Writes the TTL into the group's own resource too, so that a new group has it from the first write. */
  private declareOn(cfnGroup: sagemaker.CfnFeatureGroup, ttl: Ttl): void {
    const config: unknown = cfnGroup.onlineStoreConfig;
    if (isToken(config)) return;
    const { path } = cfnGroup.node;
    const problems: string[] = [];
    if (isObject(config) && config.TtlDuration !== undefined) {
      problems.push(`${path} declares a TtlDuration itself, and a TTL has one owner. Remove that, or this construct.`);
    }
    if (isToken(ttl.amount) && cfnGroup.stack !== Stack.of(this)) {
      problems.push(`ttl is a token, which the stack of ${path} can't read. Move this construct to that stack.`);
    }
    refuseProblems(this.node.path, problems);
    if (!ttl.isNone) cfnGroup.addPropertyOverride('OnlineStoreConfig.TtlDuration', toTtlDuration(ttl));
    this.node.addValidation({ validate: () => groupOverrideProblems(cfnGroup, { ttl }) });
  }
}

function groupProblems(group: sagemaker.IFeatureGroupRef | undefined, stack: Stack): string[] {
  if (!group?.featureGroupRef) {
    return [
      `featureGroup is ${show(group)}, but must be a group. Import one with FeatureGroupWithTtl.fromFeatureGroupName().`,
    ];
  }
  return (['account', 'region'] as const)
    .filter((part) => surelyDiffer(group.env[part], stack[part]))
    .map(
      (part) =>
        `featureGroup is in ${part} ${group.env[part]}, but this stack is in ${stack[part]}. ` +
        `Put this construct in a stack in the group's ${part}.`,
    );
}

function digestOfUpdatableProperties(group: sagemaker.CfnFeatureGroup): string {
  const properties: unknown = group.stack.resolve([group.featureDefinitions, group.throughputConfig]);
  return createHash('sha256').update(JSON.stringify(properties)).digest('hex').slice(0, 16);
}

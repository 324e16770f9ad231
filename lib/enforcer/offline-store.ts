import { Stack, Stage, type aws_sagemaker as sagemaker } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import { afterAspects } from '../cdk/after-aspects';
import { isResourceOfType } from '../cdk/stacks';
import { warn } from '../cdk/warn';
import { FEATURE_GROUP_TYPE } from '../core/resource-types';
import { findCfnGroup } from '../feature-group/identity';
import { offlineStoreOf, type DeclaredOfflineStore } from '../feature-group/offline-ttl';
import { findTtlOwner, isSameGroup } from '../feature-group/ttl-owners';
import { hasOverriddenStore, placeInTemplate, placeOf, storeConfigOf, type OfflinePlace } from './offline-place';

/** What the app says about the offline store of a group. */
export interface OfflineStoreInApp {
  /** The reference that says the most about it. */
  readonly group: sagemaker.IFeatureGroupRef;
  readonly declared?: DeclaredOfflineStore;
  readonly cfnResource?: sagemaker.CfnFeatureGroup;
  /**
   * Calls `use` for each place that the app gives, or with undefined if it doesn't say. For a `CfnFeatureGroup`, that
   * is at synthesis, and never if it has no offline store.
   */
  readonly onPlaceKnown: (use: (place: OfflinePlace | undefined) => void) => void;
}

/** @param searchesApp whether to look for a `CfnFeatureGroup` with the name of an import, which is slow in a large app */
export function findOfflineStore(
  enforcer: IConstruct,
  reference: sagemaker.IFeatureGroupRef,
  searchesApp: boolean,
): OfflineStoreInApp {
  // An import or an L1 can refer to a group that this app declares.
  const owned = findTtlOwner(reference)?.group;
  const group = owned && (findCfnGroup(owned) || !offlineStoreOf(reference)) ? owned : reference;
  const declared = offlineStoreOf(group) ?? offlineStoreOf(reference);
  const cfnResource = findCfnGroup(group) ?? (searchesApp ? findCfnGroupByName(group, enforcer) : undefined);

  const onPlaceKnown: OfflineStoreInApp['onPlaceKnown'] = (use) => {
    const useOrWarn: typeof use = (place) => {
      if (!place) warnOfUnknownStore(reference);
      use(place);
    };
    if (declared || !cfnResource) useOrWarn(declared && placeOf(declared.attributes));
    if (!cfnResource) return;
    let isRead = false;
    const visit = (): void => {
      // An app can be synthesized twice, and its policies are fixed after the first time.
      if (isRead || (declared && !hasOverriddenStore(cfnResource))) return;
      isRead = true;
      const place = placeInTemplate(cfnResource, Stack.of(enforcer));
      if (place || (!declared && storeConfigOf(cfnResource) !== undefined)) useOrWarn(place);
    };
    // Another stage can be synthesized after the enforcer's.
    if (Stage.of(cfnResource) !== Stage.of(enforcer)) return visit();
    afterAspects(cfnResource, visit);
  };
  return { group, declared, cfnResource, onPlaceKnown };
}

/** An import by name can be of a `CfnFeatureGroup` in this app. */
function findCfnGroupByName(
  group: sagemaker.IFeatureGroupRef,
  enforcer: IConstruct,
): sagemaker.CfnFeatureGroup | undefined {
  const stage = Stage.of(enforcer);
  return stage?.node
    .findAll()
    .filter((one): one is sagemaker.CfnFeatureGroup => isResourceOfType(one, FEATURE_GROUP_TYPE))
    .find((one) => Stage.of(one) === stage && isSameGroup(one, group));
}

function warnOfUnknownStore(group: sagemaker.IFeatureGroupRef): void {
  warn(
    group,
    'offlineStoreUnknown',
    "The app doesn't say where this group's offline store is. The enforcer's role is allowed the group's folder in any " +
      'bucket, but no KMS key and only a Glue table with the default name. Import the group with ' +
      'FeatureGroupWithTtl.fromFeatureGroupAttributes(), and pass offlineStore.',
  );
}

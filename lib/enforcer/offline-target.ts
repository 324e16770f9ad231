import type { aws_sagemaker as sagemaker } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import type { Permission } from '../cdk/role-policies';
import { isToken } from '../cdk/tokens';
import { warn } from '../cdk/warn';
import { misspeltPropProblems } from '../core/misspelt-props';
import { isObject, refuseProblems, show } from '../core/problems';
import { exceeds, isTtl, type Ttl } from '../core/ttl';
import { ttlProblems } from '../core/ttl-rules';
import { nameForAnyStack } from '../feature-group/identity';
import { checkOfflineStores } from '../feature-group/offline-store-checks';
import { findTtlOwner, groupNameKey } from '../feature-group/ttl-owners';
import { mayBeIceberg, offlinePermissions } from './offline-permissions';
import { storeConfigOf, type OfflinePlace } from './offline-place';
import { findOfflineStore } from './offline-store';
import { offlineSettings } from './store-settings';
import { subjectProblems } from './subjects';
import type { Target } from './target';

/** How an enforcer looks after a feature group. */
export interface EnforcedFeatureGroupOptions {
  /**
   * How long a row stays in the offline store, counted from its event time. For a group that was created elsewhere.
   *
   * @default - the group's `offlineStore.ttl`. Without that, the offline store is left alone.
   */
  readonly offlineTtl?: Ttl;

  /**
   * For each kind of identifier, the feature that holds it, such as `{ user: 'user_id' }`. An erasure request for that
   * subject removes the matching records and offline rows. With subjects, the group needs no TTL.
   *
   * @default - nobody is erased from this group
   */
  readonly subjects?: { [subject: string]: string };
}

export interface OfflineAccess {
  readonly permissions: readonly Permission[];
  readonly needsWorkGroup: boolean;
}

export interface OfflineTarget extends Target {
  /** Calls `allow` for each place that the app gives for the store. For a `CfnFeatureGroup`, that is at synthesis. */
  onAccessKnown(allow: (access: OfflineAccess) => void): void;
}

/** Undefined if the group has no offline TTL. */
export function offlineTarget(
  enforcer: IConstruct,
  reference: sagemaker.IFeatureGroupRef,
  options: EnforcedFeatureGroupOptions,
  isEnforcing: boolean,
): OfflineTarget | undefined {
  const { path } = enforcer.node;
  refuseProblems(path, optionProblems(options));
  const given = options.offlineTtl?.isNone ? undefined : options.offlineTtl;
  const { group, declared, cfnResource, onPlaceKnown } = findOfflineStore(enforcer, reference, given !== undefined);

  const { node } = reference;
  if (options.offlineTtl && declared?.ttl) {
    refuseProblems(path, [`${node.path} has an offlineStore.ttl, so offlineTtl would be a second limit. Remove one.`]);
  }
  if (given && cfnResource && storeConfigOf(cfnResource) === undefined) {
    refuseProblems(path, [`${node.path} has no offline store. Remove offlineTtl.`]);
  }
  const ttl = declared?.ttl ?? given;
  if (!ttl) return undefined;

  checkOfflineStores(enforcer);
  let finalPlace: OfflinePlace | undefined;
  const accessTo = (place: OfflinePlace | undefined): OfflineAccess => {
    finalPlace = place;
    return {
      permissions: offlinePermissions(group, place, isEnforcing),
      needsWorkGroup: isEnforcing && mayBeIceberg(place),
    };
  };
  node.addValidation({ validate: () => warnOfShortTtl(reference, ttl) });
  return {
    store: 'offline',
    name: nameForAnyStack(group),
    nameKey: groupNameKey(group),
    resource: reference,
    cfnResource,
    ttl,
    declaredBy: declared?.ttl && group,
    permissions: [],
    storeSettings: () => offlineSettings(finalPlace),
    onAccessKnown: (allow) => onPlaceKnown((place) => allow(accessTo(place))),
  };
}

function optionProblems(options: unknown): string[] {
  if (!isObject(options) || isTtl(options)) {
    return [`the options are ${show(options)}. Pass an object such as { offlineTtl: Ttl.days(90) }.`];
  }
  const { offlineTtl, subjects, ttl } = options;
  if (ttl !== undefined) {
    return [
      'addFeatureGroup() has no option named ttl. Set the online TTL on the feature group. For the offline store, pass offlineTtl here.',
    ];
  }
  return [
    ...misspeltPropProblems('', options, ['offlineTtl', 'subjects']),
    ...subjectProblems(subjects),
    ...(offlineTtl === undefined ? [] : ttlProblems('offlineTtl', offlineTtl, isToken)),
  ];
}

function warnOfShortTtl(group: sagemaker.IFeatureGroupRef, offline: Ttl): string[] {
  const online = findTtlOwner(group)?.ttl;
  if (online && !isToken(online.amount) && !isToken(offline.amount) && exceeds(online, offline)) {
    warn(
      group,
      'offlineTtlShorterThanOnline',
      `The offline TTL (${offline.toString()}) is shorter than the online TTL (${online.toString()}). The online store ` +
        "will serve records whose history is gone, so training data can't reproduce them. Check both limits.",
    );
  }
  return [];
}

import type { aws_dynamodb as dynamodb, aws_sagemaker as sagemaker, Stack } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import type { ErasureTarget } from '../core/enforcer-config';
import { findCfnGroup, nameForAnyStack, policyArns } from '../feature-group/identity';
import { groupNameKey } from '../feature-group/ttl-owners';
import { offlineErasurePermissions, onlineErasurePermissions, tableErasurePermissions } from './erasure-permissions';
import { mayBeIceberg } from './offline-permissions';
import { findOfflineStore } from './offline-store';
import type { OfflineAccess } from './offline-target';
import { onlineKeyArns } from './online-target';
import { subjectFeatureProblems, type Subjects } from './subjects';
import { tableReference } from './table-target';
import type { NamedStore } from './target';

/** A group or a table from which an enforcer erases people. */
export interface ErasedResource extends NamedStore {
  readonly targets: readonly ErasureTarget[];
  /** Calls `allow` with what the erasure's role needs. For a `CfnFeatureGroup`, some of that is at synthesis. */
  onAccessKnown(allow: (access: OfflineAccess) => void): void;
}

/** Both stores are targets, whatever the app says of them. Only the live group shows that it has no history. */
export function erasedGroup(
  enforcer: IConstruct,
  reference: sagemaker.IFeatureGroupRef,
  subjects: Subjects,
  isEnforcing: boolean,
): ErasedResource {
  const offline = findOfflineStore(enforcer, reference, true);
  const { group } = offline;
  const cfnResource = offline.cfnResource ?? findCfnGroup(reference);
  if (cfnResource) enforcer.node.addValidation({ validate: () => subjectFeatureProblems(cfnResource, subjects) });
  const [name, path] = [nameForAnyStack(group), reference.node.path];
  return {
    ...{ store: 'online', resource: reference, cfnResource, nameKey: groupNameKey(group) },
    targets: (['online', 'offline'] as const).map((store) => ({ store, name, path, subjects })),
    onAccessKnown(allow) {
      const permissions = onlineErasurePermissions(policyArns(group), onlineKeyArns(reference, group), isEnforcing);
      allow({ permissions, needsWorkGroup: false });
      offline.onPlaceKnown((place) =>
        allow({
          permissions: offlineErasurePermissions(group, place, isEnforcing),
          needsWorkGroup: isEnforcing && mayBeIceberg(place),
        }),
      );
    },
  };
}

export function erasedTable(
  stack: Stack,
  table: dynamodb.ITable,
  subjects: Subjects,
  isEnforcing: boolean,
): ErasedResource {
  const { name, arn, ...named } = tableReference(stack, table);
  return {
    ...named,
    targets: [{ store: 'table', name, path: table.node.path, subjects }],
    onAccessKnown: (allow) =>
      allow({ permissions: tableErasurePermissions(table, arn, isEnforcing), needsWorkGroup: false }),
  };
}

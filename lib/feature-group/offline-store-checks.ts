import type { CfnResource } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import { tryRender, type RenderedResource } from '../cdk/rendered';
import { isResourceOfType } from '../cdk/stacks';
import { FEATURE_GROUP_TYPE } from '../core/resource-types';
import { duplicateTableProblems } from './glue-table-rules';
import { lifecycleProblems } from './lifecycle-rules';

const IS_CHECKED = Symbol.for('cdk-feature-store-ttl.offlineStoresChecked');

/** What these checks read of a group's template. Any value may be an intrinsic instead. */
interface GroupProperties {
  readonly FeatureGroupName?: unknown;
  readonly OfflineStoreConfig?: {
    readonly S3StorageConfig?: { readonly S3Uri?: unknown };
    readonly TableFormat?: unknown;
    readonly DisableGlueTableCreation?: unknown;
    readonly DataCatalogConfig?: { readonly Database?: unknown; readonly TableName?: unknown };
  };
}

export interface RenderedGroup extends RenderedResource<GroupProperties> {
  readonly group: CfnResource;
}

/** Checks the offline stores of the whole app against each other and against its buckets, once, at synthesis. */
export function checkOfflineStores(construct: IConstruct): void {
  const app = construct.node.root;
  if (IS_CHECKED in app) return;
  Object.defineProperty(app, IS_CHECKED, { value: true });
  app.node.addValidation({
    validate: () => {
      const constructs = app.node.findAll();
      const groups = constructs
        .filter((node) => isResourceOfType(node, FEATURE_GROUP_TYPE))
        .map((group) => ({ group, ...tryRender<GroupProperties>(group) }));
      return [...duplicateTableProblems(groups), ...lifecycleProblems(groups, constructs)];
    },
  });
}

import { Annotations, type CfnResource } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import { warn } from '../cdk/warn';
import { show } from '../core/problems';
import { isTtlOff, listed, regionsOf, type IndexTemplate, type TableTemplate } from './table-template';

/** Reports settings that are valid but may have an unexpected effect on TTL. Call it only from a validation. */
export function warnAboutTable(table: IConstruct, resource: CfnResource, template: TableTemplate): void {
  if (isTtlOff(template)) return;
  const name = template.TimeToLiveSpecification?.AttributeName;
  if (typeof name === 'string') warnAboutIndexes(table, name, template);
  const regions = regionsOf(resource, template);
  if (regions.length > 1) {
    Annotations.of(table).addInfoV2(
      'cdk-feature-store-ttl:replicatedTtlDeletes',
      `The replicas in ${regions.join(', ')} share one TTL. A TTL delete is free in the region that makes it, and ` +
        'costs a replicated write in each other one. Allow for those writes in any provisioned capacity.',
    );
  }
}

function warnAboutIndexes(table: IConstruct, name: string, template: TableTemplate): void {
  const lacksAttribute = ({ KeySchema, Projection }: IndexTemplate): boolean =>
    (Projection?.ProjectionType === 'KEYS_ONLY' || Projection?.ProjectionType === 'INCLUDE') &&
    !listed(Projection.NonKeyAttributes).includes(name) &&
    ![...listed(KeySchema), ...listed(template.KeySchema)].some(({ AttributeName }) => AttributeName === name);
  for (const { IndexName } of listed(template.GlobalSecondaryIndexes).filter(lacksAttribute)) {
    warn(
      table,
      'ttlAttributeNotProjected',
      `The index ${show(IndexName)} doesn't project ${show(name)}, so its readers can't tell expired items from ` +
        'live ones until DynamoDB deletes them. Use ProjectionType.INCLUDE, and add it to nonKeyAttributes.',
    );
  }
}

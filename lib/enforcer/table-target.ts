import { Stack, type aws_dynamodb as dynamodb } from 'aws-cdk-lib';
import type { Permission } from '../cdk/role-policies';
import { isToken, nameKey } from '../cdk/tokens';
import { matchesOf } from '../core/item-selection';
import { SIGNATURE_ATTRIBUTES } from '../core/item-signatures';
import { fitsPolicy } from '../core/store-rules';
import type { Ttl } from '../core/ttl';
import { primaryOf } from '../table/replica-stream';
import { tableSettings } from './store-settings';
import { declaredAttributesOf, findCfnTable, fixedNameOf, type CfnAnyTable } from './table-identity';
import { selectionOf } from './table-items';
import type { EnforcedTableOptions } from './table-options';
import type { Target } from './target';

export interface TableTarget extends Target {
  readonly resource: dynamodb.ITable;
  /** The only attributes that the enforcer may read or write. Absent if synthesis doesn't know them all. */
  readonly attributes?: readonly string[];
  readonly isEnforcing: boolean;
}

const READ_ACTIONS = [
  'dynamodb:DescribeTable',
  'dynamodb:DescribeTimeToLive',
  'dynamodb:DescribeContinuousBackups',
  'dynamodb:ListTagsOfResource',
  'dynamodb:Scan',
];

export function tableTarget(
  stack: Stack,
  table: dynamodb.ITable,
  options: EnforcedTableOptions & { readonly ttl: Ttl },
  isEnforcing: boolean,
): TableTarget {
  const { ttl, fromAttribute, convert, allowGlobalTable } = options;
  const { arn, ...named } = tableReference(stack, table);
  const { cfnResource } = named;
  const declared = isToken(fromAttribute) ? undefined : declaredAttributesOf(table);
  const items = selectionOf(options.items);
  const judgedBy = [...(fromAttribute ? [fromAttribute] : []), ...matchesOf(items).map(({ attribute }) => attribute)];
  const attributes = declared && [...new Set([...declared, ...judgedBy, ...SIGNATURE_ATTRIBUTES])];
  return {
    ...named,
    ttl,
    fromAttribute,
    convert,
    items,
    allowGlobalTable,
    attributes,
    isEnforcing,
    storeSettings: () => tableSettings({ cfnResource, fromAttribute, items }),
    permissions: [
      // One statement, so that a role has room for more tables. A request that describes has none of the condition keys.
      {
        actions: isEnforcing ? [...READ_ACTIONS, 'dynamodb:GetItem', 'dynamodb:UpdateItem'] : READ_ACTIONS,
        resources: [arn],
        conditions: attributes && onlyAttributes(attributes),
      },
      tableKeyPermission(table),
    ],
  };
}

/** A table as an enforcer in `stack` has to name it. */
export function tableReference(
  stack: Stack,
  table: dynamodb.ITable,
): Pick<TableTarget, 'store' | 'name' | 'nameKey' | 'resource'> & { arn: string; cfnResource?: CfnAnyTable } {
  const cfnResource = findCfnTable(table);
  const fixedName = fixedNameOf(table);
  // A replica's attributes refer to a stack in another region, which CloudFormation can't do.
  const replicaName = primaryOf(table) && fixedName;
  const name = replicaName ?? table.tableName;
  const arn = replicaName
    ? stack.formatArn({ service: 'dynamodb', resource: 'table', resourceName: name })
    : table.tableArn;
  // Unlike a group's name, a table's name is case-sensitive.
  const key = fixedName ?? cfnResource?.node.addr ?? nameKey(name, Stack.of(table));
  return { store: 'table', name, nameKey: key, resource: table, cfnResource, arn };
}

export function tableKeyPermission({ encryptionKey }: dynamodb.ITable): Permission {
  return {
    actions: ['kms:Decrypt'],
    resources: encryptionKey ? [encryptionKey.keyArn] : [],
    conditions: { StringLike: { 'kms:ViaService': 'dynamodb.*' } },
  };
}

/** Without the last two conditions, a request that names no attribute could still return whole items. */
function onlyAttributes(attributes: readonly string[]): Permission['conditions'] {
  // IAM would read "${...}" in a name as a policy variable.
  const names = attributes.map((name) => name.replaceAll('${', '${$$}{'));
  return {
    // The condition must name every attribute, so it is left out if a policy can't hold one of the names.
    ...(names.every(fitsPolicy) && { 'ForAllValues:StringEquals': { 'dynamodb:Attributes': names } }),
    StringEqualsIfExists: { 'dynamodb:Select': 'SPECIFIC_ATTRIBUTES', 'dynamodb:ReturnValues': 'NONE' },
  };
}

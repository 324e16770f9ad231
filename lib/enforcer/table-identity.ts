import { Reference, Tokenization, type aws_dynamodb as dynamodb, type CfnResource } from 'aws-cdk-lib';
import { isResourceOfType } from '../cdk/stacks';
import { isToken } from '../cdk/tokens';
import { TABLE_TYPES } from '../core/resource-types';
import { primaryOf } from '../table/replica-stream';
import { tableResourceOf } from '../table/table-template';

/** The L1 of a `Table` or a `TableV2`. The members that the enforcer reads are the same in both. */
export type CfnAnyTable = CfnResource &
  Pick<dynamodb.CfnGlobalTable, 'tableName' | 'keySchema' | 'timeToLiveSpecification'>;

/** The L1 of a table, of a `replica()`, or of an import by the name or ARN attribute of a table in this app. */
export function findCfnTable(table: dynamodb.ITable): CfnAnyTable | undefined {
  const referenced = [table.tableName, table.tableArn]
    .map((text) => Tokenization.reverseString(text))
    .flatMap((fragments) => (fragments.length === 1 ? fragments.tokens : []))
    .filter((token) => Reference.isReference(token))
    .map(({ target }) => target)
    .find((target) => TABLE_TYPES.some((type) => isResourceOfType(target, type)));
  return (tableResourceOf(table) ?? tableResourceOf(primaryOf(table)) ?? referenced) as CfnAnyTable | undefined;
}

/** The table's name, if synthesis knows it. */
export function fixedNameOf(table: dynamodb.ITable): string | undefined {
  return [findCfnTable(table)?.tableName, table.tableName].find((name) => name !== undefined && !isToken(name));
}

/** The names of the keys and of the TTL attribute, if the table's props give them all as plain text. */
export function declaredAttributesOf(table: dynamodb.ITable): string[] | undefined {
  const { keySchema, timeToLiveSpecification } = findCfnTable(table) ?? {};
  if (!Array.isArray(keySchema)) return undefined;
  const names = [...keySchema, timeToLiveSpecification].map(
    (one) => (one as { attributeName?: unknown } | undefined)?.attributeName,
  );
  return names.every((name): name is string => typeof name === 'string' && !isToken(name)) ? names : undefined;
}

import type { CfnResource } from 'aws-cdk-lib';
import { isIntrinsic } from '../cdk/rendered';
import { mayShareEnvironment } from '../cdk/stacks';
import { isTrue } from '../core/group-state';
import type { RenderedGroup } from './offline-store-checks';

/** A Glue table that SageMaker creates under a name from the template. */
interface NamedTable {
  readonly group: CfnResource;
  readonly name: string;
  /** False if the name has an intrinsic function, which can have another value in another stack. */
  readonly isLiteral: boolean;
  readonly condition?: string;
}

/** Refuses two groups that create one Glue table. SageMaker would fail the second group. */
export function duplicateTableProblems(groups: readonly RenderedGroup[]): string[] {
  const tables = groups.flatMap((group) => namedTableOf(group) ?? []);
  return tables.flatMap((table, index) => {
    const first = tables.slice(0, index).find((other) => isSameTable(table, other));
    return first
      ? `${first.group.node.path} and ${table.group.node.path} both create the Glue table ${table.name}, and ` +
          'SageMaker fails a group whose table already exists. Give each its own offlineStore.dataCatalog.tableName, ' +
          'or leave dataCatalog out.'
      : [];
  });
}

function namedTableOf({ group, Properties, Condition }: RenderedGroup): NamedTable | undefined {
  const { DataCatalogConfig: names, DisableGlueTableCreation: isDisabled } = Properties?.OfflineStoreConfig ?? {};
  if (!names?.TableName || isTrue(isDisabled) || isIntrinsic(isDisabled)) return undefined;
  const parts = [names.Database, names.TableName];
  // Glue stores names in lower case.
  const name = parts.map((part) => (typeof part === 'string' ? part.toLowerCase() : JSON.stringify(part))).join('.');
  return { group, name, isLiteral: parts.every((part) => typeof part === 'string'), condition: Condition };
}

function isSameTable(a: NamedTable, b: NamedTable): boolean {
  if (a.name !== b.name) return false;
  const isSameStack = a.group.stack === b.group.stack;
  // Two different conditions may never be true together.
  if (a.condition && b.condition && !(isSameStack && a.condition === b.condition)) return false;
  return isSameStack || (a.isLiteral && mayShareEnvironment(a.group.stack, b.group.stack));
}

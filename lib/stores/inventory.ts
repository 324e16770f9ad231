import { DescribeTableCommand, paginateListTables } from '@aws-sdk/client-dynamodb';
import { hasOnlineStore } from '../core/group-state';
import type { StoreKind } from '../core/report';
import { listAll } from '../engine/concurrency';
import { ignoring } from '../engine/errors';
import { describeGroup, listGroupNames, listTags, type DescribedGroup } from './online/describe-group';
import type { AccountRegion, StoreClients } from './store';
import { listTableTags } from './table/tags';

export interface AuditEnvironment extends AccountRegion {
  readonly clients: StoreClients;
}

export type ResourceKind = 'group' | 'table';

/** What an audit needs to know of a group or table before it checks it. Sizes are AWS's estimates. */
export interface Description {
  readonly arn: string;
  readonly stores: readonly StoreKind[];
  /** Of the online store or the table. */
  readonly bytes?: number;
  readonly items?: number;
  readonly replicaRegions?: readonly string[];
  readonly group?: DescribedGroup;
}

/** How to find the resources of one kind. */
interface Inventory {
  /** The subject of a sentence. */
  readonly listName: string;
  /** The store under which a resource is reported if it can't be described. */
  readonly usualStore: StoreKind;
  list(environment: AuditEnvironment): Promise<string[]>;
  /** Undefined if it has been deleted since the listing. */
  describe(environment: AuditEnvironment, name: string): Promise<Description | undefined>;
  tags(environment: AuditEnvironment, arn: string): Promise<ReadonlyMap<string, string>>;
}

const PAGE_SIZE = 100;

const GROUPS: Inventory = {
  listName: 'The list of feature groups',
  usualStore: 'online',
  list: ({ clients }) => listGroupNames(clients.sagemaker),
  describe: async ({ clients }, name) => {
    const group = await describeGroup(clients.sagemaker, name);
    if (!group) return undefined;
    // A group that shows neither store still gets a row, which says so.
    const stores: StoreKind[] = hasOnlineStore(group) || !group.OfflineStoreConfig ? ['online'] : [];
    if (group.OfflineStoreConfig) stores.push('offline');
    return { arn: group.FeatureGroupArn, stores, bytes: group.OnlineStoreTotalSizeBytes, group };
  },
  tags: ({ clients }, arn) => listTags(clients.sagemaker, arn),
};

const TABLES: Inventory = {
  listName: 'The list of DynamoDB tables',
  usualStore: 'table',
  list: ({ clients }) =>
    listAll(paginateListTables({ client: clients.dynamoDb, pageSize: PAGE_SIZE }, {}), (page) => page.TableNames),
  describe: async ({ clients }, TableName) => {
    const request = new DescribeTableCommand({ TableName });
    const { Table } = (await clients.dynamoDb.send(request).catch(ignoring('ResourceNotFoundException'))) ?? {};
    const replicaRegions = Table?.Replicas?.map(({ RegionName }) => String(RegionName));
    const size = { bytes: Table?.TableSizeBytes, items: Table?.ItemCount };
    return Table && { arn: String(Table.TableArn), stores: ['table'], ...size, replicaRegions };
  },
  tags: ({ clients }, arn) => listTableTags(clients.dynamoDb, arn),
};

export const INVENTORIES: Readonly<Record<ResourceKind, Inventory>> = { group: GROUPS, table: TABLES };

import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { SageMakerFeatureStoreRuntimeClient } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import type { StoreKind } from '../../core/report';
import type { Ttl } from '../../core/ttl';
import type { TableTarget } from '../backfill/inspect-table';
import { tableRetention } from '../backfill/table-store';
import type { WorkGroup } from '../offline/athena';
import type { OfflineClients } from '../offline/inspect';
import { OfflineRetention } from '../offline/offline-store';
import { OnlineRetention } from '../online/online-store';
import type { Journal } from '../sweep/journal';
import type { RetentionWork } from './store';

export interface StoreClients extends OfflineClients {
  readonly records: SageMakerFeatureStoreRuntimeClient;
  readonly dynamoDb: DynamoDBClient;
}

/** The work that keeps one store within its limit. Only deleting needs a journal or a workgroup. */
export function retentionFor(
  clients: StoreClients,
  target: TableTarget & { readonly store: StoreKind; readonly ttl: Ttl },
  { journal, workGroup }: { journal?: Journal; workGroup?: WorkGroup } = {},
): RetentionWork {
  const { store, name, ttl } = target;
  if (store === 'table') return tableRetention(clients.dynamoDb, target);
  if (store === 'offline') return new OfflineRetention(clients, name, workGroup);
  return new OnlineRetention({ ...clients, name, ttl, journal });
}

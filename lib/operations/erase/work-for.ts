import type { StoreKind } from '../../core/report';
import type { WorkGroup } from '../../stores/offline/athena';
import type { StoreClients } from '../../stores/store';
import { OfflineEraser } from './offline/eraser';
import { OnlineEraser } from './online';
import { TableEraser } from './table';
import { Erasure, type ErasureFiles } from './work';

/** One store, and the features or attributes in it that hold identifiers. */
export interface ErasureSpec {
  readonly store: StoreKind;
  /** The name or ARN of the group or the table. */
  readonly name: string;
  /** In the order of `People.attributes`. */
  readonly attributes: readonly string[];
}

/** The work that erases people from one store. Only erasing from Iceberg needs a workgroup. */
export function erasureFor(
  clients: StoreClients,
  { store, name, attributes }: ErasureSpec,
  files: ErasureFiles,
  workGroup?: WorkGroup,
): Erasure {
  if (store === 'table') return new Erasure(new TableEraser(clients.dynamoDb, name, attributes), files);
  if (store === 'online') return new Erasure(new OnlineEraser(clients, name, attributes), files);
  return new Erasure(new OfflineEraser(clients, name, attributes, workGroup), files);
}

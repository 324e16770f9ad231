import { FakeClock } from '../support/fake-clock';
import { TaggedTable } from '../support/tagged-table';
import { runErasure, type ErasureOptions } from './scene';

/** A table in process with the key `id`, and no TTL. */
export function tableScene(items: Record<string, object> = {}) {
  const table = new TaggedTable(new FakeClock()).put(items);
  table.ttl = { TimeToLiveStatus: 'DISABLED' };
  const eraseAll = (lists: string[][], options?: ErasureOptions, attributes = ['user']) =>
    runErasure({ dynamoDb: table.client }, { store: 'table', name: 'carts', attributes }, table.clock, lists, options);
  return {
    table,
    eraseAll,
    erase: (options?: ErasureOptions, attributes?: string[]) => eraseAll([['ann']], options, attributes),
    addIndex: (AttributeName: string, AttributeType = 'S', settings = {}) => {
      const KeySchema = [{ AttributeName, KeyType: 'HASH' }];
      const index = { IndexName: `by-${AttributeName}`, KeySchema, IndexStatus: 'ACTIVE', ...settings };
      table.description.AttributeDefinitions.push({ AttributeName, AttributeType });
      (table.description.GlobalSecondaryIndexes ??= []).push(index);
    },
  };
}

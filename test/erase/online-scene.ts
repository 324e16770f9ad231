import type { Assumptions } from '../../lib/testing/assumptions';
import { FakeClock } from '../support/fake-clock';
import { answeredBy, inProcessStore } from '../support/in-process';
import { runErasure, type ErasureOptions } from './scene';

export const DAY = 86_400_000;

/** The group `g` in the local store, with the record identifier `id` and the feature `owner`. */
export async function onlineScene(
  assumptions: Partial<Assumptions> = {},
  { idType = 'String', timeType = 'String', ownerType = 'String' } = {},
) {
  const clock = new FakeClock();
  const store = inProcessStore(clock, { assumptions });
  const FeatureGroupName = 'g';
  const types = { id: idType, at: timeType, owner: ownerType };
  await store.call('CreateFeatureGroup', {
    ...{ FeatureGroupName, RecordIdentifierFeatureName: 'id', EventTimeFeatureName: 'at' },
    FeatureDefinitions: Object.entries(types).map(([FeatureName, FeatureType]) => ({ FeatureName, FeatureType })),
    OnlineStoreConfig: { EnableOnlineStore: true },
    OfflineStoreConfig: { S3StorageConfig: { S3Uri: 's3://history' } },
    RoleArn: 'arn:aws:iam::123456789012:role/writer',
  });
  const timeOf = (offset: number) =>
    timeType === 'String' ? new Date(clock.now() + offset).toISOString() : String((clock.now() + offset) / 1_000);
  const calls: { operation: string; input: any }[] = [];
  const hooks: Partial<Record<'before' | 'after', (operation: string, inputOrAnswer: any) => unknown>> = {};
  const records = answeredBy(store.records, async (operation, input) => {
    calls.push({ operation, input });
    const answer = (await hooks.before?.(operation, input)) === 'ignore' ? {} : await store.call(operation, input);
    return hooks.after?.(operation, answer) ?? answer;
  });
  const list = async (NextToken?: string): Promise<string[]> => {
    const page: any = await store.call('ListRecords', { FeatureGroupName, IncludeSoftDeletedRecords: true, NextToken });
    return [...page.RecordIdentifiers, ...(page.NextToken ? await list(page.NextToken) : [])].sort();
  };
  return {
    ...{ clock, store, calls, hooks, list },
    deletions: () => calls.filter(({ operation }) => operation === 'DeleteRecord').map(({ input }) => input),
    put: (id: string, { offset = -DAY, owner = 'nobody', TtlDuration = undefined as object | undefined } = {}) => {
      const Record = Object.entries({ id, at: timeOf(offset), owner }).map(([FeatureName, ValueAsString]) => ({
        FeatureName,
        ValueAsString,
      }));
      return store.call('PutRecord', { FeatureGroupName, Record, TtlDuration });
    },
    softDelete: (id: string, offset = 0) =>
      store.call('DeleteRecord', { FeatureGroupName, RecordIdentifierValueAsString: id, EventTime: timeOf(offset) }),
    erase: (identifiers: string[], options?: ErasureOptions, attributes = ['id']) =>
      runErasure(
        { sagemaker: store.sagemaker, records },
        { store: 'online', name: 'g', attributes },
        clock,
        [identifiers],
        options,
      ),
  };
}

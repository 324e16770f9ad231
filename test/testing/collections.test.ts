import { FeatureGroupName, GROUP, record, refusal, startGroup, startStore, T0 } from './fixture';

const feature = (FeatureName: string, FeatureType: string, CollectionType?: string, Dimension?: number) => ({
  FeatureName,
  FeatureType,
  CollectionType,
  CollectionConfig: Dimension === undefined ? undefined : { VectorConfig: { Dimension } },
});
const KEYS = [feature('id', 'String'), feature('at', 'Fractional')];
const LIST = feature('list', 'String', 'List');
const VECTOR = feature('vector', 'Fractional', 'Vector', 2);
const IN_MEMORY = {
  FeatureDefinitions: [...KEYS, LIST, feature('set', 'Integral', 'Set'), VECTOR],
  OnlineStoreConfig: { EnableOnlineStore: true, StorageType: 'InMemory' },
  OfflineStoreConfig: undefined,
};
const lists = (values: Record<string, string[]>) =>
  Object.entries(values).map(([FeatureName, ValueAsStringList]) => ({ FeatureName, ValueAsStringList }));
const withKeys = (values: object[]) => ({ Record: [...record({ id: 'a', at: T0 }), ...values] });

test('a list keeps its order and repeats, a set has each element once, and an update keeps the others', async () => {
  const { put, get, update, runtime } = await startGroup({}, IN_MEMORY);
  await put({}, withKeys(lists({ list: ['b', 'a', 'b'], set: ['1', '2', '+1', '1'], vector: ['4.2', '-6.3'] })));
  expect(await get('a')).toMatchObject(
    withKeys(lists({ list: ['b', 'a', 'b'], set: ['1', '2'], vector: ['4.2', '-6.3'] })),
  );
  await update('a', {}, { Features: lists({ list: [] }) });
  const { Records } = await runtime.batchGetRecord({
    Identifiers: [{ FeatureGroupName, RecordIdentifiersValueAsString: ['a'], FeatureNames: ['list', 'set'] }],
  });
  expect(Records?.[0].Record).toEqual(lists({ set: ['1', '2'], list: [] }));
});

test.each([
  [lists({ vector: ['1'] }), 'has 1 elements, but its Dimension is 2'],
  [lists({ set: ['1', '1.5'] }), 'set holds "1.5", which is not Integral'],
  [lists({ list: ['x'.repeat(200_000), 'x'.repeat(200_000)] }), 'at most 358400'],
  [lists({ list: ['a', 'b\n'] }), 'line break'],
  [record({ list: 'a' }), 'list needs a ValueAsStringList'],
  [[{ FeatureName: 'list', ValueAsString: 'a', ValueAsStringList: ['a'] }], 'and no ValueAsString'],
])('bad collection %# is refused', async (values, text) => {
  const { put, read } = await startGroup({}, IN_MEMORY);
  await expect(put({}, withKeys(values))).rejects.toThrow(text);
  expect(await read('a')).toBeUndefined();
});

test.each([
  [[...KEYS, VECTOR, { ...VECTOR, FeatureName: 'second' }], 'can have only one'],
  [[...KEYS, feature('v', 'String', 'Vector', 2)], 'must be Fractional'],
  [[...KEYS, feature('v', 'Fractional', 'Vector')], 'dimension is missing'],
  [[...KEYS, feature('v', 'Fractional', 'Vector', 8_193)], 'from 1 to 8192'],
  [[...KEYS, feature('v', 'Fractional', 'List', 2)], 'only a vector has one'],
  [[...KEYS, feature('v', 'String', 'Map')], 'one of List, Set, Vector'],
  [[feature('id', 'String', 'List'), KEYS[1]], 'must hold one value'],
])('bad definition %# is refused', async (FeatureDefinitions, text) => {
  const { sagemaker } = await startStore();
  const created = sagemaker.createFeatureGroup({ ...GROUP, ...IN_MEMORY, FeatureDefinitions } as never);
  await expect(created).rejects.toMatchObject(refusal('ValidationException', text));
});

test('only an in-memory group can have a collection, at creation or later', async () => {
  const addition: any = { FeatureGroupName, FeatureAdditions: [feature('added', 'String', 'Set')] };
  const { sagemaker } = await startGroup();
  await expect(sagemaker.updateFeatureGroup(addition)).rejects.toThrow('only the InMemory tier');
  const other: any = { ...GROUP, FeatureGroupName: 'other', FeatureDefinitions: [...KEYS, LIST] };
  await expect(sagemaker.createFeatureGroup(other)).rejects.toThrow('collections (list), which only the InMemory');

  const inMemory = await startGroup({}, IN_MEMORY);
  await inMemory.sagemaker.updateFeatureGroup(addition);
  const { FeatureDefinitions } = await inMemory.sagemaker.describeFeatureGroup({ FeatureGroupName });
  expect(FeatureDefinitions).toEqual([...IN_MEMORY.FeatureDefinitions, ...addition.FeatureAdditions]);
});

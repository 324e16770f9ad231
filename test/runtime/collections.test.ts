import { CollectionType, FeatureType, InputValidationError } from '../../lib/runtime';
import { IN_MEMORY, record, rejection, SCHEMA, scriptedClient, startClient, T0 } from './fixture';

const features = [
  ...SCHEMA.features,
  { name: 'seen', type: FeatureType.STRING, collectionType: CollectionType.LIST },
  { name: 'shops', type: FeatureType.INTEGRAL, collectionType: CollectionType.SET },
  { name: 'taste', type: FeatureType.FRACTIONAL, collectionType: CollectionType.VECTOR, dimension: 3 },
];
const KEYS = { id: 'a', at: T0 };

test.each<[object, object]>([
  [
    { seen: ['b', '', 'b'], taste: [0.1, -2, 1e-7] },
    { seen: ['b', '', 'b'], taste: [0.1, -2, 1e-7] },
  ],
  [{ shops: [1, 1n, '1.0', 2n ** 62n] }, { shops: [1, 2n ** 62n] }],
  [
    { shops: new Set([3, 4]), taste: new Float32Array([0.5, 0.1, 2]) },
    { shops: [3, 4], taste: [0.5, Math.fround(0.1), 2] },
  ],
  [{ seen: [], shops: null, taste: undefined }, { seen: [] }],
])('collections %# are read as they were written, by every method', async (written, read) => {
  const { client } = await startClient({ features, group: IN_MEMORY, assumptions: { emptyMembers: 'nulls' } });
  await client.put({ ...KEYS, ...written });
  await client.putMany([{ ...KEYS, ...written, id: 'b' }]);
  const found = [await client.get('a'), ...(await client.getMany(['b']))];
  expect(found.map((one) => one?.values)).toStrictEqual([
    { ...KEYS, ...read },
    { ...KEYS, ...read, id: 'b' },
  ]);
});

test('an update replaces one collection and keeps the others', async () => {
  const { client } = await startClient({ features, group: IN_MEMORY });
  await client.put({ ...KEYS, seen: ['x'], taste: [1, 2, 3] });
  await client.update({ id: 'a', seen: ['y'] });
  expect((await client.get('a'))?.values).toEqual({ ...KEYS, seen: ['y'], taste: [1, 2, 3] });
});

test.each<[object, string]>([
  [{ taste: [1, 2] }, 'taste has a length of 2, but its dimension is 3.'],
  [{ taste: new Float64Array(4) }, 'taste has a length of 4'],
  [{ taste: [] }, 'taste has a length of 0'],
  [{ taste: [[1, 2, 3]] }, 'taste has a length of 1'],
  [{ taste: [1, NaN, Infinity] }, 'taste[1] is NaN, but the feature is Fractional. Pass a finite number.'],
  [{ taste: [1, null, 3] }, 'taste[1] is null, but an element needs a value.'],
  [{ taste: Array(3) }, 'taste[0] is undefined'],
  [{ taste: '[1,2,3]' }, 'taste is "[1,2,3]", but the feature is a Vector. Pass an array.'],
  [{ seen: 'abc' }, 'but the feature is a List'],
  [{ seen: Buffer.from('abc') }, 'but the feature is a List'],
  [{ seen: ['a', 'b\nc'] }, 'seen[1] has a line break'],
  [{ seen: Array(400).fill('x'.repeat(1_000)) }, 'Its largest value is seen'],
  [{ shops: [1.5] }, 'shops[0] is 1.5, but the feature is Integral'],
  [{ note: ['a'] }, 'but the feature is a String'],
])('bad collection %# is refused before it is sent', async (values, problem) => {
  const { client, send } = scriptedClient(() => ({}), { features });
  for (const method of ['put', 'update'] as const) {
    const error = await rejection(client[method]({ ...KEYS, ...values }));
    expect([error instanceof InputValidationError, error.message]).toEqual([true, expect.stringContaining(problem)]);
  }
  expect(send).not.toHaveBeenCalled();
});

test.each([
  [{ FeatureName: 'taste', ValueAsStringList: ['1', '2'] }, 'Vector of 3 Fractional'],
  [{ FeatureName: 'shops', ValueAsStringList: ['1', 'x'] }, 'Set of Integral'],
  [{ FeatureName: 'seen', ValueAsString: 'a' }, 'List of String'],
  [{ FeatureName: 'note', ValueAsStringList: ['a'] }, 'String'],
])('a stored %j is an error, not a guess', async (stored, type) => {
  const { client } = scriptedClient(() => ({ Record: [...record(KEYS), stored] }), { features });
  await expect(client.get('a')).rejects.toThrow(`which is not a valid ${type} value`);
});

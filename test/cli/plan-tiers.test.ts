import { CollectionType, FeatureGroupTtl, FeatureGroupWithTtl, FeatureType, StorageType, Ttl } from '../../lib';
import { toDefinition } from '../../lib/core/feature-definition';
import { deploy, FEATURES, plan, sessions } from './apps';
import { eachWorld, online, type World } from './world';

let world: World;
eachWorld((next) => (world = next));

const { STANDARD, STANDARD_V2, IN_MEMORY } = StorageType;
const V2 = { storageType: STANDARD_V2 };
const LIST = { name: 'seen', type: FeatureType.STRING, collectionType: CollectionType.LIST };
const VECTOR = { name: 'taste', type: FeatureType.FRACTIONAL, collectionType: CollectionType.VECTOR, dimension: 3 };
const inMemory = (...more: object[]) => ({ storageType: IN_MEMORY, features: [...FEATURES, ...more] });
const lists = (length: number) => Array.from({ length }, (_, index) => ({ ...LIST, name: `list${index}` }));

async function planEdit(before: object | undefined, after: object, ...args: string[]) {
  if (before) await deploy(world, (stack) => sessions(stack, before));
  const { code, only } = await plan(world, (stack) => sessions(stack, after), ...args);
  return { code, ...only };
}

test.each<[string, object | undefined, object, number, string[], RegExp]>([
  ['a new Standard_V2 group', undefined, V2, 0, ['resource-created'], /is new/],
  ['an upgrade', {}, V2, 2, ['storage-type-upgraded'], /can't be undone, not even by a rollback/],
  [
    'an upgrade from a named tier',
    { storageType: STANDARD },
    { ...V2, creationStorageType: STANDARD },
    2,
    ['storage-type-upgraded'],
    /keeps its records/,
  ],
  [
    'the same without creationStorageType',
    { storageType: STANDARD },
    V2,
    2,
    ['create-only-changed', 'storage-type-upgraded'],
    /also set creationStorageType/,
  ],
  ['an upgrade of an in-memory group', inMemory(), V2, 2, ['create-only-changed'], /move-to-a-new-group/],
  ['an upgraded group', V2, V2, 0, [], /^$/],
  ['going back', V2, {}, 2, ['storage-type-reverted'], /can't undo that upgrade/],
  [
    'a new collection',
    inMemory(LIST),
    inMemory(LIST, VECTOR),
    0,
    ['features-added'],
    /1 collection feature: taste.*rolls back/,
  ],
  ['over 100 new collections', inMemory(), inMemory(...lists(101)), 0, ['features-added'], /101 collection features/],
  ['collections that are live', inMemory(LIST, VECTOR), inMemory(VECTOR, LIST), 0, [], /^$/],
  ['a dropped collection', inMemory(LIST), inMemory(), 2, ['feature-removed'], /drops seen.*move-to-a-new-group/],
  [
    'another dimension',
    inMemory(VECTOR),
    inMemory({ ...VECTOR, dimension: 4 }),
    2,
    ['feature-retyped'],
    /Vector of 4 Fractional but is Vector of 3.*only one vector.*add a list/,
  ],
  [
    'a list that becomes text',
    inMemory(LIST),
    inMemory({ ...LIST, collectionType: undefined }),
    2,
    ['feature-retyped'],
    /is List of String/,
  ],
  [
    'text that becomes a list',
    inMemory({ ...LIST, collectionType: undefined }),
    inMemory(LIST),
    2,
    ['feature-retyped'],
    /declared List of String/,
  ],
])('%s', async (_, before, after, code, rules, said) => {
  expect(await planEdit(before, after)).toMatchObject({ code, rules, said: expect.stringMatching(said) });
});

test('an upgrade passes once it is allowed', async () => {
  expect(await planEdit({}, V2, '--allow', 'storage-type-upgraded:Shop/Sessions')).toMatchObject({
    code: 0,
    verdict: 'in-place',
  });
});

test('after a rollback has left the upgrade, both versions of the app pass', async () => {
  await deploy(world, (stack) => sessions(stack));
  await world.sagemaker.updateFeatureGroup({
    FeatureGroupName: 'sessions',
    OnlineStoreConfig: { StorageType: 'Standard_V2' },
  });
  expect(await planEdit(undefined, {})).toMatchObject({ code: 0, rules: ['storage-type-undeclared'] });
  expect(await planEdit(undefined, V2)).toMatchObject({ code: 0, rules: [] });
});

test('an import that would also upgrade the group says so', async () => {
  const FeatureDefinitions = FEATURES.map(({ name, type }) => ({ FeatureName: name, FeatureType: type }));
  await world.createGroup('sessions', { ...online(90), FeatureDefinitions });
  expect(await planEdit(undefined, V2)).toMatchObject({ code: 2, rules: ['needs-import', 'storage-type-upgraded'] });
});

test('a FeatureGroupTtl has nothing to say about the tier', async () => {
  await world.createGroup('other', online(3, { StorageType: 'Standard_V2' }));
  const { code, only } = await plan(world, (stack) => {
    const featureGroup = FeatureGroupWithTtl.fromFeatureGroupName(stack, 'Other', 'other');
    new FeatureGroupTtl(stack, 'Ttl', { featureGroup, ttl: Ttl.days(3) });
  });
  expect([code, only.rules]).toEqual([0, []]);
});

test('a collection that the stack has and the group lacks is drift, until the handler runs', async () => {
  await deploy(world, (stack) => sessions(stack, inMemory(LIST)));
  await world.sagemaker.deleteFeatureGroup({ FeatureGroupName: 'sessions' });
  const FeatureDefinitions = FEATURES.map(({ name, type }) => ({ FeatureName: name, FeatureType: type }));
  await world.createGroup('sessions', { ...online(90, { StorageType: 'InMemory' }), FeatureDefinitions });
  expect((await planEdit(undefined, inMemory(LIST))).rules).toEqual(['features-missing']);
  expect((await planEdit(undefined, inMemory(LIST, VECTOR))).rules).toEqual(['features-added']);
});

test('a vector that a rollback has left blocks another vector, and no list', async () => {
  await deploy(world, (stack) => sessions(stack, inMemory()));
  await world.sagemaker.updateFeatureGroup({
    FeatureGroupName: 'sessions',
    FeatureAdditions: [toDefinition(VECTOR) as any],
  });
  expect(await planEdit(undefined, inMemory({ ...VECTOR, name: 'mood' }))).toMatchObject({
    verdict: 'blocked',
    said: expect.stringContaining('adds the vector mood, but the group already has taste'),
  });
  expect((await planEdit(undefined, inMemory(LIST))).rules).toEqual(['features-undeclared', 'features-added']);
});

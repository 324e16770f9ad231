import { inspect } from 'node:util';
import { CollectionType, FeatureGroupClient, FeatureType, InputValidationError } from '../../lib/runtime';
import { GROUP } from '../testing/fixture';
import { IN_MEMORY, SCHEMA, scriptedClient, startClient, T0 } from './fixture';

const ADDED = [
  { name: 'city', type: FeatureType.STRING },
  { name: 'seen', type: FeatureType.STRING, collectionType: CollectionType.LIST },
];
const NEW = { city: 'Lyon', seen: ['x'] };

let warnings: jest.SpyInstance;
beforeEach(() => (warnings = jest.spyOn(process, 'emitWarning').mockImplementation()));
afterEach(() => warnings.mockRestore());

/** Two versions of a program in a rolling deployment. The newer one has written a record. */
async function rollingDeployment() {
  const features = [...SCHEMA.features, ...ADDED];
  const {
    client: newer,
    raw,
    store,
  } = await startClient({ features, group: IN_MEMORY, assumptions: { emptyMembers: 'nulls' } });
  const clientOf = (featureGroupName: string) =>
    new FeatureGroupClient({ ...SCHEMA, featureGroupName, client: raw.runtime, now: store.clock.now });
  await newer.put({ id: 'a', at: T0, clicks: 1, note: 'x', ...NEW });
  const older = clientOf('sessions');
  const stored = async (id = 'a') => (await newer.get(id))?.values;
  return { raw, newer, older, clientOf, stored, values: (await older.get('a'))!.values };
}

test('a read shows only the features of its schema', async () => {
  const { values } = await rollingDeployment();
  expect(values).toEqual({ id: 'a', at: T0, clicks: 1, note: 'x' });
  expect(JSON.stringify(values) + inspect(values, { showHidden: true })).not.toMatch(/city|Lyon/);
});

test.each<[string, (scene: Awaited<ReturnType<typeof rollingDeployment>>) => Promise<unknown>]>([
  ['a spread', ({ older, values }) => older.put({ ...values, at: T0 + 1, clicks: 2 })],
  ['the same object', ({ older, values }) => older.put(Object.assign(values, { at: T0 + 1, clicks: 2 }))],
  ['the rest of it', ({ older, values: { note: _, ...rest } }) => older.put({ ...rest, at: T0 + 1, clicks: 2 })],
  ['an update', ({ older, values }) => older.update({ ...values, at: T0 + 1, clicks: 2 })],
  ['through another client', ({ clientOf, values }) => clientOf('sessions').put({ ...values, at: T0 + 1, clicks: 2 })],
  ['a batch', ({ older, values }) => older.putMany([{ ...values, at: T0 + 1, clicks: 2 }])],
  [
    'a batch that keeps its expiry',
    async ({ older }) => {
      const [{ values, expiresAt }] = (await older.getMany(['a'])) as any;
      return older.putMany([{ values: { ...values, at: T0 + 1, clicks: 2 }, expiresAt }], { keepExpiry: true });
    },
  ],
])('writing back %s keeps the features that the schema lacks', async (_, writeBack) => {
  const scene = await rollingDeployment();
  await writeBack(scene);
  expect(await scene.stored()).toMatchObject({ clicks: 2, ...NEW });
  expect(warnings).not.toHaveBeenCalled();
});

test('a record that is too large only with those features is refused before it is sent', async () => {
  const { newer, older, stored } = await rollingDeployment();
  await newer.put({ id: 'a', at: T0 + 1, city: 'x'.repeat(200_000) });
  const values = { ...(await older.get('a'))!.values, at: T0 + 2, note: 'x'.repeat(190_000) };
  await expect(older.put(values)).rejects.toBeInstanceOf(InputValidationError);
  await expect(older.putMany([values])).rejects.toThrow('Its largest value is city');
  expect((await stored())?.at).toBe(T0 + 1);
});

test('a writer that knows the features can change or remove them', async () => {
  const { newer, values, stored } = await rollingDeployment();
  await newer.put({ ...values, at: T0 + 1, city: 'Nice', seen: undefined });
  expect(await stored()).toEqual({ id: 'a', at: T0 + 1, clicks: 1, note: 'x', city: 'Nice' });
});

test('they never reach another record or another group, and that is said', async () => {
  const { older, values, stored, raw, clientOf } = await rollingDeployment();
  await older.put({ ...values, id: 'b' });
  expect(await stored('b')).toEqual({ id: 'b', at: T0, clicks: 1, note: 'x' });
  const inOtherAccount = scriptedClient(() => ({}), { featureGroupName: 'sessions' });
  await inOtherAccount.client.put(values);
  expect(JSON.stringify(inOtherAccount.send.mock.calls)).not.toContain('Lyon');
  await raw.sagemaker.createFeatureGroup({ ...GROUP, FeatureGroupName: 'other' });
  await clientOf('other').put(values);
  expect(warnings).toHaveBeenCalledTimes(3);
  expect(warnings).toHaveBeenLastCalledWith(expect.stringMatching(/^other: .*\(city, seen\)/), expect.anything());
});

test('a put that has lost them on the way warns once, with their names and no value', async () => {
  const { older, values } = await rollingDeployment();
  await older.put({ ...JSON.parse(JSON.stringify(values)), at: T0 + 1 });
  await older.put({ id: 'a', at: T0 + 2, clicks: values.clicks });
  expect(warnings.mock.calls).toEqual([
    [
      expect.stringMatching(/^sessions: .* lacks \(city, seen\), and a put lacks them too/),
      { code: 'FEATURE_TTL_UNKNOWN_FEATURES' },
    ],
  ]);
});

test('a put that is refused does not use up the warning', async () => {
  const { older } = await rollingDeployment();
  const values = { id: 'a', at: T0 + 1 };
  await expect(older.put(values, { ttl: 5 as any })).rejects.toThrow('ttl');
  await expect(older.putMany([values], { ttl: () => 5 as any })).rejects.toThrow('ttl');
  await expect(older.putMany([{ values, expiresAt: 'soon' as any }], { keepExpiry: true })).rejects.toThrow(
    'expiresAt',
  );
  expect(warnings).not.toHaveBeenCalled();
  await older.putMany([values]);
  expect(warnings).toHaveBeenCalledTimes(1);
});

test('a client whose schema is whole never warns', async () => {
  const { newer, stored } = await rollingDeployment();
  await newer.put({ ...(await stored()), id: 'b' });
  expect(warnings).not.toHaveBeenCalled();
});

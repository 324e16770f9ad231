import { ResourceNotFound } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { FeatureType, InputValidationError, Ttl } from '../../lib/runtime';
import { ServiceError } from '../../lib/testing';
import { DAY, range, rejection, retyped, SCHEMA, scriptedClient, startClient, T0, V2 } from './fixture';

const STORED = { id: 'a', at: T0 - DAY, clicks: 1, note: 'kept' };
const inDays = (days: number) => new Date((T0 + days * DAY) * 1_000);

async function withRecord(setup: Parameters<typeof startClient>[0] = {}) {
  const started = await startClient({ group: V2, ...setup });
  await started.client.put(STORED, { ttl: Ttl.days(10) });
  started.calls.length = 0;
  return started;
}

test('with no event time, one call sends only the changed features, and the expiry stays', async () => {
  const { client, calls } = await withRecord();
  expect(await client.update({ id: 'a', clicks: 2, score: undefined })).toEqual({ expired: undefined });
  expect(calls.map(({ input }) => input.Features)).toEqual([[{ FeatureName: 'clicks', ValueAsString: '2' }]]);
  expect(await client.get('a')).toEqual({ values: { ...STORED, clicks: 2 }, expiresAt: inDays(9) });
});

test('another record keeps its values and its expiry', async () => {
  const { client } = await withRecord();
  await client.put({ ...STORED, id: 'A' }, { ttl: Ttl.days(5) });
  await client.update({ id: 'a', at: T0, clicks: 2 }, { ttl: Ttl.hours(1) });
  expect(await client.get('A')).toEqual({ values: { ...STORED, id: 'A' }, expiresAt: inDays(4) });
});

describe.each([
  [FeatureType.STRING, `${inDays(-1).toISOString().slice(0, -5)}.000123Z`],
  [FeatureType.FRACTIONAL, `${T0 - DAY}.000123001`],
])('a stored %s event time with more decimals than the client writes', (type, at) => {
  async function withFineRecord() {
    const started = await startClient({ group: V2, features: retyped({ at: type }) });
    await started.raw.put({ id: 'a', at });
    const sentTime = () => started.calls.at(-1)?.input.Features[0].ValueAsString;
    return { ...started, sentTime };
  }

  test('is sent as it is stored, so the time that was read can set a new TTL', async () => {
    const { client, sentTime } = await withFineRecord();
    await client.update({ id: 'a', at: (await client.get('a'))?.values.at }, { ttl: Ttl.days(3) });
    expect(sentTime()).toBe(at);
    expect((await client.get('a'))?.expiresAt).toEqual(inDays(2));
  });

  test('still refuses an update that is older by less than a millisecond', async () => {
    const { client } = await withFineRecord();
    await expect(client.update({ id: 'a', at: at.replace('.000123', '.000122') })).rejects.toMatchObject({
      name: 'ConflictException',
    });
    await expect(client.update({ id: 'a', at: at.replace('.000123', '.000124') })).resolves.toBeDefined();
  });

  test('does not replace another time', async () => {
    const { client } = await withFineRecord();
    await expect(client.update({ id: 'a', at: T0 - DAY - 0.001 })).rejects.toMatchObject({ name: 'ConflictException' });
    await client.update({ id: 'a', at: T0 }, { ttl: Ttl.days(3) });
    expect((await client.get('a'))?.expiresAt).toEqual(inDays(3));
  });
});

test.each([
  ['moves', undefined, 10],
  ['stays', undefined, 9],
  ['moves', Ttl.days(2), 2],
  ['stays', Ttl.days(2), 2],
] as const)('a new event time, where the expiry %s, with the TTL %s', async (expiryAfterUpdate, ttl, days) => {
  const { client, calls } = await withRecord({ assumptions: { expiryAfterUpdate } });
  await client.update({ id: 'a', at: T0 }, { ttl });
  expect(calls[0].input.FeatureNames).toEqual(['at']);
  expect(await client.get('a')).toEqual({ values: { ...STORED, at: T0 }, expiresAt: inDays(days) });
});

test("it reports a TTL that has already ended, and doesn't judge by the group's default", async () => {
  const { client } = await withRecord({ props: { groupTtl: Ttl.hours(1) } });
  const values = { id: 'a', at: STORED.at };
  expect(await client.update(values)).toEqual({ expired: undefined });
  expect(await client.update(values, { ttl: Ttl.days(2) })).toEqual({ expired: false });
  expect(await client.update(values, { ttl: Ttl.days(1) })).toEqual({ expired: true });
});

test.each([
  ['has expired, and that AWS has not deleted yet', { assumptions: { expiryLagSeconds: 7 * DAY } }, 9],
  ['is older than maxAge', { props: { maxAge: Ttl.days(3) } }, 2],
])('it does not revive a record that %s', async (_, setup, days) => {
  const { client, store, calls } = await withRecord(setup);
  store.clock.advance(Ttl.days(days));
  const error = await rejection(client.update({ id: 'a', at: store.clock.now() }, { ttl: Ttl.days(30) }));
  expect([error instanceof ResourceNotFound, error.message]).toEqual([true, expect.stringContaining('Write it whole')]);
  expect(calls.map(({ operation }) => operation)).not.toContain('UpdateRecord');
  expect(await client.get('a')).toBeUndefined();
});

test('a read that is denied or fails stops an update with an event time, and no other', async () => {
  let failure = new ServiceError('AccessDeniedException', 'No.', 403);
  const { client, calls } = await withRecord({
    intercept: ({ operation }) => {
      if (operation === 'GetRecord') throw failure;
    },
  });
  await expect(client.update({ id: 'a', at: T0 })).rejects.toMatchObject({
    message: expect.stringMatching(/^sessions.update..: .*denied.*Grant readRecords/),
    cause: { name: 'AccessDeniedException' },
  });
  await client.update({ id: 'a', clicks: 2 });
  failure = new ServiceError('InternalFailure', 'No.', 500);
  await expect(client.update({ id: 'a', at: T0 })).rejects.toMatchObject({ name: 'InternalFailure' });
  expect(calls.map(({ operation }) => operation)).toEqual(['GetRecord', 'UpdateRecord', 'GetRecord']);
});

test("a missing record, an older event time and a standard group throw the SDK's errors", async () => {
  const { client } = await withRecord();
  await expect(client.update({ id: 'b', clicks: 2 })).rejects.toBeInstanceOf(ResourceNotFound);
  await expect(client.update({ id: 'a', at: T0 - 2 * DAY })).rejects.toMatchObject({ name: 'ConflictException' });
  await expect((await withRecord({ group: {} })).client.update({ id: 'a', clicks: 2 })).rejects.toThrow('Standard_V2');
});

test('after an upgrade, it may be refused for a time, and for a record that was not written since', async () => {
  const assumptions = { upgradeDelaySeconds: 300, recordBeforeUpgrade: 'refused' } as const;
  const { client, store, raw } = await withRecord({ group: {}, assumptions });
  await raw.sagemaker.updateFeatureGroup({
    FeatureGroupName: 'sessions',
    OnlineStoreConfig: { StorageType: 'Standard_V2' },
  });
  await expect(client.update({ id: 'a', clicks: 2 })).rejects.toThrow('not available yet');
  store.clock.advance(Ttl.seconds(300));
  await expect(client.update({ id: 'a', clicks: 2 })).rejects.toThrow('has not been written since the upgrade');
  await client.put({ ...STORED, at: T0 });
  await client.update({ id: 'a', clicks: 2 });
  expect((await client.get('a'))?.values.clicks).toBe(2);
});

test('targetStores can keep an update out of the offline store', async () => {
  const { client, store } = await withRecord();
  await client.update({ id: 'a', clicks: 2 }, { targetStores: ['OnlineStore'] });
  await client.update({ id: 'a', clicks: 3 });
  expect(store.offlineHistory('sessions').map(({ values }) => values.clicks)).toEqual(['1', '3']);
});

const wide = (length: number) => Object.fromEntries(range(length).map((name) => [name, 'x']));
const features = [...SCHEMA.features, ...range(101).map((name) => ({ name, type: FeatureType.STRING }))];

test('it takes 100 features', async () => {
  const { client, send } = scriptedClient(() => ({}), { features });
  await client.update({ id: 'a', ...wide(100) });
  expect(send.mock.calls[0][0].input.Features).toHaveLength(100);
});

test.each<[any, any, string]>([
  [{ id: 'a' }, {}, 'the record has only its identifier'],
  [{ clicks: 1 }, {}, 'id is missing'],
  ['a', {}, 'Pass an object with id and the features to change'],
  [{ id: 'a', clicks: null }, {}, "clicks is null, but an update can't remove a value"],
  [{ id: 'a', clicks: '' }, {}, "an update can't remove a value"],
  [{ id: 'a', at: null, clicks: 1 }, {}, 'at is missing'],
  [{ id: 'a', click: 1 }, {}, '"click" (1) is not a feature'],
  [{ id: 'a', ...wide(101) }, {}, 'the update has 101 features, but at most 100'],
  [{ id: 'a', clicks: 1 }, { ttl: Ttl.days(1) }, 'ttl needs at, from which it counts'],
  [{ id: 'a', at: T0 }, { ttl: Ttl.none() }, "can't opt out"],
  [{ id: 'a', at: T0 }, Ttl.days(1), 'Write { ttl }'],
  [{ id: 'a', clicks: 1 }, { targetStores: ['OfflineStore'] }, 'an update changes the online record'],
])('bad update %# is refused before it is sent', async (values, options, problem) => {
  const { client, send } = scriptedClient(() => ({}), { features });
  const error = await rejection(client.update(values, options));
  expect([error instanceof InputValidationError, error.message]).toEqual([true, expect.stringContaining(problem)]);
  expect(send).not.toHaveBeenCalled();
});

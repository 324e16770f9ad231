import { BatchError, FeatureGroupClient, FeatureType, Ttl } from '../../lib/runtime';
import { ServiceError } from '../../lib/testing';
import { GROUP } from '../testing/fixture';
import {
  collect,
  DAY,
  range,
  record,
  rejection,
  retyped,
  rows,
  SCHEMA,
  scriptedClient,
  startClient,
  T0,
} from './fixture';

let warnings: jest.SpyInstance;
beforeEach(() => (warnings = jest.spyOn(process, 'emitWarning').mockImplementation()));
afterEach(() => warnings.mockRestore());

const NO_DEFAULT = { OnlineStoreConfig: { EnableOnlineStore: true } };

describe('records()', () => {
  test('gives every live record once, with its expiry, in full batches', async () => {
    const { client, calls } = await startClient({
      props: { maxAge: Ttl.days(20) },
      assumptions: { expiryLagSeconds: 9 * DAY },
    });
    await client.putMany(rows(450));
    await client.put({ id: 'expired', at: T0 - DAY }, { ttl: Ttl.days(1) });
    await client.put({ id: 'too old', at: T0 - 20 * DAY });
    await client.delete('u7');
    const found = await collect(client.records());
    expect(found.map(({ values }) => values.id).sort()).toEqual(
      range(450)
        .filter((id) => id !== 'u7')
        .sort(),
    );
    expect(found).toContainEqual({ values: { id: 'u0', at: T0 }, expiresAt: new Date((T0 + 28 * DAY) * 1_000) });
    expect(calls.filter(({ operation }) => operation === 'BatchGetRecord')).toHaveLength(5);
  });

  test('reads only as fast as it is used, and hides what expires meanwhile', async () => {
    const { client, calls, store } = await startClient({ props: { concurrency: 1 } });
    await client.putMany(rows(250));
    calls.length = 0;
    const records = client.records();
    await records.next();
    expect(calls.map(({ operation }) => operation)).toEqual(['ListRecords', 'BatchGetRecord']);
    store.clock.advance(Ttl.days(28));
    expect(await collect(records)).toEqual([]);
  });

  test('reads an identifier as it is stored', async () => {
    const { client, raw } = await startClient({ features: retyped({ id: FeatureType.INTEGRAL }) });
    await raw.put({ id: '007', at: T0 });
    expect(await collect(client.records())).toHaveLength(1);
  });

  test('throws after the others if a record could not be read', async () => {
    const { client, raw } = await startClient({ props: { features: retyped({ note: FeatureType.INTEGRAL }) } });
    for (const [id, note] of [
      ['a', 1],
      ['b', 'text'],
      ['c', 3],
    ])
      await raw.put({ id, at: T0, note });
    const ids: unknown[] = [];
    const error = await rejection(
      (async () => {
        for await (const { values } of client.records()) ids.push(values.id);
      })(),
    );
    expect([ids, error instanceof BatchError, error.stoppedAt]).toEqual([['a', 'c'], true, undefined]);
    expect(error.failures).toMatchObject([{ index: 1, input: 'b', code: 'InvalidRecord' }]);
  });

  test('stops when every read is denied, or the listing fails, and never ends as if it were complete', async () => {
    const denied = new ServiceError('AccessDeniedException', 'No.', 403);
    const listing = (failsAt: number) => {
      let pages = 0;
      const reply = (input: any) => {
        if (input.Identifiers || ++pages === failsAt) throw denied;
        return { RecordIdentifiers: range(100), NextToken: 'more' };
      };
      return rejection(collect(scriptedClient(reply, { concurrency: 1 }).client.records()));
    };
    expect(await listing(Infinity)).toMatchObject({
      stoppedAt: 1_000,
      message: expect.stringContaining('kept failing'),
    });
    expect(await listing(2)).toMatchObject({ stoppedAt: 100, cause: denied });
    expect(await listing(1)).toBe(denied);
  });
});

describe('putMany() with keepExpiry', () => {
  async function twoGroups(oldProps = {}) {
    const { client: old, raw, store } = await startClient({ group: NO_DEFAULT, props: oldProps });
    await raw.sagemaker.createFeatureGroup({ ...GROUP, FeatureGroupName: 'next' });
    const next = new FeatureGroupClient({
      ...SCHEMA,
      featureGroupName: 'next',
      client: raw.runtime,
      now: store.clock.now,
    });
    return { old, next, raw, store };
  }

  test('a copy has the values and the expiry of its original, or the default if that had none', async () => {
    const { old, next, raw } = await twoGroups();
    await old.put({ id: 'short', at: T0 - 0.25, note: 'x' }, { ttl: Ttl.hours(1) });
    await old.put({ id: 'long', at: T0 - 40 * DAY }, { ttl: Ttl.weeks(52) });
    await old.put({ id: 'century', at: T0 }, { ttl: Ttl.days(36_500) });
    await raw.put({ id: 'fine', at: `${T0}.123456` }, { TtlDuration: { Unit: 'Days', Value: 1 } });
    const originals = await collect(old.records());
    await old.put({ id: 'none', at: T0 });
    expect(await next.putMany(old.records(), { keepExpiry: true })).toEqual({ written: 5, expired: 0 });
    expect(await collect(next.records())).toEqual([
      ...originals,
      { values: { id: 'none', at: T0 }, expiresAt: new Date((T0 + 28 * DAY) * 1_000) },
    ]);
  });

  test('a copy never replaces a newer write', async () => {
    const { old, next } = await twoGroups();
    await old.put({ id: 'a', at: T0 - 1, note: 'old' });
    await next.put({ id: 'a', at: T0, note: 'new' });
    await next.putMany(old.records(), { keepExpiry: true });
    expect((await next.get('a'))?.values.note).toBe('new');
  });

  test('a copy is refused if it would lack a feature that the reader does not know', async () => {
    const { old, next, raw } = await twoGroups({ features: SCHEMA.features.slice(0, 4) });
    await raw.put({ id: 'a', at: T0, note: 'only here' });
    await raw.put({ id: 'b', at: T0 });
    const { failures, result } = await rejection(next.putMany(old.records(), { keepExpiry: true }));
    expect([result.written, failures]).toMatchObject([
      1,
      [{ index: 0, message: expect.stringContaining('schema lacks: note') }],
    ]);
  });

  test('a copy of values that were rebuilt without such a feature is not silent', async () => {
    const { old, next, raw } = await twoGroups({ features: SCHEMA.features.slice(0, 4) });
    await raw.put({ id: 'a', at: T0 });
    await collect(old.records());
    expect(warnings).not.toHaveBeenCalled();
    await raw.put({ id: 'b', at: T0, note: 'only here' });
    await next.putMany(structuredClone(await collect(old.records())), { keepExpiry: true });
    expect(warnings.mock.calls).toEqual([
      [expect.stringMatching(/lacks \(note\), and records\(\) does not show/), expect.anything()],
    ]);
  });

  test.each([
    [new Date(T0 * 1_000 + 60_999), 60],
    [new Date(T0 * 1_000 + 1_000).toISOString(), 1],
    [T0 + 90, 90],
    [null, undefined],
  ])('an expiry of %j gives a TTL of %s seconds, and never a later one', async (expiresAt: any, seconds) => {
    const { client, send } = scriptedClient(() => ({}));
    await client.putMany([{ values: { id: 'a', at: T0 }, expiresAt }], { keepExpiry: true });
    const [entry] = send.mock.calls[0][0].input.Entries;
    expect([entry.Record, entry.TtlDuration]).toEqual([
      record({ id: 'a', at: T0 }),
      seconds && { Unit: 'Seconds', Value: seconds },
    ]);
  });

  test('it counts the records that have expired on their way', async () => {
    const { client } = await startClient();
    const late = { values: { id: 'a', at: T0 - DAY }, expiresAt: T0 };
    expect(await client.putMany([late], { keepExpiry: true })).toEqual({ written: 1, expired: 1 });
  });

  const values = { id: 'a', at: T0 };
  test.each<[any, string]>([
    [values, 'keepExpiry needs { values, expiresAt }'],
    [undefined, 'keepExpiry needs { values, expiresAt }'],
    [{ values, expires_at: T0 + 1 }, 'keepExpiry needs { values, expiresAt }'],
    [{ values, expiresAt: T0 + 0.5 }, 'at least a second after the event time'],
    [{ values, expiresAt: T0 * 1_000 }, 'looks like milliseconds'],
    [{ values: { id: 'a' }, expiresAt: T0 }, 'at is missing'],
  ])('bad record %# is not written with the default instead', async (input, problem) => {
    const { client, send } = scriptedClient(() => ({}));
    await expect(client.putMany([input], { keepExpiry: true })).rejects.toThrow(problem);
    expect(send).not.toHaveBeenCalled();
  });

  test.each<[any, string]>([
    [{ keepExpiry: true, ttl: () => Ttl.days(1) }, 'both set the expiry'],
    [{ keepExpiry: true, targetStores: ['OfflineStore'] }, 'a TTL applies only there'],
    [{ keepExpiry: 'false' }, 'Pass true or false'],
  ])('the options %j are refused', async (options, problem) => {
    await expect(scriptedClient(() => ({})).client.putMany([], options)).rejects.toThrow(problem);
  });
});

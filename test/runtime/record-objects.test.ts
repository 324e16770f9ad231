import { FeatureType } from '../../lib/runtime';
import { rejection, SCHEMA, startClient, T0 } from './fixture';

class Visit {
  constructor(private readonly row: { user: string; count?: number }) {}
  get id() {
    return this.row.user;
  }
  get at() {
    return T0 + 1;
  }
  get clicks() {
    if (this.row.count === undefined) throw new Error('Not loaded');
    return this.row.count;
  }
  get summary() {
    return `${this.id}: ${this.clicks}`;
  }
}

class NotedVisit extends Visit {
  private readonly _note = 'hi';
  score = 0.5;
  get note() {
    return this._note;
  }
}

const VALUES = { id: 'a', at: T0 + 1, clicks: 3, score: 0.5, note: 'hi' };

test.each<[string, object]>([
  ['getters of a class and its parent', new NotedVisit({ user: 'a', count: 3 })],
  ['inherited defaults', Object.assign(Object.create({ clicks: 3, score: 0.5, note: 'hi' }), { id: 'a', at: T0 + 1 })],
  ['a member that is not enumerable', Object.defineProperty({ ...VALUES }, 'note', { enumerable: false })],
  ['a proxy with no keys', new Proxy({}, { get: (_, name) => Reflect.get(VALUES, name) })],
  ['an object with no prototype', Object.assign(Object.create(null), VALUES)],
])('every feature is written from %s', async (_, record) => {
  const { client } = await startClient();
  await client.put({ id: 'a', at: T0, clicks: 1, note: 'before' });
  await client.put(record as never);
  expect((await client.get('a'))?.values).toEqual(VALUES);
});

test('a misspelled getter is refused, since the put would erase the feature', async () => {
  class Misspelled extends Visit {
    get Note() {
      return 'hi';
    }
  }
  const { client, calls } = await startClient();
  const record = new Misspelled({ user: 'a', count: 3 });
  await expect(client.put(record as never)).rejects.toThrow('"Note" is not a feature. Write "note".');
  expect(calls).toEqual([]);
});

test('a getter that throws fails only its own record', async () => {
  const { client } = await startClient();
  const error = await rejection(
    client.putMany([new Visit({ user: 'a' }), new Visit({ user: 'b', count: 1 })] as never),
  );
  expect(error).toMatchObject({ result: { written: 1 }, stoppedAt: undefined });
  expect(error.failures[0].message).toBe("clicks can't be read, because its getter threw: Not loaded");
});

test.each(['constructor', 'toString', 'valueOf'])('an absent feature named %s is undefined', async (name) => {
  const { client } = await startClient({ features: [...SCHEMA.features, { name, type: FeatureType.STRING }] });
  await client.putMany([new Visit({ user: 'a', count: 1 }), { id: 'b', at: T0, [name]: 'x' }] as never);
  const [absent, present] = await client.getMany(['a', 'b']);
  expect([absent?.values[name], present?.values[name]]).toEqual([undefined, 'x']);
  expect(Object.keys(absent!.values)).toEqual(['id', 'at', 'clicks']);
  await client.put({ ...absent?.values, at: T0 + 2 });
  expect((await client.get('a'))?.values.at).toBe(T0 + 2);
});

test("a schema's features may inherit their members", async () => {
  const features = SCHEMA.features.map((feature) => Object.create(feature));
  const { client } = await startClient({ props: { features } });
  await client.put({ id: 'a', at: T0, clicks: 3 });
  expect((await client.get('a'))?.values).toEqual({ id: 'a', at: T0, clicks: 3 });
});

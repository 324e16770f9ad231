// types.slow.test.ts compiles this file and never runs it. An unneeded expect-error comment is itself a compile error.
import { SageMakerFeatureStoreRuntime } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { sessionsSchema } from '../../examples/shop/schema';
import { CollectionType, FeatureGroupClient, FeatureType, Ttl, type FeatureGroupSchema } from '../../lib/runtime';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(same: Same<Actual, Expected>): void };
declare const loadedSchema: FeatureGroupSchema;

const featureGroupName = 'g';
const event_time = new Date();

export async function sharedSchema() {
  const client = new SageMakerFeatureStoreRuntime();
  const sessions = new FeatureGroupClient({ ...sessionsSchema, featureGroupName, client, maxAge: Ttl.days(1) });
  const annotated: FeatureGroupClient<typeof sessionsSchema> = sessions;

  await annotated.put({ user_id: 'u', event_time, clicks_1h: 1n }, { ttl: Ttl.days(1) });
  await sessions.put({ user_id: 'u', event_time: '2026-01-02T03:04:05Z', clicks_1h: null });
  await sessions.putMany([{ user_id: 'u', event_time: 1 }], { ttl: ({ user_id }) => Ttl.days(user_id.length) });
  const { values, expiresAt } = (await sessions.get('u'))!;
  typeOf(values).is<{ user_id: string; event_time: number; clicks_1h?: number | bigint }>(true);
  typeOf(expiresAt).is<Date | undefined>(true);
  await sessions.put({ ...values, event_time });
  for await (const id of sessions.ids()) typeOf(id).is<string>(true);

  // @ts-expect-error: a misspelt feature
  await sessions.put({ user_id: 'u', event_time, clicks_1hr: 1 });
  // @ts-expect-error: a misspelt feature in a batch
  await sessions.putMany([{ user_id: 'u', event_time, clicks_1hr: 1 }]);
  // @ts-expect-error: a misspelt feature in a result
  void values.clicks_1hr;
  // @ts-expect-error: text for an Integral
  await sessions.put({ user_id: 'u', event_time, clicks_1h: '1' });
  // @ts-expect-error: a boolean
  await sessions.put({ user_id: 'u', event_time, clicks_1h: true });
  // @ts-expect-error: no identifier
  await sessions.put({ event_time });
  // @ts-expect-error: no event time
  await sessions.put({ user_id: 'u' });
  // @ts-expect-error: a number for a String identifier
  await sessions.get(1);
  // @ts-expect-error: one identifier for a list
  await sessions.getMany('u');
  // @ts-expect-error: a number for a Ttl
  await sessions.put({ user_id: 'u', event_time }, { ttl: 30 });
  // @ts-expect-error: a misspelt store
  await sessions.delete('u', { targetStores: ['Online'] });
  new FeatureGroupClient({ ...sessionsSchema, featureGroupName, ownProp: 1 });
  // @ts-expect-error: a misspelt option
  new FeatureGroupClient({ ...sessionsSchema, featureGroupName, maxage: Ttl.days(1) });
  // @ts-expect-error: an event time that is no feature
  new FeatureGroupClient({ ...sessionsSchema, featureGroupName, eventTimeFeatureName: 'ts' });
}

export async function inlineSchema() {
  const orders = new FeatureGroupClient({
    featureGroupName,
    features: [
      { name: 'order-id', type: FeatureType.INTEGRAL },
      { name: 'at', type: FeatureType.STRING },
      { name: 'total', type: FeatureType.FRACTIONAL },
    ],
    recordIdentifierFeatureName: 'order-id',
    eventTimeFeatureName: 'at',
  });
  const [order] = await orders.getMany([1, 2n]);
  typeOf(order!.values).is<{ 'order-id': number | bigint; at: string; total?: number }>(true);
  // @ts-expect-error: a bigint for a Fractional
  await orders.put({ 'order-id': 1n, at: event_time, total: 1n });
}

export async function schemaKnownOnlyAtRunTime() {
  const client = new FeatureGroupClient({ ...loadedSchema, featureGroupName });
  await client.put({ anything: 1, at: event_time, other: null });
  type Value = string | number | bigint;
  typeOf((await client.get(1))!.values.anything).is<Value | Value[] | undefined>(true);
}

export async function schemaWithoutConst() {
  const features = [{ name: 'id', type: FeatureType.STRING }];
  const keys = { recordIdentifierFeatureName: String('id'), eventTimeFeatureName: String('at') };
  const client = new FeatureGroupClient({ features, ...keys, featureGroupName });
  typeOf((await client.get(1))!.values.anything).is<string | number | bigint | undefined>(true);
}

export async function collectionsUpdatesAndCopies() {
  const tastes = new FeatureGroupClient({
    ...sessionsSchema,
    featureGroupName,
    features: [
      ...sessionsSchema.features,
      { name: 'seen', type: FeatureType.STRING, collectionType: CollectionType.LIST },
      { name: 'shops', type: FeatureType.INTEGRAL, collectionType: CollectionType.SET },
      { name: 'taste', type: FeatureType.FRACTIONAL, collectionType: CollectionType.VECTOR, dimension: 2 },
    ],
  });
  await tastes.put({
    user_id: 'u',
    event_time,
    seen: ['a'] as const,
    shops: new Set([1, 2n]),
    taste: new Float32Array(2),
  });
  for await (const { values } of tastes.records()) {
    typeOf(values.seen).is<string[] | undefined>(true);
    typeOf(values.shops).is<(number | bigint)[] | undefined>(true);
    typeOf(values.taste).is<number[] | undefined>(true);
    await tastes.put(values);
  }
  await tastes.update({ user_id: 'u', taste: [1, 2] });
  await tastes.update({ user_id: 'u', event_time }, { ttl: Ttl.days(1) });
  await tastes.putMany(tastes.records(), { keepExpiry: true, targetStores: ['OnlineStore'] });

  // @ts-expect-error: one value for a collection
  await tastes.put({ user_id: 'u', event_time, seen: 'a' });
  // @ts-expect-error: a collection for one value
  await tastes.put({ user_id: 'u', event_time, clicks_1h: [1] });
  // @ts-expect-error: text in a vector
  await tastes.put({ user_id: 'u', event_time, taste: ['1', '2'] });
  // @ts-expect-error: an update can't remove a value
  await tastes.update({ user_id: 'u', seen: null });
  // @ts-expect-error: an update with no identifier
  await tastes.update({ clicks_1h: 1 });
  // @ts-expect-error: records that were read, without keepExpiry
  await tastes.putMany(tastes.records());
  // @ts-expect-error: keepExpiry with no expiry
  await tastes.putMany([{ values: { user_id: 'u', event_time } }], { keepExpiry: true });
}

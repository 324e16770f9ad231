import { toDefinition } from '../../lib/core/feature-definition';
import { FeatureGroupClient, FeatureType, type Feature } from '../../lib/runtime';
import type { LocalFeatureStoreOptions, ServiceCall } from '../../lib/testing';
import { FeatureGroupName, GROUP, range, startGroup, T0 } from '../testing/fixture';

export { DAY, NOW, range, record, T0 } from '../testing/fixture';

export const SCHEMA = {
  features: [
    { name: 'id', type: FeatureType.STRING },
    { name: 'at', type: FeatureType.FRACTIONAL },
    { name: 'clicks', type: FeatureType.INTEGRAL },
    { name: 'score', type: FeatureType.FRACTIONAL },
    { name: 'note', type: FeatureType.STRING },
  ],
  recordIdentifierFeatureName: 'id',
  eventTimeFeatureName: 'at',
};

const tier = (StorageType: string) => ({ ...GROUP.OnlineStoreConfig, StorageType });
export const V2 = { OnlineStoreConfig: tier('Standard_V2') };
export const IN_MEMORY = { OnlineStoreConfig: tier('InMemory'), OfflineStoreConfig: undefined };

export const rows = (count: number) => range(count).map((id) => ({ id, at: T0 }));

/** The features of SCHEMA with some of them given another type. */
export const retyped = (types: Record<string, FeatureType>) =>
  SCHEMA.features.map(({ name, type }) => ({ name, type: types[name] ?? type }));

interface Setup extends LocalFeatureStoreOptions {
  /** The live group's features. The client's are the same, unless `props` has others. */
  features?: Feature[];
  props?: object;
  /** Members of the group's create request. */
  group?: object;
}

/** A client on a local group with a default TTL of 28 days, and the record calls that the group receives. */
export async function startClient({ features = SCHEMA.features, props, group, intercept, ...options }: Setup = {}) {
  const calls: (ServiceCall & { input: any })[] = [];
  const raw = await startGroup(
    {
      ...options,
      intercept: (call) => {
        if (!call.operation.includes('Record')) return undefined;
        calls.push(call);
        return intercept?.(call);
      },
    },
    { FeatureDefinitions: features.map(toDefinition), ...group },
  );
  const { store, runtime } = raw;
  const settings = { featureGroupName: FeatureGroupName, client: runtime, now: store.clock.now };
  return { client: new FeatureGroupClient({ ...SCHEMA, features, ...settings, ...props }), store, calls, raw };
}

/** A client whose SDK gives these replies, for those that the local store never gives. */
export function scriptedClient(reply: (input: any) => object, props = {}) {
  const send = jest.fn(async ({ input }) => reply(input));
  return { client: new FeatureGroupClient({ ...SCHEMA, featureGroupName: 'g', client: { send }, ...props }), send };
}

/** A scripted reply that takes a turn of the event loop, and notes the most calls that were open at once. */
export function overlapMeter() {
  let open = 0;
  const meter = {
    most: 0,
    reply: async () => {
      meter.most = Math.max(meter.most, ++open);
      await new Promise(setImmediate);
      open -= 1;
      return {};
    },
  };
  return meter;
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export const rejection = (promise: Promise<unknown>): Promise<any> =>
  promise.then(
    () => Promise.reject(new Error('It did not fail.')),
    (error) => error,
  );

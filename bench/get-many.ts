import { deepStrictEqual } from 'node:assert';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { SageMaker } from '@aws-sdk/client-sagemaker';
import { SageMakerFeatureStoreRuntime } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import type * as Runtime from 'cdk-feature-store-ttl/runtime';
import type * as Testing from 'cdk-feature-store-ttl/testing';
import { median, report, type Figure } from './figure';

const built = createRequire(__filename);
const { FeatureGroupClient, FeatureType } = built('../dist/runtime') as typeof Runtime;
const { LocalFeatureStore } = built('../dist/testing') as typeof Testing;

const LATENCY_MS = 5;
const CONCURRENCY = 4;
const WARM_UPS = 3;
const ROUNDS = 31;
const IDS = Array.from({ length: 10_000 }, (_, index) => `user-${index}`);
const FeatureGroupName = 'sessions';
const SCHEMA: Runtime.FeatureGroupSchema = {
  features: [
    { name: 'user_id', type: FeatureType.STRING },
    { name: 'event_time', type: FeatureType.FRACTIONAL },
    { name: 'clicks', type: FeatureType.INTEGRAL },
    { name: 'spend', type: FeatureType.FRACTIONAL },
    { name: 'country', type: FeatureType.STRING },
  ],
  recordIdentifierFeatureName: 'user_id',
  eventTimeFeatureName: 'event_time',
};

function* records(count: number): Generator<Runtime.RecordInput<Runtime.FeatureGroupSchema>> {
  for (let index = 0; index < count; index += 1) {
    yield { user_id: `user-${index}`, event_time: new Date(), clicks: index, spend: index / 7, country: 'NZ' };
  }
}

/** The store has its own process, so that its work doesn't queue behind the client's. */
async function serveStore(): Promise<void> {
  const store = await LocalFeatureStore.start({ intercept: () => sleep(LATENCY_MS) });
  await new SageMaker(store.clientConfig).createFeatureGroup({
    FeatureGroupName,
    RecordIdentifierFeatureName: SCHEMA.recordIdentifierFeatureName,
    EventTimeFeatureName: SCHEMA.eventTimeFeatureName,
    FeatureDefinitions: SCHEMA.features.map(({ name, type }) => ({ FeatureName: name, FeatureType: type })),
    OnlineStoreConfig: { EnableOnlineStore: true, TtlDuration: { Unit: 'Weeks', Value: 4 } },
  });
  process.once('disconnect', () => void store.stop());
  process.send?.(store.clientConfig);
}

async function getOneByOne(sdk: SageMakerFeatureStoreRuntime): Promise<unknown[]> {
  const found = [];
  for (const id of IDS) {
    const request = { FeatureGroupName, RecordIdentifierValueAsString: id };
    found.push((await sdk.getRecord({ ...request, ExpirationTimeResponse: 'Enabled' })).Record);
  }
  return found;
}

/** The least that a caller would write: it keeps the order, but converts, checks and retries nothing. */
async function getByHand(sdk: SageMakerFeatureStoreRuntime): Promise<unknown[]> {
  const found = new Map<string | undefined, unknown>();
  let next = 0;
  const work = async (): Promise<void> => {
    while (next < IDS.length) {
      const Identifiers = [{ FeatureGroupName, RecordIdentifiersValueAsString: IDS.slice(next, (next += 100)) }];
      const { Records = [] } = await sdk.batchGetRecord({ Identifiers, ExpirationTimeResponse: 'Enabled' });
      for (const record of Records) found.set(record.RecordIdentifierValueAsString, record);
    }
  };
  await Promise.all(Array.from({ length: CONCURRENCY }, work));
  return IDS.map((id) => found.get(id));
}

async function timed(read: () => Promise<unknown[]>): Promise<number> {
  const start = performance.now();
  const found = await read();
  const elapsed = performance.now() - start;
  deepStrictEqual(found.filter(Boolean).length, IDS.length);
  return elapsed;
}

async function readFigures(config: Testing.LocalClientConfig): Promise<Figure[]> {
  const sdk = new SageMakerFeatureStoreRuntime(config);
  const props = { ...SCHEMA, featureGroupName: FeatureGroupName, client: sdk, concurrency: CONCURRENCY };
  const client = new FeatureGroupClient(props);
  await client.putMany(records(IDS.length));

  const ours: number[] = [];
  const byHand: number[] = [];
  const turns = [
    async () => ours.push(await timed(() => client.getMany(IDS))),
    async () => byHand.push(await timed(() => getByHand(sdk))),
  ];
  // They take turns at going first, so that neither always pays for the other's garbage.
  for (let round = 0; round < WARM_UPS + ROUNDS; round += 1) {
    for (const turn of turns.reverse()) await turn();
  }
  const [oursMs, byHandMs] = [median(ours.slice(WARM_UPS)), median(byHand.slice(WARM_UPS))];
  const loopMs = await timed(() => getOneByOne(sdk));
  return [
    { name: `getMany of 10,000 ids, with ${LATENCY_MS} ms added to each call`, value: oursMs, unit: 'ms' },
    { name: 'The same by hand-batched SDK calls', value: byHandMs, unit: 'ms' },
    { name: 'The same by a GetRecord loop', value: loopMs, unit: 'ms' },
    { name: 'Speed of getMany against the loop', value: loopMs / oursMs, unit: 'times', atLeast: 50 },
    { name: 'Time of getMany against hand-batched calls', value: oursMs / byHandMs, unit: 'times', atMost: 1.1 },
  ];
}

/** The SDK is left out, since the store would keep a million records. */
async function memoryFigure(): Promise<Figure> {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc') as () => void;
  const heaps: number[] = [];
  let calls = 0;
  const send = (): Promise<object> => {
    if (calls++ % 4_000 === 0) {
      collect();
      heaps.push(process.memoryUsage().heapUsed / 2 ** 20);
    }
    return Promise.resolve({});
  };
  const client = new FeatureGroupClient({ ...SCHEMA, featureGroupName: FeatureGroupName, client: { send } });
  deepStrictEqual((await client.putMany(records(1_000_000))).written, 1_000_000);
  const value = Math.max(...heaps) - (heaps[0] ?? NaN);
  return { name: 'Growth of the heap while putMany streams 1,000,000 records', value, unit: 'MB', atMost: 5 };
}

async function measure(): Promise<Figure[]> {
  const memory = await memoryFigure();
  const server = fork(__filename, ['serve']);
  try {
    const [config] = (await once(server, 'message')) as [Testing.LocalClientConfig];
    return [...(await readFigures(config)), memory];
  } finally {
    server.disconnect();
  }
}

if (process.argv[2] === 'serve') void serveStore();
else report(measure);

import {
  paginateListRecords,
  SageMakerFeatureStoreRuntime,
  SageMakerFeatureStoreRuntimeClient,
} from '@aws-sdk/client-sagemaker-featurestore-runtime';
import type { World } from './world';

export const CHECKPOINT = 'feature-ttl-sweep.123456789012.us-east-1.sessions.jsonl';

/** Epoch seconds, so many days ago. */
export const daysAgo = (days: number) => Math.floor(Date.now() / 1_000 - days * 86_400);

/** Writes records to `sessions`, each an identifier and an event time. They outlive any default TTL, unless `more` says otherwise. */
export async function put(
  world: World,
  times: Record<string, number | string>,
  more: object = { TtlDuration: { Unit: 'Weeks', Value: 999 } },
) {
  const client = new SageMakerFeatureStoreRuntime(world.clientConfig);
  const entries = Object.entries(times).map(([id, at]) => ({
    FeatureGroupName: 'sessions',
    Record: Object.entries({ id, at }).map(([FeatureName, value]) => ({ FeatureName, ValueAsString: String(value) })),
    ...more,
  }));
  while (entries.length > 0)
    expect((await client.batchWriteRecord({ Entries: entries.splice(0, 25) })).Errors).toEqual([]);
}

export async function softDelete(world: World, times: Record<string, number>) {
  const client = new SageMakerFeatureStoreRuntime(world.clientConfig);
  for (const [id, at] of Object.entries(times)) {
    await client.deleteRecord({ FeatureGroupName: 'sessions', RecordIdentifierValueAsString: id, EventTime: `${at}` });
  }
}

export function many(prefix: string, length: number, time: number): Record<string, number> {
  return Object.fromEntries(Array.from({ length }, (_, index) => [`${prefix}${index}`, time]));
}

export async function remaining(world: World): Promise<string[]> {
  const client = new SageMakerFeatureStoreRuntimeClient(world.clientConfig);
  const ids: string[] = [];
  for await (const page of paginateListRecords({ client, pageSize: 100 }, { FeatureGroupName: 'sessions' }))
    ids.push(...page.RecordIdentifiers!);
  return ids.sort();
}

export function callsOf(world: World, operation: string): any[] {
  return world.calls.filter((call) => call.operation === operation).map(({ input }) => input);
}

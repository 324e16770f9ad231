import type { Stack } from 'aws-cdk-lib';
import type { IGrantable } from 'aws-cdk-lib/aws-iam';
import {
  CollectionType,
  FeatureGroupWithTtl,
  FeatureType,
  StorageType,
  Ttl,
  type FeatureGroupSchema,
} from 'cdk-feature-store-ttl';
import type { FeatureGroupClient } from 'cdk-feature-store-ttl/runtime';
import { sessionsSchema } from '../shop/schema';

export function addSessions(stack: Stack, clickCounter: IGrantable): FeatureGroupWithTtl {
  const sessions = new FeatureGroupWithTtl(stack, 'Sessions', {
    ...sessionsSchema,
    ttl: Ttl.days(30),
    storageType: StorageType.STANDARD_V2,
  });
  sessions.grants.updateFeatures(clickCounter, ['clicks_1h']);
  return sessions;
}

export async function updateSession(sessions: FeatureGroupClient<typeof sessionsSchema>): Promise<void> {
  await sessions.update({ user_id: 'u1', clicks_1h: 4 });
  await sessions.update({ user_id: 'u1', event_time: new Date() }, { ttl: Ttl.days(7) });
}

export const tastesSchema = {
  features: [
    { name: 'user_id', type: FeatureType.STRING },
    { name: 'event_time', type: FeatureType.FRACTIONAL },
    { name: 'viewed', type: FeatureType.STRING, collectionType: CollectionType.LIST },
    { name: 'embedding', type: FeatureType.FRACTIONAL, collectionType: CollectionType.VECTOR, dimension: 384 },
  ],
  recordIdentifierFeatureName: 'user_id',
  eventTimeFeatureName: 'event_time',
} as const satisfies FeatureGroupSchema;

export function addTastes(stack: Stack): FeatureGroupWithTtl {
  const tastes = new FeatureGroupWithTtl(stack, 'Tastes', {
    ...tastesSchema,
    ttl: Ttl.days(30),
    storageType: StorageType.IN_MEMORY,
  });
  return tastes;
}

export async function writeTaste(
  tastes: FeatureGroupClient<typeof tastesSchema>,
  embedding: Float32Array,
): Promise<number[] | undefined> {
  await tastes.put({ user_id: 'u1', event_time: new Date(), viewed: ['tea', 'milk'], embedding });
  const stored: number[] | undefined = (await tastes.get('u1'))?.values.embedding;
  return stored;
}

import type { Stack } from 'aws-cdk-lib';
import {
  FeatureGroupWithTtl,
  FeatureType,
  Ttl,
  type FeatureGroupSchema,
  type TtlEnforcer,
} from 'cdk-feature-store-ttl';
import type { ExpiringRecord, FeatureGroupClient } from 'cdk-feature-store-ttl/runtime';

const keys = [
  { name: 'user_id', type: FeatureType.STRING },
  { name: 'event_time', type: FeatureType.STRING },
] as const;

export const oldSchema = {
  features: [...keys, { name: 'score', type: FeatureType.INTEGRAL }, { name: 'email', type: FeatureType.STRING }],
  recordIdentifierFeatureName: 'user_id',
  eventTimeFeatureName: 'event_time',
} as const satisfies FeatureGroupSchema;

export const newSchema = {
  ...oldSchema,
  features: [...keys, { name: 'score', type: FeatureType.FRACTIONAL }],
} as const satisfies FeatureGroupSchema;

export function declareBoth(stack: Stack, enforcer: TtlEnforcer): FeatureGroupWithTtl[] {
  const limits = { ttl: Ttl.days(30), offlineStore: { ttl: Ttl.days(90) } };
  const groups = [
    new FeatureGroupWithTtl(stack, 'Profiles', { ...oldSchema, ...limits }),
    new FeatureGroupWithTtl(stack, 'Profiles2', { ...newSchema, ...limits }),
  ];
  for (const group of groups) enforcer.addFeatureGroup(group, { subjects: { user: 'user_id' } });
  return groups;
}

export async function copy(
  oldGroup: FeatureGroupClient<typeof oldSchema>,
  newGroup: FeatureGroupClient<typeof newSchema>,
): Promise<number> {
  async function* converted(): AsyncIterable<ExpiringRecord<typeof newSchema>> {
    for await (const { values, expiresAt } of oldGroup.records()) {
      delete values.email;
      yield { values: { ...values, score: values.score === undefined ? null : Number(values.score) }, expiresAt };
    }
  }
  const { written } = await newGroup.putMany(converted(), { keepExpiry: true, targetStores: ['OnlineStore'] });
  return written;
}

import { RemovalPolicy, type Stack } from 'aws-cdk-lib';
import { SageMakerFeatureStoreRuntime } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { FeatureGroupWithTtl, FeatureType, Ttl } from '../../lib';
import { declareEnforcer, runEnforcer } from './enforcer-runs';
import { FEATURES, KEYS, report, type Trial } from './trial';

const AGES_IN_DAYS = { young: 0, old: 3 };

/** Has a real enforcer warn in one run, and delete and repair in the next. It throws if a run ends wrongly. */
export async function checkEnforcer(trial: Trial): Promise<void> {
  const FeatureGroupName = trial.nameOf('enforced');
  const failure = await trial.deploy('enforcer', (stack) => declare(stack, FeatureGroupName));
  if (failure) throw new Error(`Deploy an enforcer: ${failure}`);

  const records = new SageMakerFeatureStoreRuntime({ region: trial.env.region });
  for (const [id, days] of Object.entries(AGES_IN_DAYS)) {
    const time = new Date(Date.now() - days * 86_400_000).toISOString();
    const Record = Object.entries({ id, time }).map(([FeatureName, ValueAsString]) => ({ FeatureName, ValueAsString }));
    // With this TTL of its own, only the enforcer can remove the record.
    await records.putRecord({ FeatureGroupName, Record, TtlDuration: { Unit: 'Weeks', Value: 52 } });
  }

  async function expectRun(title: string, expected: { ids: string[]; rule: string }): Promise<void> {
    const rules = await runEnforcer(trial, 'enforcer');
    const { Records = [] } = await records.batchGetRecord({
      Identifiers: [{ FeatureGroupName, RecordIdentifiersValueAsString: Object.keys(AGES_IN_DAYS) }],
    });
    const ids = Records.filter((one) => one.Record?.length)
      .map((one) => one.RecordIdentifierValueAsString)
      .sort();
    const ttl = await trial.liveTtl(FeatureGroupName);
    const facts = `records ${ids.join(' and ') || 'none'}, TTL ${ttl}, findings ${rules.join(', ')}`;
    const isRight = String(ids) === String(expected.ids) && rules.includes(expected.rule) && ttl === '1 day';
    if (!isRight) throw new Error(`${title}, but it left: ${facts}.`);
    report(title, facts);
  }

  await expectRun('The first run only warns', { ids: ['old', 'young'], rule: 'deletions-start' });
  const OnlineStoreConfig = { TtlDuration: { Unit: 'Days' as const, Value: 90 } };
  await trial.sagemaker.updateFeatureGroup({ FeatureGroupName, OnlineStoreConfig });
  await trial.idle(FeatureGroupName);
  await expectRun('The second deletes, and repairs the TTL', { ids: ['young'], rule: 'ttl-drift-repaired' });
}

function declare(stack: Stack, featureGroupName: string): void {
  const group = new FeatureGroupWithTtl(stack, 'Group', {
    featureGroupName,
    features: FEATURES.map(({ FeatureName }) => ({ name: FeatureName, type: FeatureType.STRING })),
    recordIdentifierFeatureName: KEYS.RecordIdentifierFeatureName,
    eventTimeFeatureName: KEYS.EventTimeFeatureName,
    removalPolicy: RemovalPolicy.DESTROY,
    ttl: Ttl.days(1),
  });
  declareEnforcer(stack).addFeatureGroup(group);
}

import { CfnOutput, Duration, RemovalPolicies, RemovalPolicy, type Stack } from 'aws-cdk-lib';
import { ScheduleExpression } from 'aws-cdk-lib/aws-scheduler';
import { S3 } from '@aws-sdk/client-s3';
import { SageMakerFeatureStoreRuntime } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { SFN } from '@aws-sdk/client-sfn';
import { any } from 'valibot';
import { Backoff } from '../../lambda/custom-resource/time';
import { EnforcementMode, FeatureGroupWithTtl, FeatureType, Ttl, TtlEnforcer } from '../../lib';
import type { Report, TargetReport } from '../../lib/core/report';
import { JsonBucket } from '../../lib/hosts/enforcer/json-bucket';
import { FEATURES, KEYS, PATIENCE_MS, report, type Trial } from './trial';

const AGES_IN_DAYS = { young: 0, old: 3 };

/** Has a real enforcer warn in one run, and delete and repair in the next. It throws if a run ends wrongly. */
export async function checkEnforcer(trial: Trial): Promise<void> {
  const FeatureGroupName = trial.nameOf('enforced');
  const failure = await trial.deploy('enforcer', (stack) => declare(stack, FeatureGroupName));
  if (failure) throw new Error(`Deploy an enforcer: ${failure}`);
  const { Bucket, StateMachine } = await trial.outputs('enforcer');
  trial.beforeCleanUp(`the objects in ${Bucket}`, () => emptyBucket(trial, Bucket));

  const records = new SageMakerFeatureStoreRuntime({ region: trial.env.region });
  for (const [id, days] of Object.entries(AGES_IN_DAYS)) {
    const time = new Date(Date.now() - days * 86_400_000).toISOString();
    const Record = Object.entries({ id, time }).map(([FeatureName, ValueAsString]) => ({ FeatureName, ValueAsString }));
    // With this TTL of its own, only the enforcer can remove the record.
    await records.putRecord({ FeatureGroupName, Record, TtlDuration: { Unit: 'Weeks', Value: 52 } });
  }

  async function expectRun(title: string, expected: { ids: string[]; rule: string }): Promise<void> {
    const { findings } = await reportOf(trial, Bucket, await runEnforcer(trial, StateMachine));
    const { Records = [] } = await records.batchGetRecord({
      Identifiers: [{ FeatureGroupName, RecordIdentifiersValueAsString: Object.keys(AGES_IN_DAYS) }],
    });
    const ids = Records.filter((one) => one.Record?.length)
      .map((one) => one.RecordIdentifierValueAsString)
      .sort();
    const rules = findings.map(({ rule }) => rule);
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

/** Starts a run, and resolves to its ARN when it has succeeded. */
export async function runEnforcer(trial: Trial, stateMachineArn: string): Promise<string> {
  const stepFunctions = new SFN({ region: trial.env.region });
  const { executionArn = '' } = await stepFunctions.startExecution({ stateMachineArn });
  const polling = new Backoff(Date.now() + PATIENCE_MS);
  try {
    while (!trial.isInterrupted) {
      const { status, error } = await stepFunctions.describeExecution({ executionArn });
      if (status === 'SUCCEEDED') return executionArn;
      if (status !== 'RUNNING') throw new Error(`${executionArn} ended as ${status} (${error}).`);
      await polling.pauseOr(new Error(`${executionArn} did not end in time.`));
    }
    throw new Error('Interrupted.');
  } catch (error) {
    // A run that went on would write to the bucket during the clean-up.
    await stepFunctions.stopExecution({ executionArn }).catch(() => undefined);
    throw error;
  }
}

/** For a bucket without versioning. */
export function emptyBucket(trial: Trial, name: string): Promise<void> {
  return new JsonBucket(new S3({ region: trial.env.region }), name).removeAll('');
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
  const enforcer = new TtlEnforcer(stack, 'Enforcer', {
    mode: EnforcementMode.ENFORCE,
    waitingPeriod: Duration.seconds(0),
    // Half a day from now, so that the only runs are the trial's own.
    schedule: ScheduleExpression.cron({ minute: '0', hour: String((new Date().getUTCHours() + 12) % 24) }),
  });
  enforcer.addFeatureGroup(group);
  // An enforcer's bucket is normally retained.
  RemovalPolicies.of(enforcer).destroy();
  new CfnOutput(stack, 'Bucket', { value: enforcer.reportBucket.bucketName });
  new CfnOutput(stack, 'StateMachine', { value: enforcer.stateMachine.stateMachineArn });
}

async function reportOf(trial: Trial, bucketName: string, executionArn: string): Promise<TargetReport> {
  const bucket = new JsonBucket(new S3({ region: trial.env.region }), bucketName);
  for await (const keys of bucket.list('reports/')) {
    for (const key of keys) {
      const { value } = await bucket.read<Report>(key, any());
      if (value?.caller === executionArn) return value.targets[0];
    }
  }
  throw new Error(`${executionArn} wrote no report.`);
}

import { CfnOutput, Duration, RemovalPolicies, type Stack } from 'aws-cdk-lib';
import { ScheduleExpression } from 'aws-cdk-lib/aws-scheduler';
import { S3 } from '@aws-sdk/client-s3';
import { SFN } from '@aws-sdk/client-sfn';
import { any } from 'valibot';
import { EnforcementMode, TtlEnforcer } from '../../lib';
import type { Report, TargetReport } from '../../lib/core/report';
import { JsonBucket } from '../../lib/hosts/enforcer/json-bucket';
import type { Trial } from './trial';

/** An enforcer that warns in its first run, and deletes in its second. Give it one target. */
export function declareEnforcer(stack: Stack): TtlEnforcer {
  const enforcer = new TtlEnforcer(stack, 'Enforcer', {
    mode: EnforcementMode.ENFORCE,
    waitingPeriod: Duration.seconds(0),
    // Half a day from now, so that the only runs are the trial's own.
    schedule: ScheduleExpression.cron({ minute: '0', hour: String((new Date().getUTCHours() + 12) % 24) }),
  });
  // An enforcer's bucket is normally retained.
  RemovalPolicies.of(enforcer).destroy();
  new CfnOutput(stack, 'Bucket', { value: enforcer.reportBucket.bucketName });
  new CfnOutput(stack, 'StateMachine', { value: enforcer.stateMachine.stateMachineArn });
  return enforcer;
}

/** Runs the enforcer in the stack `label`, and resolves to the rules of its findings. */
export async function runEnforcer(trial: Trial, label: string): Promise<string[]> {
  const { Bucket, StateMachine } = await trial.outputs(label);
  const { findings } = await reportOf(trial, Bucket, await execute(trial, StateMachine));
  return findings.map(({ rule }) => rule);
}

/** Starts a run, and resolves to its ARN when it has succeeded. */
async function execute(trial: Trial, stateMachineArn: string): Promise<string> {
  trial.stopIfInterrupted();
  const stepFunctions = new SFN({ region: trial.env.region });
  const { executionArn = '' } = await stepFunctions.startExecution({ stateMachineArn });
  try {
    await trial.waitUntil(`${executionArn} to end`, async () => {
      const { status, error } = await stepFunctions.describeExecution({ executionArn });
      if (status !== 'RUNNING' && status !== 'SUCCEEDED')
        throw new Error(`${executionArn} ended as ${status} (${error}).`);
      return status === 'SUCCEEDED';
    });
    return executionArn;
  } catch (error) {
    // A run that went on would write to the bucket during the clean-up.
    await stepFunctions.stopExecution({ executionArn }).catch(() => undefined);
    throw error;
  }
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

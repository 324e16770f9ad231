import { ArnFormat, aws_iam as iam, type aws_kms as kms, type aws_logs as logs, type Stack } from 'aws-cdk-lib';
import type { Permission } from './role-policies';
import { isResourceOfType } from './stacks';

/** Without `logs:CreateLogGroup`, a late log line can't create the log group again after the stack is deleted. */
export function writeLogs({ logGroupArn }: logs.ILogGroup): Permission {
  return { actions: ['logs:CreateLogStream', 'logs:PutLogEvents'], resources: [logGroupArn] };
}

/** The ARN of the log group's key, also if a property injector or an aspect has set it. */
export function keyOf({ node: { defaultChild } }: logs.ILogGroup): string | undefined {
  return isResourceOfType(defaultChild, 'AWS::Logs::LogGroup')
    ? (defaultChild as logs.CfnLogGroup).kmsKeyId
    : undefined;
}

/** The actions that AWS lists for a writer to an encrypted log group. CloudWatch Logs calls KMS on the writer's behalf. */
export function useLogKey(keyArn: string, stack: Stack): Permission {
  return {
    actions: ['kms:Encrypt', 'kms:Decrypt', 'kms:ReEncrypt*', 'kms:GenerateDataKey*', 'kms:Describe*'],
    resources: [keyArn],
    conditions: { StringEquals: { 'kms:ViaService': `logs.${stack.region}.amazonaws.com` } },
  };
}

/** CloudWatch Logs refuses a key whose policy doesn't name the service, and the CDK's `LogGroup` doesn't add that. */
export function allowLogsToUse(key: kms.IKey, stack: Stack): void {
  // Any log group of the account and region: the key can't refer to a log group that refers to the key.
  const logGroups = stack.formatArn({
    service: 'logs',
    resource: 'log-group',
    resourceName: '*',
    arnFormat: ArnFormat.COLON_RESOURCE_NAME,
  });
  key.addToResourcePolicy(
    new iam.PolicyStatement({
      principals: [new iam.ServicePrincipal(`logs.${stack.region}.amazonaws.com`)],
      actions: ['kms:Encrypt', 'kms:Decrypt', 'kms:ReEncrypt*', 'kms:GenerateDataKey*', 'kms:DescribeKey'],
      resources: ['*'],
      conditions: { ArnLike: { 'kms:EncryptionContext:aws:logs:arn': logGroups } },
    }),
  );
}

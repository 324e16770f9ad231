import { aws_logs as logs, type aws_ec2 as ec2, type aws_kms as kms } from 'aws-cdk-lib';
import { isObject, show } from '../core/problems';
import { isToken } from './tokens';

/** The network, encryption and logging of the Lambda functions that this library creates. */
export interface LambdaOptions {
  /**
   * The VPC in which the functions run. It needs a NAT gateway, or endpoints for the services that they call.
   *
   * @default - no VPC, unless a property injector sets one
   */
  readonly vpc?: ec2.IVpc;

  /**
   * The subnets of `vpc` in which the functions run.
   *
   * @default - the VPC's private subnets
   */
  readonly vpcSubnets?: ec2.SubnetSelection;

  /**
   * The security groups of the functions in `vpc`. They must allow outbound HTTPS.
   *
   * @default - a new security group that allows all outbound traffic
   */
  readonly securityGroups?: ec2.ISecurityGroup[];

  /**
   * The key that encrypts the logs and the environment variables. The policy of an imported key must already allow
   * CloudWatch Logs to use it.
   *
   * @default - keys that AWS manages
   */
  readonly encryptionKey?: kms.IKey;

  /**
   * How long the logs are kept.
   *
   * @default RetentionDays.THREE_MONTHS
   */
  readonly logRetention?: logs.RetentionDays;
}

export const LAMBDA_OPTIONS: readonly (keyof LambdaOptions)[] = [
  'vpc',
  'vpcSubnets',
  'securityGroups',
  'encryptionKey',
  'logRetention',
];

export function lambdaOptionProblems(options: LambdaOptions): string[] {
  const { vpc, securityGroups, encryptionKey, logRetention } = options;
  const problems = [
    ...constructProblems('vpc', vpc, 'selectSubnets', 'Vpc.fromLookup()'),
    ...constructProblems('encryptionKey', encryptionKey, 'keyArn', 'Key.fromKeyArn()'),
  ];
  for (const prop of ['vpcSubnets', 'securityGroups'] as const) {
    if (options[prop] !== undefined && vpc === undefined) problems.push(`${prop} needs a VPC. Set vpc too.`);
  }
  if (securityGroups !== undefined && !Array.isArray(securityGroups)) {
    problems.push(`securityGroups is ${show(securityGroups)}, but must be a list. Put it in an array.`);
  } else {
    for (const [index, group] of (securityGroups ?? []).entries()) {
      const prop = `securityGroups[${index}]`;
      problems.push(...constructProblems(prop, group, 'securityGroupId', 'SecurityGroup.fromSecurityGroupId()'));
    }
  }
  const isRetention = typeof logRetention === 'number' && (isToken(logRetention) || logRetention in logs.RetentionDays);
  if (logRetention !== undefined && !isRetention) {
    problems.push(`logRetention is ${show(logRetention)}. Use a member of RetentionDays, such as ONE_YEAR.`);
  }
  return problems;
}

/** Problems with an optional prop that takes a construct with the given member. */
export function constructProblems(prop: string, value: unknown, member: string, importMethod: string): string[] {
  if (value === undefined || (isObject(value) && 'node' in value && member in value)) return [];
  return [`${prop} is ${show(value)}, which is the wrong type. Pass the construct, or import it with ${importMethod}.`];
}

import { join } from 'node:path';
import {
  aws_iam as iam,
  aws_lambda as lambda,
  aws_logs as logs,
  RemovalPolicy,
  Stack,
  type Duration,
} from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { afterAspects } from './after-aspects';
import type { LambdaOptions } from './lambda-options';
import { allowLogsToUse, keyOf, useLogKey, writeLogs } from './log-access';
import { RolePolicies, type Permission } from './role-policies';

const DIST_FOLDER = join(__dirname, '..', '..', 'dist');
/** What is left of the inline limit of our own role, after its permissions for logs, their key and a VPC. */
const OWN_ROLE_INLINE_SIZE = 9_000;

/** What Lambda requires of the role of a function in a VPC. It checks these actions against every resource. */
const JOIN_VPC: Permission = {
  actions: [
    'ec2:CreateNetworkInterface',
    'ec2:DescribeNetworkInterfaces',
    'ec2:DescribeSubnets',
    'ec2:DeleteNetworkInterface',
    'ec2:AssignPrivateIpAddresses',
    'ec2:UnassignPrivateIpAddresses',
  ],
  resources: ['*'],
};

/** Properties of a `PrebuiltFunction`. */
export interface PrebuiltFunctionProps {
  /** The bundle's folder below `dist`. */
  readonly bundle: string;
  readonly handler: string;
  readonly description: string;
  readonly memorySize: number;
  readonly timeout: Duration;
  readonly environment?: Record<string, string>;
  /** The user's settings. Check them first with `lambdaOptionProblems`. */
  readonly options: LambdaOptions;
  /** The user's role. By default the function gets a new one. */
  readonly role?: iam.IRole;
}

/** A Node.js function from a bundle in this package, with its log group and role. Deployed stacks hold the ids. */
export class PrebuiltFunction extends Construct {
  public readonly function: lambda.Function;
  public readonly role: iam.IRole;
  /** Add what the code needs here. The function does not wait for these policies, so they can refer to it. */
  public readonly policies: RolePolicies;

  public constructor(scope: Construct, id: string, props: PrebuiltFunctionProps) {
    super(scope, id);
    const { vpc, vpcSubnets, securityGroups, encryptionKey, logRetention } = props.options;
    if (encryptionKey) allowLogsToUse(encryptionKey, Stack.of(this));
    const logGroup = new logs.LogGroup(this, 'Logs', {
      retention: logRetention ?? logs.RetentionDays.THREE_MONTHS,
      removalPolicy: RemovalPolicy.DESTROY,
      ...withoutUndefined({ encryptionKey }),
    });
    // A key's policy may name the role, so the role itself must not refer to a log group that refers to a key.
    const logGroupOfRole = keyOf(logGroup) === undefined ? logGroup : undefined;
    const ownRole = props.role ? undefined : this.createRole(logGroupOfRole);
    this.function = new lambda.Function(this, 'Handler', {
      description: props.description,
      runtime: lambda.determineLatestNodeRuntime(this),
      code: lambda.Code.fromAsset(join(DIST_FOLDER, props.bundle)),
      handler: props.handler,
      memorySize: props.memorySize,
      timeout: props.timeout,
      role: props.role ?? ownRole,
      logGroup,
      ...withoutUndefined({ environment: props.environment, environmentEncryption: encryptionKey }),
      ...withoutUndefined({ vpc, vpcSubnets, securityGroups }),
    });

    // A property injector can change the role, the log group and the VPC, so read them back from the function.
    this.role = this.function.role as iam.IRole;
    const isShared = this.role !== ownRole;
    const toStart = [
      ...(isShared || this.function.logGroup !== logGroupOfRole ? [writeLogs(this.function.logGroup)] : []),
      ...(this.function.isBoundToVpc ? [JOIN_VPC] : []),
    ];
    const resource = this.function.node.defaultChild as Construct;
    let execution: RolePolicies | undefined;
    const allowFromStart = (permissions: Permission[]): void =>
      (execution ??= new RolePolicies(this, 'Execution', { role: this.role, isShared })).allow(resource, permissions);
    if (toStart.length > 0) allowFromStart(toStart);
    afterAspects(this.function.logGroup, () => {
      const keyArn = keyOf(this.function.logGroup);
      if (keyArn !== undefined) allowFromStart([useLogKey(keyArn, Stack.of(this))]);
    });
    // The VPC's endpoints must exist before the first call, and until the last one.
    if (vpc) resource.node.addDependency(vpc);
    const inlineSize = isShared ? undefined : OWN_ROLE_INLINE_SIZE;
    this.policies = new RolePolicies(this, 'Access', { role: this.role, isShared, inlineSize });
  }

  private createRole(logGroup: logs.ILogGroup | undefined): iam.Role {
    const statements = logGroup && [new iam.PolicyStatement(writeLogs(logGroup))];
    return new iam.Role(this, 'Role', {
      assumedBy: new iam.ServicePrincipal('lambda.amazonaws.com'),
      inlinePolicies: statements && { Logs: new iam.PolicyDocument({ statements }) },
    });
  }
}

/** A prop that is present but undefined would override an injector's default. */
function withoutUndefined<Props extends object>(props: Props): Partial<Props> {
  return Object.fromEntries(Object.entries(props).filter(([, value]) => value !== undefined)) as Partial<Props>;
}

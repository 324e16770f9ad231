import { isDeepStrictEqual } from 'node:util';
import {
  aws_dynamodb as dynamodb,
  aws_iam as iam,
  aws_kms as kms,
  custom_resources as cr,
  Stack,
  Stage,
} from 'aws-cdk-lib';
import type { Construct, IConstruct } from 'constructs';
import { isToken } from '../cdk/tokens';
import { refuseUnlessAcknowledged, warn } from '../cdk/warn';
import { tableResourceOf } from './table-template';

const STREAM_ARN_PATH = 'Table.LatestStreamArn';
/** The props of `AwsCustomResource` that configure its function. */
const FUNCTION_PROPS = [
  'role',
  'vpc',
  'vpcSubnets',
  'timeout',
  'memorySize',
  'logGroup',
  'logRetention',
  'functionName',
] as const;

/** `TableV2.replica()` gives a stream ARN that ends in `*`. That works in a policy, but Lambda can't read from it. */
export function hasWildcardStream(table: dynamodb.ITable): boolean {
  return table.tableStreamArn?.endsWith('/stream/*') ?? false;
}

/** The table of which `table` is a `replica()`, if it is one. */
export function primaryOf(table: dynamodb.ITable): Construct | undefined {
  const { scope } = table.node;
  return hasWildcardStream(table) && tableResourceOf(scope) ? scope : undefined;
}

/** The replica with its real stream ARN. CloudFormation has no attribute for that, so it is looked up at deployment. */
export function withRealStream(scope: Construct, replica: dynamodb.ITable): dynamodb.ITable {
  const { tableArn, tableName } = replica;
  // The replica's key is a construct of the primary's stack, and the CDK widens a grant across regions to every key.
  const encryptionKey = replica.encryptionKey && kms.Key.fromKeyArn(scope, 'Key', replica.encryptionKey.keyArn);
  const createsFunction = awsCustomResourcesIn(Stack.of(scope)).length === 0;
  const lookup = new cr.AwsCustomResource(scope, 'StreamLookup', {
    resourceType: 'Custom::ReplicaStreamArn',
    onUpdate: {
      service: 'DynamoDB',
      action: 'DescribeTable',
      parameters: { TableName: tableName },
      outputPaths: [STREAM_ARN_PATH],
      physicalResourceId: cr.PhysicalResourceId.fromResponse(STREAM_ARN_PATH),
    },
    policy: cr.AwsCustomResourcePolicy.fromStatements([
      new iam.PolicyStatement({ actions: ['dynamodb:DescribeTable'], resources: [tableArn] }),
      ...(encryptionKey
        ? [new iam.PolicyStatement({ actions: ['kms:Decrypt'], resources: [encryptionKey.keyArn] })]
        : []),
    ]),
    installLatestAwsSdk: false,
  });

  if (createsFunction) {
    lookup.node.addValidation({
      validate: () => {
        warnOfIgnoredProps(lookup);
        return [];
      },
    });
  }

  const primary = tableResourceOf(primaryOf(replica)) as dynamodb.CfnGlobalTable | undefined;
  // A name shared between regions is plain text, so the CDK adds no dependency between the stacks.
  if (primary && Stage.of(primary) === Stage.of(scope)) lookup.node.addDependency(primary);
  if (primary && isToken(primary.tableName)) {
    const message =
      `${primary.node.scope?.node.path} has no fixed tableName. To refer to it from another region the CDK gives it ` +
      'one, which replaces a table that is already deployed. For a new table, set tableName. For a deployed one, ' +
      'check cdk diff for a replacement.';
    refuseUnlessAcknowledged(scope, 'replicaOfUnnamedTable', message);
  }

  const tableStreamArn = lookup.getResponseField(STREAM_ARN_PATH);
  return dynamodb.TableV2.fromTableAttributes(scope, 'Replica', { tableArn, tableStreamArn, encryptionKey });
}

/** The CDK has no public way to read the props of an `AwsCustomResource`. */
type WithProps = IConstruct & { readonly props: cr.AwsCustomResourceProps };

function awsCustomResourcesIn(stack: Stack): WithProps[] {
  return stack.node
    .findAll()
    .filter((construct): construct is WithProps => 'getResponseFieldReference' in construct && 'props' in construct)
    .filter((construct) => Stack.of(construct) === stack);
}

/** All of a stack's `AwsCustomResource`s share one function, and the CDK configures it from the first one only. */
function warnOfIgnoredProps(lookup: Construct): void {
  for (const resource of awsCustomResourcesIn(Stack.of(lookup))) {
    const { props } = lookup as WithProps;
    // A property injector may have given both the same value.
    const ignored = FUNCTION_PROPS.filter(
      (name) => resource.props[name] !== undefined && !isDeepStrictEqual(resource.props[name], props[name]),
    );
    if (ignored.length === 0) continue;
    warn(
      resource,
      'customResourcePropsIgnored',
      `The CDK ignores these props of this AwsCustomResource: ${ignored.join(', ')}. All AwsCustomResources of a stack ` +
        `share one function, and ${lookup.node.path} created it first. Create this one before you add the ` +
        "ExpiredItemsSource for the table's replica.",
    );
  }
}

import { Aspects, CfnParameter, Tags, type App, type Stack } from 'aws-cdk-lib';
import {
  GatewayVpcEndpointAwsService,
  InterfaceVpcEndpointAwsService,
  SubnetType,
  type IVpc,
} from 'aws-cdk-lib/aws-ec2';
import { SnsTopic } from 'aws-cdk-lib/aws-events-targets';
import type { IGrantable } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import type { CfnFeatureGroup } from 'aws-cdk-lib/aws-sagemaker';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import {
  FeatureGroupGrants,
  FeatureGroupTtl,
  FeatureGroupWithTtl,
  FeatureType,
  RecordOperation,
  TableFormat,
  Throughput,
  Ttl,
  TtlHandler,
  TtlPolicy,
  type IFeatureGroup,
} from 'cdk-feature-store-ttl';

export function declare(stack: Stack): FeatureGroupWithTtl {
  const sessions = new FeatureGroupWithTtl(stack, 'Sessions', { ...schema, ttl: Ttl.days(30) });
  return sessions;
}

const schema = {
  features: [
    { name: 'user_id', type: FeatureType.STRING },
    { name: 'event_time', type: FeatureType.STRING },
    { name: 'age', type: FeatureType.INTEGRAL, description: 'In years', parameters: { pii: 'true' } },
  ],
  recordIdentifierFeatureName: 'user_id',
  eventTimeFeatureName: 'event_time',
};

export function fromParameter(stack: Stack): void {
  const days = new CfnParameter(stack, 'RetentionDays', { type: 'Number', minValue: 1, maxValue: 90 });
  new FeatureGroupWithTtl(stack, 'Visits', { ...schema, ttl: Ttl.days(days.valueAsNumber) });
}

export function onlineStore(stack: Stack): void {
  new FeatureGroupWithTtl(stack, 'Profiles', {
    ...schema,
    ttl: Ttl.days(30),
    encryptionKey: new Key(stack, 'Key', { enableKeyRotation: true }),
    throughput: Throughput.provisioned({ readCapacity: 100, writeCapacity: 20 }),
  });
}

export function offlineStore(stack: Stack): FeatureGroupWithTtl {
  const orders = new FeatureGroupWithTtl(stack, 'Orders', {
    ...schema,
    ttl: Ttl.days(30),
    offlineStore: {
      bucket: Bucket.fromBucketName(stack, 'Lake', 'example-lake'),
      prefix: 'feature-store',
      tableFormat: TableFormat.ICEBERG,
      dataCatalog: { database: 'ml', tableName: 'orders' },
    },
  });
  return orders;
}

export function grant(orders: IFeatureGroup, scorer: IGrantable, trainer: IGrantable): void {
  orders.grants.readRecords(scorer);
  orders.grants.readOfflineStore(trainer);
}

export function grantOnResource(cfnGroup: CfnFeatureGroup, scorer: IGrantable): void {
  const grants = FeatureGroupGrants.fromFeatureGroup(cfnGroup);
  grants.readWriteRecords(scorer);
  grants.actions(scorer, 'sagemaker:DescribeFeatureMetadata');
}

export function runInVpc(stack: Stack, vpc: IVpc): void {
  TtlHandler.configure(stack, {
    vpc,
    vpcSubnets: { subnetType: SubnetType.PRIVATE_ISOLATED },
    encryptionKey: new Key(stack, 'LogKey', { enableKeyRotation: true }),
    logRetention: RetentionDays.ONE_YEAR,
  });

  vpc.addInterfaceEndpoint('SageMaker', { service: InterfaceVpcEndpointAwsService.SAGEMAKER_API });
  vpc.addGatewayEndpoint('S3', { service: GatewayVpcEndpointAwsService.S3 });
}

export function monitor(stack: Stack, sessions: IFeatureGroup, alerts: ITopic): void {
  sessions
    .metricThrottledRequests(RecordOperation.PUT_RECORD)
    .createAlarm(stack, 'Throttled', { threshold: 1, evaluationPeriods: 3 });

  sessions.onStateChange('StateChanged', { target: new SnsTopic(alerts) });
}

export function manageExisting(stack: Stack): void {
  const customers = FeatureGroupWithTtl.fromFeatureGroupName(stack, 'Customers', 'customers');
  new FeatureGroupTtl(stack, 'CustomersTtl', { featureGroup: customers, ttl: Ttl.weeks(52) });
}

export function importWithAttributes(stack: Stack, keyArn: string): IFeatureGroup {
  const products = FeatureGroupWithTtl.fromFeatureGroupAttributes(stack, 'Products', {
    featureGroupName: 'products',
    encryptionKey: Key.fromKeyArn(stack, 'ProductsKey', keyArn),
    offlineStore: { bucket: Bucket.fromBucketName(stack, 'History', 'example-lake'), prefix: 'feature-store' },
    throughput: Throughput.onDemand(),
  });
  return products;
}

export function tag(app: App): void {
  Tags.of(app).add('team', 'growth');
}

export function enforce(app: App, catalogue: Stack): void {
  Aspects.of(app).add(new TtlPolicy({ maximum: Ttl.days(90), minimum: Ttl.days(1) }));
  TtlPolicy.exempt(catalogue, 'Product data, with nothing personal in it');
}

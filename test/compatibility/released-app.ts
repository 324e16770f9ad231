import {
  Annotations,
  App,
  aws_dynamodb as dynamodb,
  aws_iam as iam,
  aws_kms as kms,
  aws_lambda as lambda,
  aws_sagemaker as sagemaker,
  NestedStack,
  Stack,
  Stage,
  Tags,
} from 'aws-cdk-lib';
import * as ttl from '../../lib';

const { FeatureGroupWithTtl, FeatureType, Ttl } = ttl;

/**
 * A program against the released API that makes everything which users' deployed stacks can hold.
 *
 * Add to it, but change nothing: api/deployed.json records what it has deployed.
 */
export function releasedStacks(): Stack[] {
  const app = new App();
  const shop = new Stack(app, 'Shop');
  const schema = {
    features: [
      { name: 'user_id', type: FeatureType.STRING, description: 'Who', parameters: { pii: 'true' } },
      { name: 'event_time', type: FeatureType.STRING },
      { name: 'clicks', type: FeatureType.INTEGRAL },
    ],
    recordIdentifierFeatureName: 'user_id',
    eventTimeFeatureName: 'event_time',
  };
  const encryptionKey = kms.Key.fromKeyArn(shop, 'Key', 'arn:aws:kms:us-east-1:123456789012:key/1');

  new FeatureGroupWithTtl(shop, 'Sessions', { ...schema, ttl: Ttl.weeks(4) });
  const full = new FeatureGroupWithTtl(shop, 'Full', {
    ...schema,
    ttl: Ttl.days(30),
    featureGroupName: 'Full',
    description: 'Every prop',
    storageType: ttl.StorageType.STANDARD,
    encryptionKey,
    throughput: ttl.Throughput.provisioned({ readCapacity: 5, writeCapacity: 2 }),
    creationTags: { owner: 'ml' },
    offlineStore: {
      prefix: 'history',
      tableFormat: ttl.TableFormat.ICEBERG,
      encryptionKey,
      dataCatalog: { tableName: 'full' },
    },
  });
  Tags.of(full).add('team', 'growth');
  full.onStateChange('Changed');
  const role = new iam.Role(shop, 'Role', { assumedBy: new iam.ServicePrincipal('sagemaker.amazonaws.com') });
  new FeatureGroupWithTtl(shop, 'Shared', {
    ...schema,
    ttl: Ttl.none(),
    offlineStore: { role, bucket: full.offlineStoreBucket },
  });

  Annotations.of(shop).acknowledgeWarning('cdk-feature-store-ttl:offlineKeyNotSet');

  const imported = FeatureGroupWithTtl.fromFeatureGroupName(shop, 'Notebook', 'notebook');
  new ttl.FeatureGroupTtl(shop, 'NotebookTtl', { featureGroup: imported, ttl: Ttl.hours(12) });
  const raw = new sagemaker.CfnFeatureGroup(shop, 'Raw', {
    ...schema,
    featureGroupName: 'raw',
    featureDefinitions: schema.features.map(({ name, type }) => ({ featureName: name, featureType: type })),
    onlineStoreConfig: { EnableOnlineStore: true },
  });
  new ttl.FeatureGroupTtl(shop, 'RawTtl', { featureGroup: raw, ttl: Ttl.minutes(90) });

  const nested = new NestedStack(new Stack(new Stage(app, 'Prod'), 'Shop'), 'Inner');
  const longId = 'A long id, with Ünïcode and more words than a name has room for';
  new FeatureGroupWithTtl(nested, longId, { ...schema, ttl: Ttl.seconds(1), storageType: ttl.StorageType.IN_MEMORY });

  const env = { account: '123456789012', region: 'us-east-1' };
  const [tables, ireland] = [
    new Stack(app, 'Tables', { env }),
    new Stack(app, 'Ireland', { env: { ...env, region: 'eu-west-1' } }),
  ];
  const table = new ttl.TableWithTtl(tables, 'Orders', {
    tableName: 'orders',
    partitionKey: { name: 'id', type: dynamodb.AttributeType.STRING },
    timeToLiveAttribute: 'expires_at',
    replicas: [{ region: 'eu-west-1' }],
  });
  const functionProps = {
    runtime: lambda.Runtime.NODEJS_22_X,
    handler: 'index.handler',
    code: lambda.Code.fromInline('//'),
  };
  new lambda.Function(tables, 'Consumer', functionProps).addEventSource(new ttl.ExpiredItemsSource(table));
  new lambda.Function(ireland, 'Consumer', functionProps).addEventSource(
    new ttl.ExpiredItemsSource(table.replica('eu-west-1')),
  );

  const enforced = new Stack(app, 'Enforced');
  const enforcer = new ttl.TtlEnforcer(enforced, 'Enforcer', { mode: ttl.EnforcementMode.ENFORCE });
  const offlineStore = { ttl: Ttl.days(90), tableFormat: ttl.TableFormat.ICEBERG };
  enforcer.addFeatureGroup(
    new FeatureGroupWithTtl(enforced, 'Sessions', { ...schema, ttl: Ttl.days(30), offlineStore }),
  );
  // `items` is the one line that an upgrade asks for.
  const items = ttl.TableItems.all();
  enforcer.addTable(dynamodb.Table.fromTableName(enforced, 'Carts', 'carts'), { ttl: Ttl.days(30), items });

  const erasing = new Stack(app, 'Erasing');
  const people = new FeatureGroupWithTtl(erasing, 'People', { ...schema, ttl: Ttl.none() });
  const eraser = new ttl.TtlEnforcer(erasing, 'Enforcer', { mode: ttl.EnforcementMode.ENFORCE });
  eraser.addFeatureGroup(people, { subjects: { user: 'user_id' } });
  ttl.LegalHold.of(people).add('LH-42');

  const tiers = new Stack(app, 'Tiers');
  const upgraded = { ...schema, ttl: Ttl.days(30), storageType: ttl.StorageType.STANDARD_V2 };
  new FeatureGroupWithTtl(tiers, 'Upgraded', upgraded);
  new FeatureGroupWithTtl(tiers, 'Named', { ...upgraded, creationStorageType: ttl.StorageType.STANDARD });
  const vector = {
    name: 'taste',
    type: FeatureType.FRACTIONAL,
    collectionType: ttl.CollectionType.VECTOR,
    dimension: 3,
  };
  new FeatureGroupWithTtl(tiers, 'Vectors', {
    ...schema,
    features: [...schema.features, vector],
    ttl: Ttl.none(),
    storageType: ttl.StorageType.IN_MEMORY,
  });

  return [shop, nested, tables, ireland, enforced, erasing, tiers];
}

// app.py in TypeScript. scripts/check-python.sh requires the same template from both.
import { App, Aspects, aws_dynamodb as dynamodb, aws_iam as iam, aws_sns as sns, Stack } from 'aws-cdk-lib';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import {
  EnforcementMode,
  FeatureGroupTtl,
  FeatureGroupWithTtl,
  TableItems,
  TableWithTtl,
  Ttl,
  TtlEnforcer,
  TtlPolicy,
} from 'cdk-feature-store-ttl';
import { sessionsSchema } from '../shop/schema';

const app = new App();
const stack = new Stack(app, 'PythonShop');

const sessions = new FeatureGroupWithTtl(stack, 'Sessions', { ...sessionsSchema, ttl: Ttl.days(30) });

const writer = new iam.Role(stack, 'Writer', { assumedBy: new iam.ServicePrincipal('sagemaker.amazonaws.com') });
sessions.grants.writeRecords(writer);

const customers = FeatureGroupWithTtl.fromFeatureGroupName(stack, 'Customers', 'customers');
new FeatureGroupTtl(stack, 'CustomersTtl', { featureGroup: customers, ttl: Ttl.weeks(12) });

const carts = new TableWithTtl(stack, 'Carts', {
  partitionKey: { name: 'cart_id', type: dynamodb.AttributeType.STRING },
  timeToLiveAttribute: 'expires_at',
});

const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE });
enforcer.addFeatureGroup(sessions);
enforcer.addFeatureGroup(customers);
enforcer.addTable(carts, {
  ttl: Ttl.days(30),
  fromAttribute: 'updated_at',
  items: TableItems.anyOf(TableItems.withValue('type', 'cart'), TableItems.withPrefix('type', 'draft-')),
});
enforcer.alarm.addAlarmAction(new SnsAction(new sns.Topic(stack, 'OnCall')));

Aspects.of(app).add(new TtlPolicy({ maximum: Ttl.days(90), includeTables: true }));

app.synth();

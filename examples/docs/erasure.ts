import { aws_dynamodb as dynamodb, aws_iam as iam, aws_sns as sns, Stack } from 'aws-cdk-lib';
import { EnforcementMode, FeatureGroupWithTtl, Ttl, TtlEnforcer } from 'cdk-feature-store-ttl';
import type { Construct } from 'constructs';
import { sessionsSchema } from '../shop/schema';

export class ErasureStack extends Stack {
  public constructor(scope: Construct, id: string) {
    super(scope, id);
    const sessions = new FeatureGroupWithTtl(this, 'Sessions', { ...sessionsSchema, ttl: Ttl.days(30) });
    const orders = new dynamodb.TableV2(this, 'Orders', {
      partitionKey: { name: 'order_id', type: dynamodb.AttributeType.STRING },
    });
    const privacyService = new iam.Role(this, 'Privacy', {
      assumedBy: new iam.ServicePrincipal('ecs-tasks.amazonaws.com'),
    });
    const enforcer = new TtlEnforcer(this, 'Enforcer', { mode: EnforcementMode.ENFORCE });
    enforcer.notify(new sns.Topic(this, 'OnCall'));

    enforcer.addFeatureGroup(sessions, { subjects: { user: 'user_id' } });
    enforcer.addTable(orders, { subjects: { user: 'buyer_id' } });
    enforcer.grantRequestErasure(privacyService);
  }
}

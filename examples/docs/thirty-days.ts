import { App, Aspects, Stack } from 'aws-cdk-lib';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { EnforcementMode, FeatureGroupWithTtl, FeatureType, Ttl, TtlEnforcer, TtlPolicy } from 'cdk-feature-store-ttl';

const app = new App();
const stack = new Stack(app, 'ThirtyDays');

const sessions = new FeatureGroupWithTtl(stack, 'Sessions', {
  features: [
    { name: 'user_id', type: FeatureType.STRING },
    { name: 'event_time', type: FeatureType.STRING },
    { name: 'email', type: FeatureType.STRING },
  ],
  recordIdentifierFeatureName: 'user_id',
  eventTimeFeatureName: 'event_time',
  ttl: Ttl.days(14),
  offlineStore: { ttl: Ttl.days(26) },
});

const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.REPORT_ONLY });
enforcer.addFeatureGroup(sessions);

const onCall = new Topic(stack, 'OnCall');
onCall.addSubscription(new EmailSubscription('on-call@example.com'));
enforcer.alarm.addAlarmAction(new SnsAction(onCall));

Aspects.of(app).add(new TtlPolicy({ maximum: Ttl.days(14), offlineMaximum: Ttl.days(26), requireEnforcer: true }));

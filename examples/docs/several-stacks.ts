import { Stack, type App } from 'aws-cdk-lib';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { EnforcementMode, FeatureGroupWithTtl, Ttl, TtlEnforcer, type FeatureGroupSchema } from 'cdk-feature-store-ttl';

export function enforceEachStack(app: App, schema: FeatureGroupSchema): void {
  const onCall = new Topic(new Stack(app, 'Alerts'), 'OnCall');
  for (const name of ['Shop', 'Ads']) {
    const stack = new Stack(app, name);
    const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.REPORT_ONLY });
    enforcer.addFeatureGroup(new FeatureGroupWithTtl(stack, 'Sessions', { ...schema, ttl: Ttl.days(14) }));
    enforcer.alarm.addAlarmAction(new SnsAction(onCall));
  }
}

import { App, Stack } from 'aws-cdk-lib';
import { FeatureGroupWithTtl, FeatureType, Ttl } from 'cdk-feature-store-ttl';

const stack = new Stack(new App(), 'QuickStart');

new FeatureGroupWithTtl(stack, 'Sessions', {
  features: [
    { name: 'user_id', type: FeatureType.STRING },
    { name: 'event_time', type: FeatureType.FRACTIONAL },
    { name: 'clicks_1h', type: FeatureType.INTEGRAL, description: 'Clicks in the last hour' },
  ],
  recordIdentifierFeatureName: 'user_id',
  eventTimeFeatureName: 'event_time',
  ttl: Ttl.weeks(4),
});

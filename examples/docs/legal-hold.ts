import { Stack } from 'aws-cdk-lib';
import { FeatureGroupWithTtl, LegalHold, Ttl } from 'cdk-feature-store-ttl';
import type { Construct } from 'constructs';
import { sessionsSchema } from '../shop/schema';

export class HeldStack extends Stack {
  public constructor(scope: Construct, id: string) {
    super(scope, id);
    const sessions = new FeatureGroupWithTtl(this, 'Sessions', { ...sessionsSchema, ttl: Ttl.days(30) });

    LegalHold.of(sessions).add('LH-42');
  }
}

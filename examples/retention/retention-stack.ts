import { Stack, type StackProps } from 'aws-cdk-lib';
import { AttributeType, TableV2 } from 'aws-cdk-lib/aws-dynamodb';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { EnforcementMode, FeatureGroupWithTtl, TableItems, TtlEnforcer, type Ttl } from 'cdk-feature-store-ttl';
import type { Construct } from 'constructs';
import { sessionsSchema } from '../shop/schema';

export interface RetentionStackProps extends StackProps {
  readonly ttl: Ttl;
  readonly hasEnforcer: boolean;
  /** Without them, each stack gets names of its own. */
  readonly names?: { readonly group: string; readonly table: string };
}

/** One limit for a feature group's records, for its history, and for the carts in a table. Users can be erased from all. */
export class RetentionStack extends Stack {
  public constructor(scope: Construct, id: string, { ttl, hasEnforcer, names, ...props }: RetentionStackProps) {
    super(scope, id, props);

    const sessions = new FeatureGroupWithTtl(this, 'Sessions', {
      ...sessionsSchema,
      featureGroupName: names?.group,
      ttl,
      // Only an enforcer deletes offline history, so this TTL can't be declared without one.
      offlineStore: hasEnforcer ? { ttl } : {},
    });

    const carts = new TableV2(this, 'Carts', {
      tableName: names?.table,
      partitionKey: { name: 'id', type: AttributeType.STRING },
      timeToLiveAttribute: 'expires_at',
    });

    if (hasEnforcer) {
      const enforcer = new TtlEnforcer(this, 'Enforcer', { mode: EnforcementMode.ENFORCE });
      const subjects = { user: 'user_id' };
      enforcer.addFeatureGroup(sessions, { subjects });
      // The table also holds customers, which stay.
      const items = TableItems.withPrefix('id', 'CART#');
      enforcer.addTable(carts, { ttl, fromAttribute: 'updated_at', items, subjects });
      enforcer.notify(new Topic(this, 'OnCall', { enforceSSL: true }));
    }
  }
}

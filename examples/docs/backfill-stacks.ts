import type { Stack } from 'aws-cdk-lib';
import { AttributeType, Table } from 'aws-cdk-lib/aws-dynamodb';
import { EnforcementMode, TableItems, Ttl, TtlEnforcer } from 'cdk-feature-store-ttl';

export function enforcedTable(stack: Stack): void {
  const carts = new Table(stack, 'Carts', {
    partitionKey: { name: 'id', type: AttributeType.STRING },
    timeToLiveAttribute: 'expires_at',
  });

  const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE });
  enforcer.addTable(carts, {
    ttl: Ttl.days(30),
    fromAttribute: 'updated_at',
    items: TableItems.withPrefix('id', 'CART#'),
  });
}

import { App } from 'aws-cdk-lib';
import { Ttl } from 'cdk-feature-store-ttl';
import { RetentionStack } from './retention-stack';

const app = new App();

// This app deletes data. Change the limit with `-c ttlDays=30`, and remove the enforcer with `-c enforcer=none`.
new RetentionStack(app, 'Retention', {
  ttl: Ttl.days((app.node.tryGetContext('ttlDays') ?? 90) as number),
  hasEnforcer: app.node.tryGetContext('enforcer') !== 'none',
  names: { group: 'sessions', table: 'carts' },
});

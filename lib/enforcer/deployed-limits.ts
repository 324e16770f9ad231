import { CustomResource, Duration, Lazy, RemovalPolicy, Stack } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import type { PrebuiltFunction } from '../cdk/prebuilt-function';
import type { EnforcerConfig } from '../core/enforcer-config';
import type { LimitsResourceProperties } from '../core/enforcer-protocol';
import { LIMITS_RESOURCE_TYPE } from '../core/resource-types';
import type { Storage } from './storage';

/**
 * Has each deployment record its limits in the enforcer's bucket. A run sees only the latest one, so without this it
 * would take 30, 365 and then 60 days for a longer limit, and not wait.
 */
export function recordDeployedLimits(
  scope: Construct,
  id: string,
  handler: PrebuiltFunction,
  storage: Storage,
  enforcerName: string,
  config: () => EnforcerConfig,
): Construct {
  const produce = (): string => {
    const { mode, targets } = config();
    const limits = targets.map((one) => ({ ...one, path: undefined, promiseSeconds: undefined, exemption: undefined }));
    return Stack.of(scope).toJsonString(mode === 'ENFORCE' ? limits : []);
  };
  const resource = new CustomResource(scope, id, {
    resourceType: LIMITS_RESOURCE_TYPE,
    serviceToken: handler.function.functionArn,
    serviceTimeout: Duration.minutes(10),
    // There is nothing to delete. And when an upgrade rolls back, the earlier function could not answer the request.
    removalPolicy: RemovalPolicy.RETAIN,
    properties: {
      Bucket: storage.workBucket.bucketName,
      Targets: Lazy.uncachedString({ produce }),
      Enforcer: enforcerName,
    } satisfies LimitsResourceProperties,
  });
  handler.policies.add([storage.limitsPermission]);
  resource.node.addDependency(handler.policies);
  return resource;
}

import { Aws, CfnCondition, Fn, ScopedAws, Stack, type aws_sagemaker as sagemaker } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { FEATURE_GROUP_TYPE } from '../core/resource-types';
import { isResourceOfType, topLevelStack } from './stacks';
import { isToken } from './tokens';

// A copy is a stack that is made from a synthesized template under another name, as Service Catalog does.

/** Whether the stack leaves a group's name to the deployment. One that fixes its names can't have a copy in its account. */
export function namesGroupAtDeployment(scope: Construct): boolean {
  return Stack.of(scope)
    .node.findAll()
    .some(
      (one) =>
        isResourceOfType(one, FEATURE_GROUP_TYPE) && isToken((one as sagemaker.CfnFeatureGroup).featureGroupName),
    );
}

/** `name` in the stack that was synthesized, which may already be deployed with it. A copy gets a name from its own id. */
export function uniqueInCopies(scope: Construct, name: string): string {
  const stack = topLevelStack(scope);
  const isOriginal = new CfnCondition(scope, 'IsOriginalStack', {
    expression: Fn.conditionEquals(new ScopedAws(stack).stackName, stack.stackName),
  });
  const inCopy = `feature-ttl-${Fn.select(2, Fn.split('/', Aws.STACK_ID))}-${scope.node.addr}`;
  return Fn.conditionIf(isOriginal.logicalId, name, inCopy).toString();
}

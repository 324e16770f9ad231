import { Aws, Lazy, Reference, Stack, Tokenization, type aws_sagemaker as sagemaker } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import { isResourceOfType, referencedBy } from '../cdk/stacks';
import { isToken } from '../cdk/tokens';
import { FEATURE_GROUP_TYPE } from '../core/resource-types';

/** The `CfnFeatureGroup` that creates the group, if this app has it. Also finds it for an import of its name. */
export function findCfnGroup(group: sagemaker.IFeatureGroupRef): sagemaker.CfnFeatureGroup | undefined {
  const named = referencedBy(group.featureGroupRef.featureGroupName, FEATURE_GROUP_TYPE);
  const isGroup = (one?: IConstruct): one is sagemaker.CfnFeatureGroup => isResourceOfType(one, FEATURE_GROUP_TYPE);
  return [group, group.node.defaultChild, named].find(isGroup);
}

/** The group's name as it was declared. Unlike a `Ref`, it makes nothing wait for the group. */
export function declaredName(group: sagemaker.IFeatureGroupRef): string {
  return findCfnGroup(group)?.featureGroupName ?? group.featureGroupRef.featureGroupName;
}

/** The declared name, for use in any stack. Pseudo parameters in it still refer to the stack that declared it. */
export function nameForAnyStack(group: sagemaker.IFeatureGroupRef): string {
  const name = declaredName(group);
  if (Tokenization.reverseString(name).tokens.every((token) => Reference.isReference(token))) return name;
  const cfnGroup = findCfnGroup(group);
  const home = Stack.of(cfnGroup ?? group);
  return Lazy.uncachedString({
    produce: ({ scope }) => {
      if (Stack.of(scope) === home) return name;
      const replaced = name
        .replaceAll(Aws.STACK_NAME, home.stackName)
        .replaceAll(Aws.REGION, home.region)
        .replaceAll(Aws.ACCOUNT_ID, home.account);
      // The pseudo parameter can't be replaced inside a function such as Fn.sub().
      const stillUsesStack = JSON.stringify(home.resolve(replaced)).includes('AWS::Stack');
      return stillUsesStack && cfnGroup ? cfnGroup.ref : replaced;
    },
  });
}

/** A name as declared and in lower case, since AWS doesn't document which of them IAM checks. */
export function spellings(name: string): string[] {
  return isToken(name) ? [name] : [...new Set([name, name.toLowerCase()])];
}

/** The ARN of the group called `name` in the account and region of `group`. */
export function groupArn(group: sagemaker.IFeatureGroupRef, name: string): string {
  const { account, region } = group.env;
  return Stack.of(group).formatArn({
    service: 'sagemaker',
    account,
    region,
    resource: 'feature-group',
    resourceName: name,
  });
}

/** The ARNs by which a policy names the group. They have no `Ref` to it, so its own role can be a grantee. */
export function policyArns(group: sagemaker.IFeatureGroupRef): string[] {
  return spellings(nameForAnyStack(group)).map((name) => groupArn(group, name));
}

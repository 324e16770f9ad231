import { CfnResource, Reference, Stack, Stage, Tokenization, type ResourceEnvironment } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import { isToken, surelyDiffer } from './tokens';

type InEnvironment = Stack | (IConstruct & { readonly env: ResourceEnvironment; readonly tableArn?: string });

/** Whether `construct` is an L1 of this CloudFormation type, whatever its class. */
export function isResourceOfType(construct: IConstruct | undefined, type: string): construct is CfnResource {
  return CfnResource.isCfnResource(construct) && construct.cfnResourceType === type;
}

/** The resource of this type, if `text` is only a reference to one. */
export function referencedBy<Resource extends CfnResource>(text: unknown, type: string): Resource | undefined {
  const { firstToken, length } = Tokenization.reverseString(String(text));
  const target = length === 1 && Reference.isReference(firstToken) ? firstToken.target : undefined;
  return isResourceOfType(target, type) ? (target as Resource) : undefined;
}

/** The stack that `cdk deploy` names for this construct, above any nested ones. */
export function topLevelStack(construct: IConstruct): Stack {
  const stack = Stack.of(construct);
  return stack.nestedStackParent ? topLevelStack(stack.nestedStackParent) : stack;
}

/**
 * Whether two resources or stacks should be treated as being in one account and region.
 *
 * Stacks with no `env` are deployed with the CLI's credentials. We assume that those are the same within a stage, and
 * that they may differ between stages.
 */
export function mayShareEnvironment(a: InEnvironment, b: InEnvironment): boolean {
  const pairs = (['account', 'region'] as const).map(
    (part) => [environmentOf(a)[part], environmentOf(b)[part]] as const,
  );
  if (pairs.some(([x, y]) => surelyDiffer(x, y))) return false;
  return Stage.of(a) === Stage.of(b) || !pairs.flat().some(isToken);
}

/** A table's ARN overrides its `env`, because a `Table` that is imported by its ARN has its stack's `env`. */
export function environmentOf(one: InEnvironment): ResourceEnvironment {
  if (Stack.isStack(one)) return one;
  const [, region = one.env.region, account = one.env.account] =
    /^arn:[^:]+:dynamodb:([a-z\d-]+):(\d+):/.exec(one.tableArn ?? '') ?? [];
  return { account, region };
}

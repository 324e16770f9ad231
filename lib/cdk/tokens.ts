import { Aws, Reference, Token, TokenComparison, Tokenization, type Stack } from 'aws-cdk-lib';
import type { IsToken } from '../core/problems';

/** Lets the rules in `core` skip values that are known only at deployment. */
export const isToken: IsToken = (value) => Token.isUnresolved(value);

/** False if either text is a token, whose value may be the other's. */
export function surelyDiffer(a: string, b: string): boolean {
  return Token.compareStrings(a, b) === TokenComparison.DIFFERENT;
}

/**
 * A key for a name that is used in `stack`. Names with equal keys have equal values in one account and region, apart
 * from case. It resolves no token, so it can be called at any time.
 */
export function nameKey(name: string, stack: Stack): string {
  const key = name
    .replaceAll(Aws.STACK_NAME, stack.stackName)
    .replaceAll(Aws.REGION, stack.region)
    .replaceAll(Aws.ACCOUNT_ID, stack.account);
  // A reference means the same in every stack. Any other token, such as Fn.sub('${AWS::StackName}'), may not.
  const { tokens } = Tokenization.reverseString(key.replaceAll(Aws.REGION, '').replaceAll(Aws.ACCOUNT_ID, ''));
  const scope = tokens.every((token) => Reference.isReference(token)) ? '' : stack.node.addr;
  return scope + key.toLowerCase();
}

import type { IConstruct } from 'constructs';
import { isToken } from '../cdk/tokens';
import { refuseUnlessAcknowledged } from '../cdk/warn';
import type { Feature } from '../core/feature';
import { show } from '../core/problems';

// CloudFormation has no way to escape text that looks like one of its own functions.

/** A dynamic reference can put a secret where everyone who may describe the group reads it. */
export function checkDynamicReferences(scope: IConstruct, descriptions: readonly (string | undefined)[]): void {
  const text = descriptions.find((one) => one !== undefined && !isToken(one) && one.includes('{{resolve:'));
  if (text === undefined) return;
  refuseUnlessAcknowledged(
    scope,
    'textIsDynamicReference',
    `The description ${show(text)} contains "{{resolve:", which CloudFormation replaces with a parameter or a secret. ` +
      'Reword it, or use CfnDynamicReference if you want that.',
  );
}

/** Problems with parameters that would not reach the handler as they are written. */
export function featureTextProblems(features: readonly Feature[]): string[] {
  return features.flatMap(({ parameters = {} }, index) =>
    Object.keys(parameters).flatMap((key, _, keys) => {
      const problem = parameterKeyProblem(key, keys.length);
      return problem ? `features[${index}].parameters has the key ${show(key)}, ${problem}. Rename the key.` : [];
    }),
  );
}

function parameterKeyProblem(key: string, keyCount: number): string | undefined {
  if (key === '__proto__') return 'which the CDK leaves out of the template';
  const isFunction = key.startsWith('Fn::') || (key === 'Ref' && keyCount === 1);
  return isFunction ? 'which CloudFormation reads as an intrinsic function' : undefined;
}

import { isDeepStrictEqual } from 'node:util';
import { Stack, type aws_iam as iam } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { constructProblems, LAMBDA_OPTIONS, lambdaOptionProblems, type LambdaOptions } from '../cdk/lambda-options';
import { surelyDiffer } from '../cdk/tokens';
import { misspeltPropProblems } from '../core/misspelt-props';
import { isObject, refuseProblems, show } from '../core/problems';

/** Stored on the stack, so that copies of this package share it. */
const SETTINGS = Symbol.for('cdk-feature-store-ttl.HandlerSettings');
const OPTIONS: readonly (keyof TtlHandlerOptions)[] = [...LAMBDA_OPTIONS, 'role'];

type StackWithSettings = Stack & { [SETTINGS]?: { readonly options: TtlHandlerOptions; readonly isDefault: boolean } };

/** Settings of a stack's handler. */
export interface TtlHandlerOptions extends LambdaOptions {
  /**
   * The handler's role. It must trust `lambda.amazonaws.com`. It is given the permissions that it needs, unless it
   * is immutable.
   *
   * @default - a new role
   */
  readonly role?: iam.IRole;
}

/** The Lambda function that applies the TTLs of a stack's feature groups during a deployment. Each stack has one. */
export class TtlHandler {
  /**
   * Sets the VPC, role, key and log retention of the handler in the stack of `scope`.
   *
   * Call it before you add a `FeatureGroupWithTtl` or a `FeatureGroupTtl` to that stack. A nested stack has its own
   * handler, and needs its own call. A second call with different options is an error.
   */
  public static configure(scope: Construct, options: TtlHandlerOptions): void {
    if (!Construct.isConstruct(scope)) {
      throw new Error(
        `TtlHandler.configure(): the first argument is ${show(scope)}. Pass the stack, then the options.`,
      );
    }
    const stack: StackWithSettings = Stack.of(scope);
    const subject = `${stack.node.path}: TtlHandler.configure()`;
    refuseProblems(subject, optionProblems(options, stack));

    const earlier = (stack[SETTINGS] ??= { options: { ...options }, isDefault: false });
    const changed = OPTIONS.filter((name) => !isDeepStrictEqual(earlier.options[name], options[name])).join(', ');
    if (changed === '') return;
    throw new Error(
      earlier.isDefault
        ? `${subject}: it is too late to set ${changed}, because the stack's first feature group has already created ` +
            'the handler. Move this call above every FeatureGroupWithTtl and FeatureGroupTtl of the stack.'
        : `${subject}: an earlier call gave different values for ${changed}. A stack has one handler, so set all of ` +
            'its options in one call.',
    );
  }

  private constructor() {}
}

/** The options for the stack's handler. They can't change after this call. */
export function useHandlerOptions(stack: Stack): TtlHandlerOptions {
  return ((stack as StackWithSettings)[SETTINGS] ??= { options: {}, isDefault: true }).options;
}

function optionProblems(options: TtlHandlerOptions, stack: Stack): string[] {
  const given: unknown = options;
  if (!isObject(given)) return [`the options are ${show(options)}. Pass an object, such as { vpc }.`];
  const { role } = options;
  const roleProblems = constructProblems('role', role, 'roleArn', 'Role.fromRoleName()');
  if (role && roleProblems.length === 0 && surelyDiffer(role.env.account, stack.account)) {
    roleProblems.push(`role is in account ${role.env.account}, but Lambda needs a role in ${stack.account}.`);
  }
  return [...misspeltPropProblems('', options, OPTIONS), ...lambdaOptionProblems(options), ...roleProblems];
}

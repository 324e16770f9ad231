import { compare } from '../../../core/compare';
import type { ResourceDefinition } from '../../../core/template';
import type { Unknown } from '../../../core/unknown';
import type { DeployedResource } from '../load/deployed';
import { textsIn } from '../load/deployed-template';
import type { StackPair } from '../load/stacks';

/** A resource with its intrinsic functions evaluated. Only a deployed one has the members of `DeployedResource`. */
export interface Resource extends Partial<DeployedResource> {
  readonly stack: StackPair;
  readonly logicalId: string;
  readonly path: string;
  readonly type: string;
  readonly properties: unknown;
  readonly deletionPolicy: unknown;
  readonly updateReplacePolicy: unknown;
  /** Set if a condition that can't be evaluated decides whether it exists. */
  readonly unknownCondition?: Unknown;
  /** The resource as it is written in the template. */
  readonly definition: ResourceDefinition;
  /** Evaluates a part of `definition`. */
  evaluate(value: unknown): unknown;
}

/** A resource as the app declares it, and as it is deployed under the same logical id. */
export interface Change {
  readonly declared: Resource;
  readonly before?: Resource;
}

/** Whether CloudFormation is sure to create or update the resource. */
export function isEdited(change: Change): boolean {
  return compareProperties(change) === 'different';
}

export function mayBeEdited(change: Change): boolean {
  return compareProperties(change) !== 'same';
}

export function retains(policy: unknown): boolean {
  return policy === 'Retain' || policy === 'RetainExceptOnCreate';
}

/** Whether `value` holds text that the deployed template only seems to have. See `restoreText`. */
export function hasGuessedText({ stack }: Resource, value: unknown): boolean {
  const guessed = stack.deployed?.guessedTexts ?? [];
  return textsIn(value).some((text) => guessed.some((one) => text.includes(one)));
}

function compareProperties({ declared, before }: Change): ReturnType<typeof compare> {
  if (!before) return 'different';
  // New code keeps a function's ARN, and AWS doesn't document that a new timeout alone runs a custom resource.
  const ignored = { ServiceToken: undefined, ServiceTimeout: undefined };
  return compare({ ...(declared.properties as object), ...ignored }, { ...(before.properties as object), ...ignored });
}

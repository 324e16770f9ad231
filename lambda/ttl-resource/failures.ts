import type { RetypedFeature } from '../../lib/core/schema-diff';
import { listSome } from '../../lib/core/words';
import { classifyError } from '../../lib/engine/errors';
import type { Extension, ReconcileProblem } from '../../lib/operations/reconcile/state';

const MAX_NAMES_SHOWN = 10;
const DEPLOY_AGAIN = 'then deploy again.';
const FIX_AND_DEPLOY = `Remove the cause, ${DEPLOY_AGAIN}`;
const CREATE_ANOTHER_WAY =
  'create a group that has them with "aws sagemaker create-feature-group", and bring it into the stack with ' +
  '"feature-ttl adopt".';
const EXTENSION_FIXES: Readonly<Record<Extension['kind'], string>> = {
  collections: `AWS doesn't document that it adds them to an existing group. If it does not, ${CREATE_ANOTHER_WAY}`,
  upgrade: `AWS doesn't document the upgrade with provisioned throughput. ${FIX_AND_DEPLOY}`,
};
const LATE_EXTENSION_FIXES: typeof EXTENSION_FIXES = {
  ...EXTENSION_FIXES,
  upgrade: "Do that soon: AWS doesn't document that an upgrade keeps the TTL, and only the next deployment checks it.",
};

// Each message gives a cause and a fix. SageMaker's own words come last, because a long reason is cut from the end.
function failure(cause: string, fix: string, serviceText?: string): Error {
  return new Error(`${cause} ${fix}${serviceText ? ` SageMaker said: ${serviceText}` : ''}`);
}

function list(items: readonly (string | undefined)[]): string {
  return listSome(items, MAX_NAMES_SHOWN);
}

function listTypes(features: readonly RetypedFeature[]): string {
  return list(features.map(({ name, declared, live }) => `${name} is declared ${declared} but is ${live}`));
}

/** The rest of "Asked SageMaker to". */
export function describeExtension(extension: Extension): string {
  return extension.kind === 'upgrade'
    ? 'upgrade the group to Standard_V2'
    : `add the collection features ${list(extension.features.map((one) => one.FeatureName))}`;
}

/** The reconciler's problem, in words for someone who is deploying a stack. */
export function problemFailure(problem: ReconcileProblem): Error {
  switch (problem.kind) {
    case 'no-group':
      return failure(
        'The group does not exist in this account and region.',
        `Check its name, which is case-sensitive, or create it, ${DEPLOY_AGAIN}`,
      );
    case 'no-online-store':
      return failure(
        'The group has no online store, and a TTL applies only there.',
        'An online store cannot be added later. Create a group that has one, or remove this construct.',
      );
    case 'unusable':
      return failure(
        `The group is ${problem.status}.`,
        `Delete it and create it again, ${DEPLOY_AGAIN}`,
        problem.reason,
      );
    case 'creating':
    case 'updating':
      return failure(
        `The group was still being ${problem.kind === 'creating' ? 'created' : 'updated'} when time ran out.`,
        `Wait until that has finished, ${DEPLOY_AGAIN}`,
      );
    case 'retyped-features':
      return failure(
        `A feature's type cannot change: ${listTypes(problem.features)}.`,
        problem.features.some(({ isResizedVector }) => isResizedVector)
          ? 'A group can have only one vector. Declare the live type, and add a list for the new values, or use a new group.'
          : 'Declare the live type, and add a feature with a new name for the new type.',
      );
    case 'collections-changed':
      return failure(
        `SageMaker added the collection features with other types: ${listTypes(problem.features)}.`,
        `A feature's type cannot change, so ${CREATE_ANOTHER_WAY}`,
      );
    case 'missing-features':
      return failure(
        `These features are declared but are not in the group: ${list(problem.features.map((one) => one.FeatureName))}.`,
        'Add at most 100 features in one deployment, with no other change to the group.',
      );
    case 'update-rejected':
    case 'update-failed':
    case 'update-not-applied':
      return updateFailure(problem);
  }
}

function updateFailure({ kind, extension, reason }: Extract<ReconcileProblem, { kind: `update-${string}` }>): Error {
  const purpose = extension ? ` to ${describeExtension(extension)}` : '';
  const fix = extension ? EXTENSION_FIXES[extension.kind] : FIX_AND_DEPLOY;
  if (kind === 'update-rejected') return failure(`SageMaker refused UpdateFeatureGroup${purpose}.`, fix, reason);
  const accepted = `SageMaker accepted the update${purpose}, but`;
  if (kind === 'update-failed') return failure(`${accepted} the update then failed.`, fix, reason);
  return failure(
    `${accepted} ${extension ? 'did not show the change' : 'still showed the old TTL'} when time ran out.`,
    `The update may still apply. Check with "aws sagemaker describe-feature-group", ${DEPLOY_AGAIN}` +
      (extension ? ` ${LATE_EXTENSION_FIXES[extension.kind]}` : ''),
    reason,
  );
}

/** Failures of a call that was retried until its time ran out. */
export const callFailures = {
  denied: (action: string, error: unknown): Error =>
    failure(
      `The handler's role was still denied sagemaker:${action} after waiting for IAM propagation.`,
      'Check service control policies and permissions boundaries. Check that the group is in the account and region ' +
        `of the stack, and that a name given as a parameter is in lower case, ${DEPLOY_AGAIN}`,
      String(error),
    ),
  unavailable: (action: string, error?: Error): Error =>
    failure(
      `${action} was throttled, failed or got no response until time ran out.`,
      action.endsWith('FeatureMetadata')
        ? 'Deploy again, and change the descriptions and parameters of at most 500 features in one deployment.'
        : 'Deploy again. If many groups change together, lower the context value ' +
            'cdk-feature-store-ttl:parallelCreations. If the handler runs in a VPC, check that it can reach the SageMaker API.',
      error?.toString(),
    ),
};

/** The cause and the fix for whatever was thrown. The errors above already have both. */
export function reasonFor(error: Error & { readonly action?: string }): string {
  if (error.action === undefined) return error.message;
  return classifyError(error) === 'rejected'
    ? failure(`SageMaker refused ${error.action}.`, FIX_AND_DEPLOY, String(error)).message
    : `The handler failed while it called ${error.action}. Please report this as a bug. ${String(error)}`;
}

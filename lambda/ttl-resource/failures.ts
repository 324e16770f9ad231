import { classifyError } from '../../lib/engine/errors';
import type { ReconcileProblem } from '../../lib/operations/reconcile/state';

const MAX_NAMES_SHOWN = 10;
const DEPLOY_AGAIN = 'then deploy again.';
const FIX_AND_DEPLOY = `Remove the cause, ${DEPLOY_AGAIN}`;

// Each message gives a cause and a fix. SageMaker's own words come last, because a long reason is cut from the end.
function failure(cause: string, fix: string, serviceText?: string): Error {
  return new Error(`${cause} ${fix}${serviceText ? ` SageMaker said: ${serviceText}` : ''}`);
}

function list(items: readonly (string | undefined)[]): string {
  const more = items.length - MAX_NAMES_SHOWN;
  return items.slice(0, MAX_NAMES_SHOWN).join(', ') + (more > 0 ? ` and ${more} more` : '');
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
    case 'retyped-features': {
      const changes = problem.features.map(
        ({ name, declared, live }) => `${name} is declared ${declared} but is ${live}`,
      );
      return failure(
        `A feature's type cannot change: ${list(changes)}.`,
        'Declare the live type, and add a feature with a new name for the new type.',
      );
    }
    case 'missing-features':
      return failure(
        `These features are declared but are not in the group: ${list(problem.features.map((one) => one.FeatureName))}.`,
        'Add at most 100 features in one deployment, with no other change to the group.',
      );
    case 'update-rejected':
      return failure('SageMaker refused UpdateFeatureGroup.', FIX_AND_DEPLOY, problem.reason);
    case 'update-failed':
      return failure('SageMaker accepted the update, but the update then failed.', FIX_AND_DEPLOY, problem.reason);
    case 'update-not-applied':
      return failure(
        'SageMaker accepted the update, but still showed the old TTL when time ran out.',
        `The update may still apply. Check with "aws sagemaker describe-feature-group", ${DEPLOY_AGAIN}`,
        problem.reason,
      );
  }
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

import { CfnDeletionPolicy, CfnResource, type aws_iam as iam, type aws_kms as kms } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import { render } from '../cdk/rendered';
import { unlessAcknowledged, warn } from '../cdk/warn';

// Aspects and escape hatches can change what these functions read, so call them only from a validation.

/** Refuses to retain `data` without the key that encrypts it. */
export function lostKeyProblems(scope: IConstruct, key: kms.IKey | undefined, data: IConstruct): string[] {
  if (!key || isRetained(key) !== false || isRetained(data) === false) return [];
  return unlessAcknowledged(
    scope,
    'keyNotRetained',
    `The key ${key.node.path} is deleted with its stack, but ${data.node.path} stays and would then be unreadable. Retain the key.`,
  );
}

/** Warns if a role of this app can't be assumed by SageMaker. */
export function warnOfUntrustingRole(scope: IConstruct, role: iam.IRole): void {
  const resource = role.node.defaultChild;
  if (!CfnResource.isCfnResource(resource)) return;
  const trust = render<{ AssumeRolePolicyDocument?: unknown }>(resource).Properties?.AssumeRolePolicyDocument;
  if (/sagemaker/i.test(JSON.stringify(trust))) return;
  warn(
    scope,
    'roleNotTrusting',
    `The role ${role.node.path} doesn't trust sagemaker.amazonaws.com. Add that to its assumedBy.`,
  );
}

/** Takes an L1, or the construct around one. Undefined for an imported resource. */
export function isRetained(construct: IConstruct): boolean | undefined {
  const resource = [construct.node.defaultChild, construct].find((one) => CfnResource.isCfnResource(one));
  return resource && (resource.cfnOptions.deletionPolicy ?? CfnDeletionPolicy.DELETE) !== CfnDeletionPolicy.DELETE;
}

/** What AWS doesn't document about CloudFormation's own handler for a feature group, and about IAM. */
export interface Readings {
  /** Whether it sends a changed TTL to SageMaker, and whether it then waits. */
  changedTtl: 'applied' | 'sent' | 'ignored';
  /** Whether it clears the live TTL when the template's goes. */
  removedTtl: 'cleared' | 'ignored';
  /** Whether an unrelated update resets a live TTL that differs from the template's. */
  driftedTtl: 'reset' | 'ignored';
  /** What it does about a feature that was removed or retyped, as in the rollback of an addition. */
  removedFeature: 'refused' | 'ignored';
  /** Whether it still updates a group that the API has upgraded to `Standard_V2`. It does by default. */
  upgradedGroup?: 'updated' | 'refused';
  /** Whether it still updates a group that has collection features, which no template shows. It does by default. */
  groupWithCollections?: 'updated' | 'refused';
  /** Which spelling of a group's ARN IAM checks. */
  arnCase: 'kept' | 'lowered';
  /** What happens to a stack's inline policy when another stack's on the role has its name. Overwritten by default. */
  samePolicyName?: 'overwritten' | 'refused';
}

export const DEFAULT_READINGS: Readings = {
  changedTtl: 'applied',
  removedTtl: 'ignored',
  driftedTtl: 'ignored',
  removedFeature: 'ignored',
  arnCase: 'kept',
};

import type { Edit } from '../../../core/compare';
import type { Ttl } from '../../../core/ttl';
import { listSome } from '../../../core/words';
import type { Features } from './details';
import { failing } from './plan-rule';
import { describeDeleted, describeMismatch, describeMissingStore } from './wording';

type Drift = { live: string; declared: string };
type TtlDrift = { live: Ttl; deployed: Ttl; declared: Ttl };

const NOT_REPAIRED = 'This deployment does not repair that.';

const drifted = failing('drifted');

/** The changes that were made outside the stack. */
export const DRIFT_RULES = {
  'ttl-drift': drifted<TtlDrift>(
    "A group's live TTL differs from the stack's, and this deployment does not repair that.",
    (drift) => ({
      text: describeDrift(drift),
      fix:
        `${NOT_REPAIRED} Declare ${drift.live.toString()}, or set it back with "aws sagemaker update-feature-group". ` +
        'A TtlEnforcer in ENFORCE mode sets a declared TTL back on its next run.',
    }),
  ),
  'ttl-drift-repaired': drifted<TtlDrift>(
    "A group's live TTL differs from the stack's, and this deployment sets the declared TTL.",
    (drift) => ({
      text: describeDrift(drift),
      fix: `This deployment overwrites it. To keep ${drift.live.toString()}, declare that.`,
    }),
  ),
  'table-ttl-drift': drifted<Drift>("A table's live TTL differs from the stack's.", ({ live, declared }) => ({
    text: `TTL is ${live}, but the app declares it ${declared}.`,
    fix: `${NOT_REPAIRED} Use "aws dynamodb update-time-to-live", or declare the live setting.`,
  })),
  'features-undeclared': drifted<Features>('The group has features that the app does not declare.', ({ features }) => ({
    text: `The group has features that the app doesn't declare: ${listSome(features)}.`,
    fix: "Declare them. They can't be removed, and AWS doesn't document how CloudFormation updates such a group.",
  })),
  'features-missing': drifted<Features>('The stack has features that the group does not have.', ({ features }) => ({
    text: `The stack has features that the group lacks: ${listSome(features)}.`,
    fix: 'Add them with "aws sagemaker update-feature-group --feature-additions".',
  })),
  'throughput-drift': drifted<Drift>('The live throughput is not as declared.', ({ live, declared }) => ({
    text: `The live throughput is ${live}, but the app declares ${declared}.`,
    fix: `${NOT_REPAIRED} Declare the live throughput.`,
  })),
  'create-only-drift': drifted<{ edit: Edit }>(
    'A create-only value is unchanged in the template, but differs from the live group.',
    ({ edit }) => ({
      text: describeMismatch(edit),
      fix: 'If the value comes from a reference that has changed, the deployment fails. Restore what it refers to.',
    }),
  ),
  'deleted-outside-stack': drifted('The group or table was deleted outside the stack.', describeDeleted),
  'ttl-group-deleted': drifted(
    'The group of a deployed `FeatureGroupTtl`, or its online store, no longer exists.',
    describeMissingStore,
  ),
};

function describeDrift({ live, deployed }: TtlDrift): string {
  return `The live TTL is ${live.toString()}, but the stack has ${deployed.toString()}.`;
}

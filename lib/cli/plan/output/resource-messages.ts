import type { FindingMessage } from '../../../core/finding';
import { Unknown } from '../../../core/unknown';
import { listSome } from '../../terminal';
import type { OldResource, PlanRules, ResourceKind } from '../rules/findings';
import { retains } from '../rules/lifecycle';
import { describeEdit, describeMismatch, showValue, type SomeMessages } from './wording';

const IMPORT = 'Deploy with "cdk deploy --import-existing-resources".';
const RESTORE_ID = 'give the construct its old id and parent';

const UNREADABLE = {
  macro: 'A macro rewrites the template during the deployment.',
  nested: "The nested stack's template is not in the app.",
  enforcer: "The enforcer's targets can't be read from its state machine, so it may start or stop deletions.",
  selection:
    "A table's items or fromAttribute has text outside ASCII, and states:DescribeStateMachine did not give the deployed text.",
};

/** The messages that groups, tables and stacks share. */
export const RESOURCE_MESSAGES = {
  'resource-created': ({ kind }) => ({ text: `The ${kind.noun} is new.` }),
  'resource-replaced': ({ kind, edit, old }) => ({
    text: `${describeEdit(edit)}, which creates a new, empty ${kind.noun}. ${whatHappensTo(old, kind)}`,
    fix: `To keep using its ${kind.contents}, undo that change. Otherwise retain the old ${kind.noun}, and copy its ${kind.contents} to the new one.`,
  }),
  'resource-removed': removed,
  'create-only-changed': ({ kind, edit }) => ({
    text: `${describeEdit(edit)}. That needs a new ${kind.noun}, which CloudFormation can't create under the same name.`,
    fix: `Put the old value back. Or also set a new ${kind.nameProps}, which creates an empty ${kind.noun}, and copy the data to it.`,
  }),
  'name-taken': ({ kind, name }) => ({
    text: `It needs a new ${kind.noun}, but one named ${name} already exists.`,
    fix: `Choose another ${kind.nameProps}.`,
  }),
  'logical-id-changed': ({ kind, logicalId = 'of another construct' }) => ({
    text: `The stack has this ${kind.noun} under the logical id ${logicalId}, and would try to create it again.`,
    fix: `Either ${RESTORE_ID}, or move the resource with "cdk refactor".`,
  }),
  'owned-by-other-stack': ({ kind, stackName }) => ({
    text: `A ${kind.noun} with this name belongs to the stack ${stackName}.`,
    fix:
      `Choose another ${kind.nameProps}. To move the ${kind.noun}, deploy that stack with it retained, then without ` +
      'it, and then deploy this stack with --import-existing-resources.',
  }),
  'needs-import': ({ kind, isRetainedOnRollback }) => ({
    text: existsOutside(kind),
    fix: isRetainedOnRollback
      ? IMPORT
      : `Give it RemovalPolicy.RETAIN first: AWS doesn't document that its current policy keeps it if the import rolls back. ${IMPORT}`,
  }),
  'import-needs-retain': ({ kind }) => ({
    text: existsOutside(kind),
    fix: `Give it RemovalPolicy.RETAIN, which an import needs. ${IMPORT}`,
  }),
  'import-mismatch': ({ kind, name, edit }) => ({
    text: describeMismatch(edit),
    fix:
      kind.noun === 'group'
        ? `Declare the live value, which "feature-ttl adopt ${name}" prints. Or choose another ${kind.nameProps}.`
        : `Declare the live keys, or choose another ${kind.nameProps}.`,
  }),
  'deleted-outside-stack': deleted,
  'deleted-resource-edited': deleted,
  'deletion-policy-changed': ({ kind, from, to }) => ({
    text:
      `The DeletionPolicy changes from ${showValue(from)} to ${showValue(to)}.` +
      (to === 'Delete' ? ` After that, its ${kind.contents} are deleted if it leaves the stack.` : ''),
  }),
  'value-unknown': ({ subject, source }) => ({
    text: `${subject} depends on ${source}, which is known only at deployment.`,
    fix: 'Write the value in the app, or pass a parameter with --parameters. Otherwise compare it by hand.',
  }),
  'resource-busy': ({ noun, state }) => ({
    text: `The ${noun} is ${state}.`,
    fix: 'Plan again when that has finished.',
  }),
  'stack-failed': ({ status }) => ({
    text: `The stack is ${status}.`,
    fix: 'Its resources may not match either template. Finish its rollback ("cdk rollback") or deletion, and plan again.',
  }),
  'account-unreachable': ({ account }) => ({
    text: `The stack is in account ${account}, and these credentials can't assume its CDK lookup role.`,
    fix: 'Plan it with --stack and a --profile for that account.',
  }),
  'template-unreadable': ({ cause }) => ({ text: UNREADABLE[cause], fix: 'Review its change set before you deploy.' }),
} satisfies SomeMessages;

function removed({ kind, old, nameTakenBy, movedTo }: PlanRules['resource-removed']): FindingMessage {
  const text = `The app no longer declares it here. ${whatHappensTo(old, kind)}`;
  if (nameTakenBy !== undefined) {
    return {
      text: `${text} ${nameTakenBy} now has its name.`,
      fix: `Follow the advice for that row, or ${RESTORE_ID}.`,
    };
  }
  const ifIntended = retains(old.policy)
    ? `delete the ${kind.noun} when nothing needs it.`
    : `first deploy it with RemovalPolicy.RETAIN to keep the ${kind.contents}.`;
  if (movedTo.length === 0) return { text, fix: `If you mean to remove it, ${ifIntended}` };
  return {
    text: `${text} It may have been renamed or moved to ${listSome(movedTo, 2)}.`,
    fix: `The ${kind.contents} do not move with a construct, so ${RESTORE_ID}. If you mean to remove it, ${ifIntended}`,
  };
}

function whatHappensTo({ name, policy, offlineStore }: OldResource, { noun, contents }: ResourceKind): string {
  if (retains(policy)) return `The ${noun} ${name} is left behind with its ${contents}, outside any stack.`;
  const what = offlineStore === undefined ? contents : `online ${contents}`;
  const text =
    policy instanceof Unknown
      ? `Whether the ${noun} ${name} and its ${what} are kept depends on ${policy.source}.`
      : `The ${noun} ${name} is DELETED with all of its ${what}.`;
  if (offlineStore === undefined) return text;
  const location = typeof offlineStore === 'string' ? offlineStore : 'S3';
  return `${text} Its offline history stays in ${location}, unless the bucket is emptied too.`;
}

function existsOutside({ noun }: ResourceKind): string {
  return `The ${noun} exists outside any stack, so a plain "cdk deploy" fails because its name is taken.`;
}

function deleted({ kind }: { kind: ResourceKind }): FindingMessage {
  return {
    text: `The ${kind.noun} was deleted outside the stack. CloudFormation won't create it again, and can't update it.`,
    fix: `Set a new ${kind.nameProps}. Or remove the construct, deploy, and add it back.`,
  };
}

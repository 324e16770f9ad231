import { show } from '../../../core/problems';
import { MAX_FEATURE_ADDITIONS } from '../../../core/quotas';
import type { Features } from './details';
import { failing } from './plan-rule';
import { ONE_AN_HOUR, showTime } from './wording';

const UNREADABLE = {
  macro: 'A macro rewrites the template during the deployment.',
  nested: "The nested stack's template is not in the app.",
  enforcer: "The enforcer's targets can't be read from its state machine, so it may start or stop deletions.",
  selection:
    "A table's items or fromAttribute has text outside ASCII, and states:DescribeStateMachine did not give the deployed text.",
};

const unknown = failing('unknown');

/** The reasons why a plan can't tell what a deployment would do. */
export const UNKNOWN_RULES = {
  'value-unknown': unknown<{ subject: string; source: string }>(
    'A value comes from Parameter Store, a dynamic reference, a parameter with no value, or an attribute of another resource that changes.',
    ({ subject, source }) => ({
      text: `${subject} depends on ${source}, which is known only at deployment.`,
      fix: 'Write the value in the app, or pass a parameter with --parameters. Otherwise compare it by hand.',
    }),
  ),
  'creation-tag-unreadable': unknown<{ key: string }>(
    'A creation tag has text outside ASCII, and `Tags.of()` has replaced its live value.',
    ({ key }) => ({
      text:
        `The deployed value of the creation tag ${show(key)} can't be read. CloudFormation returns question marks for ` +
        'text outside ASCII, and Tags.of() has replaced the live value.',
      fix: 'Check in your version control that creationTags has not changed.',
    }),
  ),
  'too-many-features': unknown<Features>('One deployment adds more than 100 features.', ({ features }) => ({
    text:
      `It adds ${features.length} features. One update takes ${MAX_FEATURE_ADDITIONS}, and AWS doesn't document ` +
      'whether CloudFormation sends several updates.',
    fix: `Add at most ${MAX_FEATURE_ADDITIONS} in each deployment.`,
  })),
  'too-many-metadata-changes': unknown<{ changed: number; limit: number }>(
    'One deployment changes the descriptions or parameters of more than 500 features.',
    ({ changed, limit }) => ({
      text: `It changes the descriptions or parameters of ${changed} features. Each takes one call, so the deployment and its rollback may time out.`,
      fix: `Change at most ${limit} in each deployment.`,
    }),
  ),
  'name-differs-in-case': unknown<{ other: string }>("A live group's name differs only in case.", ({ other }) => ({
    text: `A group named ${other} exists, and AWS doesn't document whether two names may differ only in case.`,
    fix: 'Choose another featureGroupName.',
  })),
  'ttl-removal-unverified': unknown('A `CfnFeatureGroup` with no `FeatureGroupTtl` drops its TTL.', () => ({
    text: "The template drops the TTL. AWS doesn't document whether CloudFormation then removes it from the group.",
    fix: 'Add a FeatureGroupTtl with Ttl.none(), which removes it and checks the result.',
  })),
  'table-ttl-already-set': unknown<{ live: string }>(
    "The template changes a table's TTL to the setting that it already has.",
    ({ live }) => ({
      text: `TTL is already ${live}. DynamoDB refuses a request that changes nothing, and AWS doesn't document whether CloudFormation checks first.`,
      fix: 'Deploy this change alone, so that a failure rolls back nothing else.',
    }),
  ),
  'table-recently-updated': unknown<{ until: Date }>(
    "A table's TTL changes within an hour of an update, which may also have changed it.",
    ({ until }) => ({
      text: `CloudFormation updated the table less than an hour ago. If that changed its TTL, this deployment fails: ${ONE_AN_HOUR}.`,
      fix: `Deploy after ${showTime(until)}. If that update left the TTL as it was, pass --allow table-recently-updated.`,
    }),
  ),
  'table-throttled': unknown("DynamoDB kept throttling the read of a table's TTL.", () => ({
    text: "DynamoDB kept throttling DescribeTimeToLive, so the table's TTL could not be read.",
    fix: 'Plan again when nothing else is reading TTL settings in this account and region.',
  })),
  'resource-busy': unknown<{ noun: string; state: string }>(
    'A stack, group or table is being created, updated or deleted.',
    ({ noun, state }) => ({
      text: `The ${noun} is ${state}.`,
      fix: 'Plan again when that has finished.',
    }),
  ),
  'stack-failed': unknown<{ status: string }>("The stack's rollback or deletion has failed.", ({ status }) => ({
    text: `The stack is ${status}.`,
    fix: 'Its resources may not match either template. Finish its rollback ("cdk rollback") or deletion, and plan again.',
  })),
  'account-unreachable': unknown<{ account: string }>(
    "The stack is in another account, and its lookup role can't be assumed.",
    ({ account }) => ({
      text: `The stack is in account ${account}, and these credentials can't assume its CDK lookup role.`,
      fix: 'Plan it with --stack and a --profile for that account.',
    }),
  ),
  'template-unreadable': unknown<{ cause: keyof typeof UNREADABLE }>(
    "A macro rewrites the template, a nested template is outside the app, or an enforcer's targets can't be read.",
    ({ cause }) => ({ text: UNREADABLE[cause], fix: 'Review its change set before you deploy.' }),
  ),
};

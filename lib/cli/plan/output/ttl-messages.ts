import type { FindingMessage } from '../../../core/finding';
import { describeSelection } from '../../../core/item-selection';
import { ttlOfSeconds } from '../../../core/ttl';
import type { EnforcedStore, LimitEdit, PlanRules, TtlEdit } from '../rules/findings';
import { ROLLBACK_LIMIT } from './table-messages';
import { NOT_REPAIRED, showTime, type SomeMessages } from './wording';

const CONTENTS = {
  online: 'online records of the group',
  offline: 'offline history of the group',
  table: 'items of the table',
};

const AT_ONCE = "New writes take it at once, whatever an enforcer's waiting period.";

/** The messages about a group's TTL, and about the enforcer. */
export const TTL_MESSAGES = {
  'ttl-shortened': (edit) => {
    if ('target' in edit) return limitEdit(edit);
    if (edit.compared === 'template') return templateEdit(edit);
    const [from, to] = [edit.from.toString(), edit.to.toString()];
    const [verb, stay] = edit.from.isNone ? ['changes', 'never expire'] : ['shortens', `stay for ${from}`];
    return {
      text: `The TTL ${verb} from ${from} to ${to}. ${AT_ONCE} Records written under the old one still ${stay}, unless they are written again.`,
      fix: `After deploying, "feature-ttl sweep ${edit.group}" counts the records that are older than ${to}, and --delete deletes them. A TtlEnforcer deletes such records on a schedule, after its waiting period.`,
    };
  },
  'ttl-much-shorter': (edit) => {
    const [from, to] = [edit.from.toString(), edit.to.toString()];
    const subject = 'target' in edit ? `limit for the ${describeTarget(edit.target)}` : 'TTL';
    const cut = edit.from.isNone
      ? `The first ${subject} is only ${to}.`
      : `The ${subject} is cut from ${from} to ${to}, which is a tenth or less.`;
    return {
      text:
        'target' in edit ? cut : `${cut} Each record that is written from then on is gone ${to} after its event time.`,
      fix: 'Check the number and its unit. If they are right, pass --allow ttl-much-shorter:CONSTRUCT.',
    };
  },
  'ttl-lengthened': (edit) => ('target' in edit ? limitEdit(edit) : lengthened(edit)),
  'ttl-removed': (details) =>
    'table' in details
      ? {
          text: 'TTL is turned off. DynamoDB continues to delete expired items for about 30 minutes.',
          fix: ROLLBACK_LIMIT,
        }
      : lengthened(details),
  'ttl-removal-unverified': () => ({
    text: "The template drops the TTL. AWS doesn't document whether CloudFormation then removes it from the group.",
    fix: 'Add a FeatureGroupTtl with Ttl.none(), which removes it and checks the result.',
  }),
  'ttl-unmanaged': () => ({ text: 'The app no longer manages its TTL. The group keeps the one that it has.' }),
  'ttl-invalid': ({ problem }) => ({ text: problem }),
  'ttl-drift': (drift) => ({
    text: describeDrift(drift),
    fix:
      `${NOT_REPAIRED} Declare ${drift.live.toString()}, or set it back with "aws sagemaker update-feature-group". ` +
      'A TtlEnforcer in ENFORCE mode sets a declared TTL back on its next run.',
  }),
  'ttl-drift-repaired': (drift) => ({
    text: describeDrift(drift),
    fix: `This deployment overwrites it. To keep ${drift.live.toString()}, declare that.`,
  }),
  'ttl-group-missing': noStore,
  'ttl-group-deleted': noStore,
  'deletions-start': ({ target, earlierLimit, selection, notBefore }) => {
    const limit = target.ttl ? `a limit of ${target.ttl.toString()}` : 'a limit that is known only at deployment';
    // The deployed limit may itself be waiting, so this doesn't say that it applies.
    const until = earlierLimit
      ? `nothing that the deployed limit of ${earlierLimit.toString()} keeps`
      : 'nothing by this limit';
    const items = selection
      ? ` The selection changes from (${describeSelection(selection.from)}) to (${describeSelection(selection.to)}).`
      : '';
    const writes = target.store === 'online' ? " New writes don't wait: they take the group's TTL at once." : '';
    return {
      text:
        `The enforcer ${target.ttl ? 'starts' : 'may start'} deletions in the ${describeTarget(target)}, with ${limit}.${items} ` +
        `If you deploy now, they start no sooner than ${showTime(notBefore)}. Until then, it deletes ${until}.${writes}`,
      fix: "Before a new limit is used, a run reports what it will delete and raises the alarm. To cancel the enforcer's deletions, undo this change before that time.",
    };
  },
  'deletions-stop': ({ target, isPartial }) => ({
    text: `The enforcer stops deletions in ${isPartial ? 'those of ' : ''}the ${describeTarget(target)}${isPartial ? ' that it no longer selects' : ''}.`,
  }),
  'deletions-delayed': ({ between, fromSeconds, toSeconds }) => ({
    text: `The time between ${between} grows from ${showSeconds(fromSeconds)} to ${showSeconds(toSeconds)}, so data can stay for longer past its limit.`,
  }),
  'waiting-period-shortened': ({ fromSeconds, toSeconds, notBefore }) => ({
    text:
      `The waiting period shortens from ${showSeconds(fromSeconds)} to ${showSeconds(toSeconds)}, also for a limit that ` +
      `is already waiting. If you deploy now, such a limit may delete from ${showTime(notBefore)}.`,
    fix: '"feature-ttl report" shows the limits that are waiting, and what they will delete.',
  }),
} satisfies SomeMessages;

function showSeconds(seconds: number): string {
  return seconds === 0 ? '0 seconds' : ttlOfSeconds(seconds).toString();
}

function limitEdit({ target, from, to }: LimitEdit): FindingMessage {
  return { text: `The limit for the ${describeTarget(target)} changes from ${from.toString()} to ${to.toString()}.` };
}

function lengthened(edit: TtlEdit): FindingMessage {
  if (edit.compared === 'template') return templateEdit(edit);
  const [from, to] = [edit.from.toString(), edit.to.toString()];
  return {
    text: `The TTL changes from ${from} to ${to}, for later writes only. Records written under the old one still expire after ${from}.`,
  };
}

function templateEdit({ from, to }: TtlEdit): FindingMessage {
  return {
    text: `The TTL in the template changes from ${from.toString()} to ${to.toString()}. The live TTL was already changed outside the stack.`,
  };
}

function describeDrift({ live, deployed }: PlanRules['ttl-drift']): string {
  return `The live TTL is ${live.toString()}, but the stack has ${deployed.toString()}.`;
}

function describeTarget({ store, name, path }: EnforcedStore): string {
  return `${CONTENTS[store]} ${name ?? path}`;
}

function noStore({ missing }: PlanRules['ttl-group-missing']): FindingMessage {
  return missing === 'group'
    ? { text: 'There is no such group.', fix: 'Check the name and its case, or create the group first.' }
    : { text: 'The group has no online store, and a TTL applies only there.', fix: 'Remove the FeatureGroupTtl.' };
}

import type { Edit } from '../../../core/compare';
import { Unknown } from '../../../core/unknown';
import { listSome } from '../../../core/words';
import { retains } from '../evaluate/resource';
import type { Contents, OfKind, OldResource, ResourceTraits } from './details';
import { failing } from './plan-rule';
import { describeEdit, howToCopy, RESTORE_ID, showValue } from './wording';

const replace = failing('replace');
const remove = failing('remove');

/** The changes that take a resource out of its stack, often with its data. */
export const REMOVAL_RULES = {
  'resource-replaced': replace<OfKind<{ edit: Edit; old: OldResource }>>(
    'A new, empty group or table replaces this one.',
    ({ kind, edit, old }) => ({
      text: `${describeEdit(edit)}, which creates a new, empty ${kind.noun}. ${whatHappensTo(old, kind)}`,
      fix: `To keep using its ${kind.contents}, undo that change. Otherwise retain the old ${kind.noun}, and copy its ${kind.contents} to the new one.${howToCopy(kind)}`,
    }),
  ),
  'resource-removed': remove<OfKind<{ old: OldResource; nameTakenBy?: string; movedTo: readonly string[] }>>(
    'The app no longer declares a group or table, or its construct was renamed or moved.',
    ({ kind, old, nameTakenBy, movedTo }) => {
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
    },
  ),
  'replica-removed': remove<{ region: unknown }>('A replica of a global table is deleted.', ({ region }) => ({
    text: `The replica in ${showValue(region)} is DELETED with its items. The other regions keep theirs.`,
    fix: 'Check that nothing reads or writes in that region any more.',
  })),
  'bucket-deleted': remove<Contents>(
    "A bucket that holds offline history or an enforcer's reports is removed or replaced, and is not retained.",
    ({ contents }) => ({
      text: `The bucket holds ${listSome(contents, 3)}. CloudFormation DELETES it, and autoDeleteObjects first empties it.`,
      fix: 'To keep its objects, first deploy it with RemovalPolicy.RETAIN and without autoDeleteObjects.',
    }),
  ),
  'key-deleted': remove<{ users: readonly string[] }>(
    'A KMS key that a group or table uses is removed, and is not retained.',
    ({ users }) => ({
      text: `The key encrypts ${listSome(users)}. CloudFormation schedules its DELETION, and what it encrypts can't be read from then on.`,
      fix: 'To keep the key, first deploy it with RemovalPolicy.RETAIN.',
    }),
  ),
};

function whatHappensTo({ name, policy, offlineStore }: OldResource, { noun, contents }: ResourceTraits): string {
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

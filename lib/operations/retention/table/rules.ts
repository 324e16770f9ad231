import { findingsOf, notChecked, note, problem, ruleOf, type Count } from '../../../core/finding';
import { show } from '../../../core/problems';
import { DAY_SECONDS } from '../../../core/time';
import { count as countOf, duration, formatNumber } from '../../../core/words';

interface ItemDetails extends Count {
  readonly limitSeconds: number;
  readonly ttlAttribute: string;
  readonly fromAttribute?: string;
  readonly convert: boolean;
  /** Whether the user has said which items expire. */
  readonly hasSelection: boolean;
  /** An enforcer's limit may be mistyped and still waiting, so its reports advise no command that writes. */
  readonly isEnforcer: boolean;
}

type Attribute = { readonly attribute: string };
type Repair = Count<{ readonly expireAtOnce: number }>;
type Replicated = Count<{ readonly regions: readonly string[] }>;
type NotSelected = Count<{ readonly selection: string }>;

export const REPLICA_RISK =
  'The last writer wins between regions, so a repair can undo a write that another region makes to the same item at ' +
  'the same moment.';

const SELECT =
  'Some items, such as users or settings, may be meant to stay. First say which items expire: with --where, or ' +
  'with items in addTable(). Use --all-items or TableItems.all() only if no item should stay.';
const SET_EXPIRY = 'Make every writer set the expiry in epoch seconds.';
const USE_SECONDS = 'Make the application write and read a Number in epoch seconds.';
const AFTER_CONVERT =
  'A repair converts a value that is clearly a time. One with no time zone is left until it has passed in every ' +
  'zone. Correct other values in the application.';

function repairFix({ hasSelection, isEnforcer }: ItemDetails): string {
  if (!hasSelection) return SELECT;
  return isEnforcer
    ? `${SET_EXPIRY} If the limit and the selection are right, ENFORCE mode repairs these items after its waiting period.`
    : `${SET_EXPIRY} To repair stored items, run "feature-ttl backfill" with this selection and --write, or use an enforcer.`;
}

function convertFix({ hasSelection, isEnforcer, convert }: ItemDetails): string {
  if (!hasSelection) return SELECT;
  if (convert) return AFTER_CONVERT;
  return isEnforcer
    ? `${USE_SECONDS} Then set convert in addTable().`
    : `${USE_SECONDS} Then run "feature-ttl backfill" with this selection, --convert and --write.`;
}

const nestedHint = (names: readonly (string | undefined)[]): string =>
  names.some((name) => /[.[]/.test(name ?? ''))
    ? ' A name is read as one top-level attribute, so a nested attribute, inside a map or a list, is not found.'
    : '';

const items = (amount: number): string => countOf(amount, 'item');
const itemsHave = (count: number): string => `${items(count)} ${count === 1 ? 'has' : 'have'}`;

export const TABLE_RULES = {
  'table-missing': problem('The table does not exist.', 'Check its name, the region and the account.'),
  'table-not-active': notChecked<{ status: string }>('The table is not `ACTIVE`.', ({ status }) => ({
    text: `The table's status is ${status}, so its TTL and its items can't be read.`,
    fix: 'Try again when the table is ACTIVE.',
  })),
  'table-ttl-off': problem(
    'TTL is off for the table, so no item expires.',
    'Set timeToLiveAttribute on the table and deploy. If TTL was turned off by hand, a deployment does not turn it ' +
      'on again: use "aws dynamodb update-time-to-live".',
  ),
  'ttl-attribute-is-key': problem<Attribute>('The TTL attribute is a key.', ({ attribute }) => ({
    text: `The TTL attribute ${show(attribute)} is a key, so an expiry can't be written to it.`,
    fix: 'Use a TTL attribute that is not a key of the table, and not a String or Binary key of an index.',
  })),
  'from-is-ttl-attribute': problem<Attribute>('Ages count from the TTL attribute.', ({ attribute }) => ({
    text: `${show(attribute)} is the table's TTL attribute, so an item's age can't be counted from it.`,
    fix: 'Name the attribute that says when the item was written, such as "updated_at".',
  })),
  'items-selection-missing': problem(
    "The enforcer has not been told which of the table's items expire, so it writes none.",
    "Add items to addTable(), such as items: TableItems.withPrefix('pk', 'SESSION#').",
  ),
  'global-table-not-allowed': problem(
    `This is a global table, so the enforcer writes no item. ${REPLICA_RISK}`,
    "If the enforcer's region takes the writes, or you accept that risk, add allowGlobalTable: true to addTable().",
  ),
  'selection-unmatched': ruleOf('not-checked', 'note')<{ selection: string; attributes: readonly string[] }>(
    "A match selects no item. It is a note for one of an enforcer's several matches.",
    ({ selection, attributes }) => ({
      text: `The table has items, but none in which ${selection}.`,
      fix: `Check the spelling and the case of the selection.${nestedHint(attributes)}`,
    }),
  ),
  'items-not-selected': note<NotSelected>('Items are outside the selection.', ({ count, selection }) => ({
    text: `${items(count)} ${count === 1 ? 'is' : 'are'} outside the selection (${selection}), and left unchanged.`,
  })),
  'table-scan-incomplete': notChecked(
    'The scan did not reach the end of the table, so the counts are incomplete.',
    'Run it again.',
  ),
  'table-repair-incomplete': notChecked(
    'The repair was not finished and checked, so some counts are from before it.',
    'Run it again. Items that were repaired are not written twice.',
  ),
  'items-outliving': note<ItemDetails>('An enforcer will make items expire at their limit.', ({ count }) => ({
    text: `${itemsHave(count)} no expiry within the limit. The enforcer makes each one expire when it is past the limit.`,
  })),
  'items-without-expiry': problem<ItemDetails>('Items have no expiry, or NULL.', (details) => ({
    text: `${itemsHave(details.count)} no ${show(details.ttlAttribute)}, and will never expire.`,
    fix: repairFix(details),
  })),
  'items-expire-late': problem<ItemDetails>('Items expire over 5 minutes after their limit.', (details) => ({
    text: `${items(details.count)} will expire later than the limit of ${duration(details.limitSeconds)} allows.`,
    fix: repairFix(details),
  })),
  'items-expiry-ignored': problem<ItemDetails>('Expiries are over five years past.', ({ count }) => ({
    text: `${itemsHave(count)} an expiry that is over five years past, such as 0 or a duration. DynamoDB ignores it.`,
    fix:
      'A value such as 0, 1 or -1 may mean "never" or "revoked", so a repair leaves it. If such an item should ' +
      'expire, make the application write a real expiry. If it is meant to stay, leave it out of the selection.',
  })),
  'items-expiry-in-milliseconds': problem<ItemDetails>('Expiries are not in seconds.', (details) => ({
    text: `${itemsHave(details.count)} an expiry in milliseconds or a smaller unit, and will never expire.`,
    fix: convertFix(details),
  })),
  'items-expiry-as-text': problem<ItemDetails>('Expiries are text.', (details) => ({
    text: `${itemsHave(details.count)} an expiry that is a String, and will never expire.`,
    fix: convertFix(details),
  })),
  'items-expiry-of-other-type': problem<ItemDetails>('Expiries are not times.', ({ count, ttlAttribute }) => ({
    text: `${itemsHave(count)} a value in ${show(ttlAttribute)} that is not a Number or a String, and will never expire.`,
    fix: 'That value may be other data, so it is never overwritten. Remove it, or move it to another attribute.',
  })),
  'items-without-from-time': problem<ItemDetails>('Items have no known age.', ({ count, fromAttribute }) => ({
    text: `${itemsHave(count)} no readable time in ${show(fromAttribute)}, so the right expiry is not known.`,
    fix:
      `Check the attribute's name.${nestedHint([fromAttribute])} It must hold an epoch time or ISO 8601, from the ` +
      'year 2002 on. If these items are meant to stay, leave them out of the selection.',
  })),
  'items-dated-in-future': problem<ItemDetails>('Items have a future time.', ({ count, fromAttribute }) => ({
    text: `${itemsHave(count)} a future time in ${show(fromAttribute)}, and will stay for longer than the limit.`,
    fix: "Check the writer's clock and the unit of that attribute, and correct the items.",
  })),
  'items-signed': ruleOf('problem', 'note')<ItemDetails>('Signed items will not expire in time.', ({ count }) => ({
    text: `${itemsHave(count)} no expiry within the limit, and a signature of an AWS encryption client, which a repair would break.`,
    fix:
      'Write the expiry through that client. With --from or fromAttribute, a repair makes a signed item expire once ' +
      'it is past the limit.',
  })),
  'items-write-rejected': problem<Count>('DynamoDB rejected some repairs.', ({ count }) => ({
    text: `DynamoDB rejected the new expiry for ${items(count)}.`,
    fix: 'The usual cause is an item at the size limit of 400 KB. Make such items smaller, or delete them.',
  })),
  'items-repaired': note<Count>('Expiries were set or shortened.', ({ count }) => ({
    text: `The expiry of ${items(count)} was set or shortened.`,
  })),
  'items-changed-meanwhile': note<Count>('Items changed during the repair.', ({ count }) => ({
    text: `Another writer changed or deleted ${items(count)} during the repair. Those changes were kept.`,
  })),
  'items-awaiting-deletion': note<Count>('DynamoDB still has expired items.', ({ count }) => ({
    text: `${itemsHave(count)} expired. DynamoDB deletes an expired item within a few days, and serves it until then.`,
  })),
  'items-repairable': note<Repair>('A repair would write items.', ({ count, expireAtOnce }) => ({
    text: `A repair would write ${items(count)}, of which ${formatNumber(expireAtOnce)} would expire at once.`,
  })),
  'items-expiry-cut': note<Repair>('A repair would cut valid expiries.', ({ count, expireAtOnce }) => ({
    text: `A repair would cut the valid expiry of ${items(count)}, of which ${formatNumber(expireAtOnce)} would expire at once.`,
    fix:
      'If the application renews an expiry while an item is in use, make it also update the attribute from which ' +
      'the limit counts, or choose a longer limit.',
  })),
  'replicated-writes': note<Replicated>('A repair is replicated.', ({ count, regions }) => ({
    text:
      `This is a global table. A repair of ${items(count)} is replicated to ${regions.join(', ')}, which costs ` +
      `at least ${formatNumber(count * regions.length)} more write units. Each later deletion is also billed there.`,
    fix: `Repair it in one region only, the one that takes the writes. ${REPLICA_RISK}`,
  })),
  'point-in-time-recovery': note<{ days: number }>('Deleted items can be restored.', ({ days }) => ({
    text: `Point-in-time recovery is on, so a deleted item can be restored for ${duration(days * DAY_SECONDS)}.`,
    fix: 'Count that time in your retention period, or shorten the recovery period.',
  })),
  'point-in-time-recovery-unknown': note(
    "The setting for point-in-time recovery couldn't be read. If it is on, it keeps deleted items for up to 35 days.",
    'Allow dynamodb:DescribeContinuousBackups.',
  ),
};

export const tableFinding = findingsOf(TABLE_RULES);

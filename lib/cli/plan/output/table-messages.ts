import type { FindingMessage } from '../../../core/finding';
import { show } from '../../../core/problems';
import { soundsLikePastTime } from '../../../core/table-ttl';
import { listSome } from '../../terminal';
import type { PlanRules } from '../rules/findings';
import { describeEdit, NOT_REPAIRED, showTime, showValue, type SomeMessages } from './wording';

const ONE_AN_HOUR = 'DynamoDB accepts one TTL change in an hour';

export const ROLLBACK_LIMIT = `${ONE_AN_HOUR}, so a rollback in that hour would fail. Deploy this change alone.`;

/** The messages about a table's TTL and indexes. */
export const TABLE_MESSAGES = {
  'table-ttl-enabled': ({ table, attribute = '' }) => ({
    text:
      `TTL is turned on ${show(attribute)}. Items in which that attribute is already in the past are deleted too, ` +
      'with no waiting period.' +
      (soundsLikePastTime(attribute)
        ? ' Its name sounds like a past time, so EVERY item that has it may be deleted.'
        : ''),
    fix:
      "Check that the attribute holds each item's expiry. Items without it never expire, and may be meant to stay. " +
      `After deploying, "feature-ttl backfill ${table} --ttl 30d" with your own duration counts them. To give an ` +
      `expiry to those that should have one, select them with --where ATTRIBUTE=VALUE. ${ROLLBACK_LIMIT}`,
  }),
  'replica-removed': ({ region }) => ({
    text: `The replica in ${showValue(region)} is DELETED with its items. The other regions keep theirs.`,
    fix: 'Check that nothing reads or writes in that region any more.',
  }),
  'table-ttl-attribute-changed': attributeChanged,
  'table-ttl-too-soon': ({ until }) => ({
    text: `TTL was changed less than an hour ago, and ${ONE_AN_HOUR}.`,
    fix: until ? `Deploy after ${showTime(until)}.` : 'Wait until that hour is over.',
  }),
  'table-recently-updated': ({ until }) => ({
    text: `CloudFormation updated the table less than an hour ago. If that changed its TTL, this deployment fails: ${ONE_AN_HOUR}.`,
    fix: `Deploy after ${showTime(until)}. If that update left the TTL as it was, pass --allow table-recently-updated.`,
  }),
  'table-ttl-already-set': ({ live }) => ({
    text: `TTL is already ${live}. DynamoDB refuses a request that changes nothing, and AWS doesn't document whether CloudFormation checks first.`,
    fix: 'Deploy this change alone, so that a failure rolls back nothing else.',
  }),
  'table-ttl-drift': ({ live, declared }) => ({
    text: `TTL is ${live}, but the app declares it ${declared}.`,
    fix: `${NOT_REPAIRED} Use "aws dynamodb update-time-to-live", or declare the live setting.`,
  }),
  'table-throttled': () => ({
    text: "DynamoDB kept throttling DescribeTimeToLive, so the table's TTL could not be read.",
    fix: 'Plan again when nothing else is reading TTL settings in this account and region.',
  }),
  'table-type-changed': ({ from, to }) => ({
    text: `The type changes from ${from} to ${to}, which CloudFormation refuses.`,
    fix: 'Deploy the table as it was with RemovalPolicy.RETAIN, then without it, and then import it as the new type.',
  }),
  'index-changed': ({ index, edit }) => ({
    text: `In the global secondary index ${index}, ${describeEdit(edit)}. DynamoDB can't change an index's keys or projection.`,
    fix: 'Add an index with a new name, and delete the old one in a later deployment.',
  }),
  'too-many-index-changes': ({ indexes }) => ({
    text: `It adds or deletes ${indexes.length} global secondary indexes (${listSome(indexes)}), but CloudFormation allows one in each update.`,
    fix: 'Add or delete one index in each deployment.',
  }),
  'other-properties-changed': ({ properties }) => ({
    text: `These properties may also change, and this plan doesn't check them fully: ${listSome(properties)}.`,
    fix: '"cdk diff" shows them.',
  }),
} satisfies SomeMessages;

function attributeChanged({ live, declared, staysOn }: PlanRules['table-ttl-attribute-changed']): FindingMessage {
  const turnOff = `Deploy a TableWithTtl with timeToLiveAttribute: ${show(live)} and timeToLiveEnabled: false`;
  if (declared === undefined) {
    return {
      text: `The TTL attribute ${show(live)} is dropped, but DynamoDB needs its name to turn TTL off.`,
      fix: `${turnOff}. You can drop it after that.`,
    };
  }
  return {
    text: `The TTL attribute changes from ${show(live)} to ${show(declared)}, which DynamoDB refuses while TTL is on.`,
    fix: staysOn ? `${turnOff}, wait an hour, and then deploy the new name with TTL on.` : `${turnOff}.`,
  };
}

import { messageOf, type FindingMessages } from '../core/finding';
import type { StoreKind } from '../core/report';
import { TtlUnit } from '../core/ttl';
import type { PolicyFinding, PolicyRules, TtlRange } from './rules';

const STORES: Readonly<Record<StoreKind, string>> = {
  online: "the feature group's online store",
  offline: "the feature group's offline store",
  table: 'the table',
};

const MESSAGES: FindingMessages<PolicyRules> = {
  'no-ttl': (range) => ({
    text: 'The feature group has no TTL.',
    fix: `Give it one of ${describeRange(range)}.`,
  }),
  'ttl-over-maximum': ({ ttl, maximum }) => ({
    text: `The feature group has a TTL of ${ttl.toString()}.`,
    fix: `Give it one of at most ${maximum.toString()}.`,
  }),
  'ttl-under-minimum': ({ ttl, minimum }) => ({
    text: `The feature group has a TTL of ${ttl.toString()}, which new writes would take at once.`,
    fix: `Give it one of at least ${minimum.toString()}.`,
  }),
  'ttl-invalid': ({ duration }) => ({
    text: `${JSON.stringify(duration)} is not a TtlDuration.`,
    fix: `Give it a Unit (${Object.values(TtlUnit).join(', ')}) and a whole Value from 1.`,
  }),
  'ttl-unknown': ({ property, ...range }) => ({
    text: `The feature group can't be checked, because its ${property} is known only at deployment.`,
    fix: `Make sure that its TTL is ${describeRange(range)}.`,
  }),
  'table-no-ttl': () => ({
    text: 'The table has no TTL, or has it off.',
    fix: 'Give it a timeToLiveAttribute, and leave TTL on.',
  }),
  'table-ttl-unknown': () => ({
    text: 'Whether the table has TTL on is known only at deployment.',
    fix: 'Make sure that TTL is on.',
  }),
  'table-ttl-in-other-account': () => ({
    text: 'The table is a replica that takes its TTL from a table in another account.',
    fix: 'Make sure that the source table has TTL on.',
  }),
  'table-limit-under-minimum': ({ ttl, minimum }) => ({
    text: `An enforcer limits the table's items to ${ttl.toString()}.`,
    fix: `Give addTable() a ttl of at least ${minimum.toString()}.`,
  }),
  'table-limit-unknown': (range) => ({
    text: "The table's limit can't be checked, because the ttl of addTable() is known only at deployment.",
    fix: `Make sure that it is ${describeRange(range)}.`,
  }),
  'resource-unreadable': () => ({
    text: "The resource can't be checked, because its properties are missing or have an unexpected form.",
    fix: 'Look for an override or a subclass that changes how it renders.',
  }),
  'no-offline-ttl': ({ maximum }) => ({
    text: 'The offline store has no TTL that an enforcer applies.',
    fix: `Set offlineStore.ttl to at most ${maximum.toString()}, and add the group to a TtlEnforcer.`,
  }),
  'offline-ttl-over-maximum': ({ ttl, maximum }) => ({
    text: `The offline store has a TTL of ${ttl.toString()}.`,
    fix: `Give it one of at most ${maximum.toString()}.`,
  }),
  'offline-ttl-under-minimum': ({ ttl, minimum }) => ({
    text: `The offline store has a TTL of ${ttl.toString()}.`,
    fix: `Give it one of at least ${minimum.toString()}.`,
  }),
  'offline-ttl-unknown': (range) => ({
    text: "The offline store can't be checked, because its TTL is known only at deployment.",
    fix: `Make sure that it is ${describeRange(range)}.`,
  }),
  'offline-unlimited': () => ({
    text: "The offline store keeps every value for ever, and this policy doesn't limit it.",
    fix: 'Set offlineStore.ttl on the group, and offlineMaximum on the policy.',
  }),
  'no-enforcer': ({ store }) => ({
    text: `No TtlEnforcer looks after ${STORES[store]}.`,
    fix: `Pass it to an enforcer's ${store === 'table' ? 'addTable()' : 'addFeatureGroup()'}.`,
  }),
  'enforcer-reports-only': ({ store, enforcer }) => ({
    text: `${enforcer} only reports on ${STORES[store]}, and deletes nothing.`,
    fix: 'When its reports look right, set its mode to EnforcementMode.ENFORCE.',
  }),
};

/** The text of the annotation for a finding. */
export function describeFinding(finding: PolicyFinding): string {
  const { text, fix } = messageOf(MESSAGES, finding);
  return `TtlPolicy: ${text} ${fix} Or call TtlPolicy.exempt() on it, with a reason. [rule: ${finding.rule}]`;
}

function describeRange({ minimum, maximum }: TtlRange): string {
  return [minimum && `at least ${minimum.toString()}`, maximum && `at most ${maximum.toString()}`]
    .filter((part) => part !== undefined)
    .join(' and ');
}

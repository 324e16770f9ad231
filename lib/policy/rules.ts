import { findingsOf, notChecked, note, problem, type Finding } from '../core/finding';
import type { StoreKind } from '../core/report';
import { TtlUnit, type Ttl } from '../core/ttl';

/** The shortest and the longest TTL that a store may have. */
export interface TtlRange {
  readonly minimum?: Ttl;
  readonly maximum?: Ttl;
}

type OverMaximum = { ttl: Ttl; maximum: Ttl };
type UnderMinimum = { ttl: Ttl; minimum: Ttl };

const STORES: Readonly<Record<StoreKind, string>> = {
  online: "the feature group's online store",
  offline: "the feature group's offline store",
  table: 'the table',
};

/** Every rule of `TtlPolicy`. A `problem` becomes an error, and `not-checked` a warning. */
export const POLICY_RULES = {
  'no-ttl': problem<TtlRange>('An online group has no TTL.', (range) => ({
    text: 'The feature group has no TTL.',
    fix: `Give it one of ${describeRange(range)}.`,
  })),
  'ttl-over-maximum': problem<OverMaximum>("A group's TTL is longer than `maximum`.", ({ ttl, maximum }) => ({
    text: `The feature group has a TTL of ${ttl.toString()}.`,
    fix: `Give it one of at most ${maximum.toString()}.`,
  })),
  'ttl-under-minimum': problem<UnderMinimum>("A group's TTL is under `minimum`.", ({ ttl, minimum }) => ({
    text: `The feature group has a TTL of ${ttl.toString()}, which new writes would take at once.`,
    fix: `Give it one of at least ${minimum.toString()}.`,
  })),
  'ttl-invalid': problem<{ duration: unknown }>("A group's `TtlDuration` is not valid.", ({ duration }) => ({
    text: `${JSON.stringify(duration)} is not a TtlDuration.`,
    fix: `Give it a Unit (${Object.values(TtlUnit).join(', ')}) and a whole Value from 1.`,
  })),
  'resource-unreadable': problem(
    "The resource can't be checked, because its properties are missing or have an unexpected form.",
    'Look for an override or a subclass that changes how it renders.',
  ),
  'table-no-ttl': problem('The table has no TTL, or has it off.', 'Give it a timeToLiveAttribute, and leave TTL on.'),
  'table-limit-under-minimum': problem<UnderMinimum>("A table's limit is under `minimum`.", ({ ttl, minimum }) => ({
    text: `An enforcer limits the table's items to ${ttl.toString()}.`,
    fix: `Give addTable() a ttl of at least ${minimum.toString()}.`,
  })),
  'no-offline-ttl': problem<{ maximum: Ttl }>('An offline store has no enforced TTL.', ({ maximum }) => ({
    text: 'The offline store has no TTL that an enforcer applies.',
    fix: `Set offlineStore.ttl to at most ${maximum.toString()}, and add the group to a TtlEnforcer.`,
  })),
  'offline-ttl-over-maximum': problem<OverMaximum>('An offline TTL is over its maximum.', ({ ttl, maximum }) => ({
    text: `The offline store has a TTL of ${ttl.toString()}.`,
    fix: `Give it one of at most ${maximum.toString()}.`,
  })),
  'offline-ttl-under-minimum': problem<UnderMinimum>('An offline TTL is under `minimum`.', ({ ttl, minimum }) => ({
    text: `The offline store has a TTL of ${ttl.toString()}.`,
    fix: `Give it one of at least ${minimum.toString()}.`,
  })),
  'no-enforcer': problem<{ store: StoreKind }>('No enforcer has an online store or a table.', ({ store }) => ({
    text: `No TtlEnforcer looks after ${STORES[store]}.`,
    fix: `Pass it to an enforcer's ${store === 'table' ? 'addTable()' : 'addFeatureGroup()'}.`,
  })),
  'ttl-unknown': notChecked<TtlRange & { property: string }>(
    "A group's TTL or online store is a token.",
    ({ property, ...range }) => ({
      text: `The feature group can't be checked, because its ${property} is known only at deployment.`,
      fix: `Make sure that its TTL is ${describeRange(range)}.`,
    }),
  ),
  'table-ttl-unknown': notChecked(
    'Whether the table has TTL on is known only at deployment.',
    'Make sure that TTL is on.',
  ),
  'table-limit-unknown': notChecked<TtlRange>(
    'The `ttl` of `addTable()` is a token, and the policy has a `minimum`.',
    (range) => ({
      text: "The table's limit can't be checked, because the ttl of addTable() is known only at deployment.",
      fix: `Make sure that it is ${describeRange(range)}.`,
    }),
  ),
  'table-ttl-in-other-account': notChecked(
    'The table is a replica that takes its TTL from a table in another account.',
    'Make sure that the source table has TTL on.',
  ),
  'offline-ttl-unknown': notChecked<TtlRange>('An offline TTL is a token.', (range) => ({
    text: "The offline store can't be checked, because its TTL is known only at deployment.",
    fix: `Make sure that it is ${describeRange(range)}.`,
  })),
  'enforcer-reports-only': notChecked<{ store: StoreKind; enforcer: string }>(
    'A required enforcer is in `REPORT_ONLY` mode.',
    ({ store, enforcer }) => ({
      text: `${enforcer} only reports on ${STORES[store]}, and deletes nothing.`,
      fix: 'When its reports look right, set its mode to EnforcementMode.ENFORCE.',
    }),
  ),
  'offline-unlimited': note(
    "The offline store keeps every value for ever, and this policy doesn't limit it.",
    'Set offlineStore.ttl on the group, and offlineMaximum on the policy.',
  ),
};

export type PolicyFinding = Finding<keyof typeof POLICY_RULES>;

export const finding = findingsOf(POLICY_RULES);

/** The text of the annotation for a finding. */
export function describeFinding({ rule: id, text, fix }: PolicyFinding): string {
  return `TtlPolicy: ${text} ${fix} Or call TtlPolicy.exempt() on it, with a reason. [rule: ${id}]`;
}

function describeRange({ minimum, maximum }: TtlRange): string {
  return [minimum && `at least ${minimum.toString()}`, maximum && `at most ${maximum.toString()}`]
    .filter((part) => part !== undefined)
    .join(' and ');
}

import type { Edit } from '../../../core/compare';
import type { FindingLevel, FindingOf } from '../../../core/finding';
import type { ItemSelection } from '../../../core/item-selection';
import type { StoreKind } from '../../../core/report';
import type { Ttl } from '../../../core/ttl';
import { unknownsIn } from '../../../core/unknown';
import type { Expiry } from './bucket-expiries';

/** What a deployment would do, most severe first. */
export const VERDICTS = [
  'blocked',
  'unknown',
  'replace',
  'remove',
  'drifted',
  'in-place',
  'create',
  'unchanged',
] as const;

export type Verdict = (typeof VERDICTS)[number];
type PassingVerdict = 'in-place' | 'create' | 'unchanged';

/** The differences between groups and tables that the shared rules and their messages need. */
export interface ResourceKind {
  readonly noun: 'group' | 'table';
  readonly contents: string;
  /** The props that must get new values before a second one can be created. */
  readonly nameProps: string;
  /** CloudFormation's property for the name. */
  readonly nameProperty: string;
  readonly types: readonly string[];
}

/** A group or table that leaves its stack. */
export interface OldResource {
  readonly name?: string;
  /** The `DeletionPolicy` or `UpdateReplacePolicy` that applies. */
  readonly policy: unknown;
  /** The S3 URI of its offline store, if it has one. */
  readonly offlineStore?: unknown;
}

/** A store that an enforcer looks after. A name or a limit that is known only at deployment is undefined. */
export interface EnforcedStore {
  readonly store: StoreKind;
  readonly name?: string;
  readonly path: string;
  readonly ttl?: Ttl;
}

type OfKind<Details = object> = Details & { readonly kind: ResourceKind };
type Features = { readonly features: readonly string[] };
/** `compared` says whether `from` is the live TTL or the one in the deployed template. */
export type TtlEdit = { group: string; from: Ttl; to: Ttl; compared: 'live' | 'template' };
/** Of an offline store or a table, whose limit only an enforcer has. `isNew` if the deployment generates its name. */
export type LimitEdit = { target: EnforcedStore; from: Ttl; to: Ttl; isNew: boolean };
export type SelectionEdit = { from: ItemSelection; to: ItemSelection };
type TtlDrift = { live: Ttl; deployed: Ttl; declared: Ttl };
type Period = { fromSeconds: number; toSeconds: number };
/** What a bucket holds, in words. */
type Contents = { contents: readonly string[] };
type MissingStore = { missing: 'group' | 'online store' };

/** What a change does to the life of stored data. The manual's pipelines stop at every effect other than `none`. */
export type Effect = 'deletes-sooner' | 'keeps-longer' | 'none';

/** `details` exists only as a type. */
interface RuleDefinition<Details> {
  readonly verdict: Verdict;
  readonly effect?: Effect;
  readonly details?: Details;
}

/** A rule that exits with 2 unless it is allowed. */
function rule<Details = object>(verdict: Exclude<Verdict, PassingVerdict>): RuleDefinition<Details> {
  return { verdict };
}

/** A rule that can pass by default, and so has to say whether a pipeline needs to name it. */
function note<Details = object>(verdict: PassingVerdict, effect: Effect): RuleDefinition<Details> {
  return { verdict, effect };
}

/** Every rule of `plan`, with its verdict and the type of its details. Users' pipelines name these ids. */
const RULES = {
  'create-only-changed': rule<OfKind<{ edit: Edit }>>('blocked'),
  'feature-removed': rule<OfKind<Features>>('blocked'),
  'feature-retyped': rule<{ name: string; declared: string; live: string }>('blocked'),
  'name-taken': rule<OfKind<{ name: string }>>('blocked'),
  'logical-id-changed': rule<OfKind<{ logicalId?: string }>>('blocked'),
  'owned-by-other-stack': rule<OfKind<{ stackName: string }>>('blocked'),
  'import-needs-retain': rule<OfKind>('blocked'),
  'import-mismatch': rule<OfKind<{ name: string; edit: Edit }>>('blocked'),
  'import-adds-features': rule<Features>('blocked'),
  'deleted-resource-edited': rule<OfKind>('blocked'),
  'group-failed': rule<{ status: string }>('blocked'),
  'glue-table-taken': rule<{ table: string; usedBy?: { construct: string } | { group: string } }>('blocked'),
  'glue-name-invalid': rule<{ name: string }>('blocked'),
  'ttl-invalid': rule<{ problem: string }>('blocked'),
  'ttl-group-missing': rule<MissingStore>('blocked'),
  'table-ttl-attribute-changed': rule<{ live?: string; declared?: string; staysOn: boolean }>('blocked'),
  'table-ttl-too-soon': rule<{ until?: Date }>('blocked'),
  'table-type-changed': rule<{ from: string; to: string }>('blocked'),
  'index-changed': rule<{ index: string; edit: Edit }>('blocked'),
  'too-many-index-changes': rule<{ indexes: readonly string[] }>('blocked'),

  'value-unknown': rule<{ subject: string; source: string }>('unknown'),
  'creation-tag-unreadable': rule<{ key: string }>('unknown'),
  'too-many-features': rule<Features>('unknown'),
  'too-many-metadata-changes': rule<{ changed: number; limit: number }>('unknown'),
  'name-differs-in-case': rule<{ other: string }>('unknown'),
  'ttl-removal-unverified': rule('unknown'),
  'table-ttl-already-set': rule<{ live: string }>('unknown'),
  'table-recently-updated': rule<{ until: Date }>('unknown'),
  'table-throttled': rule('unknown'),
  'resource-busy': rule<{ noun: string; state: string }>('unknown'),
  'stack-failed': rule<{ status: string }>('unknown'),
  'account-unreachable': rule<{ account: string }>('unknown'),
  'template-unreadable': rule<{ cause: 'macro' | 'nested' | 'enforcer' | 'selection' }>('unknown'),

  'resource-replaced': rule<OfKind<{ edit: Edit; old: OldResource }>>('replace'),
  'resource-removed': rule<OfKind<{ old: OldResource; nameTakenBy?: string; movedTo: readonly string[] }>>('remove'),
  'replica-removed': rule<{ region: unknown }>('remove'),
  'bucket-deleted': rule<Contents>('remove'),
  'key-deleted': rule<{ users: readonly string[] }>('remove'),

  'ttl-drift': rule<TtlDrift>('drifted'),
  'ttl-drift-repaired': rule<TtlDrift>('drifted'),
  'table-ttl-drift': rule<{ live: string; declared: string }>('drifted'),
  'features-undeclared': rule<Features>('drifted'),
  'features-missing': rule<Features>('drifted'),
  'throughput-drift': rule<{ live: string; declared: string }>('drifted'),
  'create-only-drift': rule<{ edit: Edit }>('drifted'),
  'deleted-outside-stack': rule<OfKind>('drifted'),
  'ttl-group-deleted': rule<MissingStore>('drifted'),

  'ttl-shortened': note<TtlEdit | LimitEdit>('in-place', 'deletes-sooner'),
  'ttl-much-shorter': note<TtlEdit | LimitEdit>('in-place', 'deletes-sooner'),
  'ttl-lengthened': note<TtlEdit | LimitEdit>('in-place', 'keeps-longer'),
  'ttl-removed': note<TtlEdit | { table: string }>('in-place', 'keeps-longer'),
  'table-ttl-enabled': note<{ table: string; attribute?: string }>('in-place', 'deletes-sooner'),
  'deletions-start': note<{ target: EnforcedStore; earlierLimit?: Ttl; selection?: SelectionEdit; notBefore: Date }>(
    'in-place',
    'deletes-sooner',
  ),
  'deletions-stop': note<{ target: EnforcedStore; isPartial?: boolean }>('in-place', 'keeps-longer'),
  'deletions-delayed': note<Period & { between: 'runs' | 'full scans' }>('in-place', 'keeps-longer'),
  'waiting-period-shortened': note<Period & { notBefore: Date }>('in-place', 'deletes-sooner'),
  'lifecycle-shortened': note<Contents & { expiry: Expiry }>('in-place', 'deletes-sooner'),
  'bucket-keeps-longer': note<Contents & { setting?: string }>('in-place', 'keeps-longer'),
  'features-added': note<Features & { areLive: boolean }>('in-place', 'none'),
  'feature-metadata-changed': note('in-place', 'none'),
  'tags-changed': note('in-place', 'none'),
  'throughput-changed': note<{ from: string; to: string }>('in-place', 'none'),
  // No plan sees a stack being deleted, so this is the last chance to stop what that would delete.
  'deletion-policy-changed': note<OfKind<{ from: unknown; to: unknown }>>('in-place', 'deletes-sooner'),
  'other-properties-changed': note<{ properties: readonly string[] }>('in-place', 'none'),

  'resource-created': note<OfKind>('create', 'none'),
  'glue-table-not-checked': note<{ table: string }>('create', 'none'),

  'needs-import': note<OfKind<{ isRetainedOnRollback: boolean }>>('unchanged', 'none'),
  'ttl-unmanaged': note('unchanged', 'keeps-longer'),
};

export type RuleId = keyof typeof RULES;
export type PlanRules = { [Rule in RuleId]: NonNullable<(typeof RULES)[Rule]['details']> };
export type PlanFinding = FindingOf<PlanRules>;

export const RULE_IDS = Object.keys(RULES) as RuleId[];

const LEVELS: Readonly<Record<Verdict, FindingLevel>> = {
  blocked: 'problem',
  unknown: 'not-checked',
  replace: 'problem',
  remove: 'problem',
  drifted: 'problem',
  'in-place': 'note',
  create: 'note',
  unchanged: 'note',
};

export function finding<Rule extends RuleId>(id: Rule, details: PlanRules[Rule]): PlanFinding {
  return { rule: id, level: LEVELS[verdictOf(id)], details } as PlanFinding;
}

/** Makes a finding whose verdict passes exit with 2 all the same, because it can lose data at once. */
export function stopsIf(isDangerous: boolean, found: PlanFinding): PlanFinding {
  return isDangerous ? { ...found, level: 'problem' } : found;
}

/** The finding for a subject, such as "The TTL", whose value holds an `Unknown`. */
export function valueUnknown(subject: string, value: unknown): PlanFinding {
  return finding('value-unknown', { subject, source: unknownsIn(value)[0]?.source ?? 'a value' });
}

export function verdictOf(id: RuleId): Verdict {
  return RULES[id].verdict;
}

/** Undefined for a rule whose verdict exits with 2. */
export function effectOf(id: RuleId): Effect | undefined {
  return RULES[id].effect;
}

export function worstVerdict(findings: readonly PlanFinding[]): Verdict {
  return VERDICTS.find((verdict) => findings.some(({ rule }) => verdictOf(rule) === verdict)) ?? 'unchanged';
}

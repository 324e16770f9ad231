import { findingsOf, type DetailsOf, type Finding, type FindingLevel } from '../../../core/finding';
import { unknownsIn } from '../../../core/unknown';
import { BLOCKED_RULES } from '../catalogue/blocked';
import { DRIFT_RULES } from '../catalogue/drift';
import { PLAN_ERASURE_RULES } from '../catalogue/erasures';
import { PLAN_HOLD_RULES } from '../catalogue/holds';
import { VERDICTS, type Verdict } from '../catalogue/plan-rule';
import { REMOVAL_RULES } from '../catalogue/removals';
import { RETENTION_RULES } from '../catalogue/retention';
import { ROUTINE_RULES } from '../catalogue/routine';
import { STORAGE_TYPE_RULES } from '../catalogue/storage-types';
import { UNKNOWN_RULES } from '../catalogue/unknown';

/** Every rule of `plan`, in the order of the help and the manual. Users' pipelines name these ids. */
export const PLAN_RULES = {
  ...BLOCKED_RULES,
  ...UNKNOWN_RULES,
  ...REMOVAL_RULES,
  ...DRIFT_RULES,
  ...RETENTION_RULES,
  ...PLAN_ERASURE_RULES,
  ...PLAN_HOLD_RULES,
  ...STORAGE_TYPE_RULES,
  ...ROUTINE_RULES,
};

export type RuleId = keyof typeof PLAN_RULES;
type Details<Id extends RuleId> = DetailsOf<(typeof PLAN_RULES)[Id]>;
export type PlanFinding = { [Id in RuleId]: Finding<Id, Details<Id>> }[RuleId];

export const RULE_IDS = Object.keys(PLAN_RULES) as RuleId[];

/** Typed so that findings of different rules can share a list, and `rule` still narrows `details`. */
export const finding = findingsOf(PLAN_RULES) as <Id extends RuleId>(
  id: Id,
  details: Details<Id>,
  level?: FindingLevel,
) => PlanFinding;

/** The finding for a subject, such as "The TTL", whose value holds an `Unknown`. */
export function valueUnknown(subject: string, value: unknown): PlanFinding {
  return finding('value-unknown', { subject, source: unknownsIn(value)[0]?.source ?? 'a value' });
}

export function verdictOf(id: RuleId): Verdict {
  return PLAN_RULES[id].verdict;
}

export function worstVerdict(findings: readonly PlanFinding[]): Verdict {
  return VERDICTS.find((verdict) => findings.some(({ rule }) => verdictOf(rule) === verdict)) ?? 'unchanged';
}

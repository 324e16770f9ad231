import { ruleOf, type Rule } from '../../../core/finding';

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

/** What a change does to the life of stored data. The manual's pipelines stop at every effect other than `none`. */
export type Effect = 'deletes-sooner' | 'keeps-longer' | 'none';

export interface PlanRule<Details = never> extends Rule<Details> {
  readonly verdict: Verdict;
  /** Undefined for a rule whose verdict exits with 2. */
  readonly effect?: Effect;
}

type DefineRule = <Details = object>(meaning: string, message: Rule<Details>['message']) => PlanRule<Details>;

/** Defines rules that exit with 2 unless they are allowed. */
export function failing(verdict: Exclude<Verdict, PassingVerdict>): DefineRule {
  const level = verdict === 'unknown' ? 'not-checked' : 'problem';
  return (meaning, message) => ({ ...ruleOf(level)(meaning, message), verdict });
}

/** Defines rules whose verdict passes, and which so have to say whether a pipeline needs to name them. */
export function passing(verdict: PassingVerdict, effect: Effect, levels: Rule['levels'] = ['note']): DefineRule {
  return (meaning, message) => ({ ...ruleOf(...levels)(meaning, message), verdict, effect });
}

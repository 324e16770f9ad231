/**
 * What a finding means for the result of a check.
 *
 * `problem` and `not-checked` both stop the check from passing. A `note` never does.
 */
export type FindingLevel = 'problem' | 'not-checked' | 'note';

/** A finding in words. */
export interface FindingMessage {
  readonly text: string;
  /** What to do about it, if anything. */
  readonly fix?: string;
}

/**
 * One result of a check. It has its words, so that a reader needs no table of the rules that existed when it was
 * written. Users match on `rule`, so an id never changes or gets another meaning.
 */
export interface Finding<Id extends string = string, Details = object> extends FindingMessage {
  readonly rule: Id;
  readonly level: FindingLevel;
  /** The values that the message needs. */
  readonly details: Details;
}

/** All that there is to say about one rule. Its id is its key in a set of rules. */
export interface Rule<Details = never> {
  /** The levels that its findings can have, the usual one first. */
  readonly levels: readonly [FindingLevel, ...FindingLevel[]];
  /** One sentence for the manual's list of rules. */
  readonly meaning: string;
  readonly message: (details: Details) => FindingMessage;
}

/** The details of a finding about a number of things. */
export type Count<More = object> = { readonly count: number } & More;

export type DetailsOf<Definition> = Definition extends Rule<infer Details> ? Details : never;

/** Defines rules that have these levels. A rule with no details has its meaning as its text, and `message` as its fix. */
export function ruleOf(...levels: Rule['levels']) {
  return <Details = Record<string, never>>(
    meaning: string,
    message?: string | Rule<Details>['message'],
  ): Rule<Details> => ({
    levels,
    meaning,
    message: typeof message === 'function' ? message : () => ({ text: meaning, fix: message }),
  });
}

export const [problem, notChecked, note] = [ruleOf('problem'), ruleOf('not-checked'), ruleOf('note')];

/** Gives the function that makes the findings of a set of rules. */
export function findingsOf<Rules extends Readonly<Record<string, Rule>>>(rules: Rules) {
  return <Id extends keyof Rules & string>(
    id: Id,
    details: DetailsOf<Rules[Id]>,
    level?: FindingLevel,
  ): Finding<Id, DetailsOf<Rules[Id]>> => {
    const { levels, message } = rules[id] as Rule<DetailsOf<Rules[Id]>>;
    return { rule: id, level: level ?? levels[0], details, ...message(details) };
  };
}

/**
 * What a finding means for the result of a check.
 *
 * `problem` and `not-checked` both stop the check from passing. A `note` never does.
 */
export type FindingLevel = 'problem' | 'not-checked' | 'note';

/** One result of a check, as data. Users match on `rule`, so an id never changes or gets another meaning. */
export interface Finding<Rule extends string = string, Details = object> {
  readonly rule: Rule;
  readonly level: FindingLevel;
  /** The values that the message needs. */
  readonly details: Details;
}

/** The findings of a set of rules. `Rules` maps each rule id to the type of its details. */
export type FindingOf<Rules> = { [Rule in keyof Rules & string]: Finding<Rule, Rules[Rule]> }[keyof Rules & string];

/** A finding in words. */
export interface FindingMessage {
  readonly text: string;
  /** What to do about it, if anything. */
  readonly fix?: string;
}

/** How to put each rule's findings into words. The code that prints findings owns this table. */
export type FindingMessages<Rules> = { readonly [Rule in keyof Rules]: (details: Rules[Rule]) => FindingMessage };

export function messageOf<Rules>(messages: FindingMessages<Rules>, finding: FindingOf<Rules>): FindingMessage {
  return messages[finding.rule](finding.details);
}

/** A finding with its words, so that a reader needs no table of the rules that existed when it was written. */
export interface WordedFinding<Id extends string = string, Details = object>
  extends Finding<Id, Details>, FindingMessage {}

/** All that there is to say about one rule. Its id is its key in a set of rules. */
export interface Rule<Details = never> {
  /** The levels that its findings can have, the usual one first. */
  readonly levels: readonly [FindingLevel, ...FindingLevel[]];
  /** One sentence for the manual's list of rules. */
  readonly meaning: string;
  readonly message: (details: Details) => FindingMessage;
}

export type DetailsOf<Definition> = Definition extends Rule<infer Details> ? Details : never;

/** A rule with no details has its meaning as its text, and `message` is then only the fix. */
export function rule<Details = Record<string, never>>(
  level: FindingLevel | Rule['levels'],
  meaning: string,
  message?: string | Rule<Details>['message'],
): Rule<Details> {
  return {
    levels: typeof level === 'string' ? [level] : level,
    meaning,
    message: typeof message === 'function' ? message : () => ({ text: meaning, fix: message }),
  };
}

/** Gives the function that makes the findings of a set of rules. */
export function findingsOf<Rules extends Readonly<Record<string, Rule>>>(rules: Rules) {
  return <Id extends keyof Rules & string>(
    id: Id,
    details: DetailsOf<Rules[Id]>,
    level?: FindingLevel,
  ): WordedFinding<Id, DetailsOf<Rules[Id]>> => {
    const { levels, message } = rules[id] as Rule<DetailsOf<Rules[Id]>>;
    return { rule: id, level: level ?? levels[0], details, ...message(details) };
  };
}

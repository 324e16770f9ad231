import picomatch from 'picomatch';
import { messageOf, type FindingLevel, type FindingMessages, type FindingOf } from '../core/finding';
import { compareText } from '../core/names';
import { show } from '../core/problems';
import type { ReportFinding, ScopeFinding, TargetReport } from '../core/report';
import { failureOf, type Failure } from '../engine/errors';
import { RUN_MESSAGES } from '../engine/rules';
import type { AccountRegion } from '../stores/store';

/** What both `audit` and `report` find out. */
export interface Results {
  readonly targets: readonly TargetReport[];
  readonly findings: readonly ScopeFinding[];
}

interface ScopeRules {
  'read-failed': Failure & { readonly subject: string };
  'filter-unmatched': { readonly filter: string };
}

/** AWS publishes no rate for most calls that read settings, and the known ones are low. */
export const SETTINGS_CONCURRENCY = 4;
const NAME_ORDER = new Intl.Collator('en', { numeric: true });

const SCOPE_MESSAGES: FindingMessages<ScopeRules> = {
  'read-failed': ({ subject, ...failure }) => ({
    text: `${subject} could not be read. AWS's SDK reported ${failure.error}${failure.message ? `: ${failure.message}` : '.'}`,
    fix:
      failure.kind === 'unavailable'
        ? "Check the region's name and the network, and run the command again."
        : RUN_MESSAGES['check-failed'](failure).fix,
  }),
  'filter-unmatched': ({ filter }) => ({
    text: `Nothing that could be listed matches ${show(filter)}.`,
    fix: 'Check its spelling, the accounts and the regions.',
  }),
};

/** Gives a function that makes the findings of a set of rules, with their words. */
export function findingsOf<Rules>(messages: FindingMessages<Rules>) {
  return <Rule extends keyof Rules & string>(rule: Rule, level: FindingLevel, details: Rules[Rule]): ReportFinding => {
    const finding = { rule, level, details } as FindingOf<Rules>;
    return { ...finding, ...messageOf(messages, finding) } as ReportFinding;
  };
}

const scopeFinding = findingsOf(SCOPE_MESSAGES);

export function readFailed(subject: string, error: unknown, where: Partial<AccountRegion> = {}): ScopeFinding {
  const finding = scopeFinding('read-failed', 'not-checked', { subject, ...failureOf(error) });
  return { ...finding, account: where.account, region: where.region };
}

export function filterUnmatched(filter: string): ScopeFinding {
  return scopeFinding('filter-unmatched', 'not-checked', { filter });
}

/** In a pattern, `*` is any text, and case doesn't matter. */
export function matcherOf(pattern: string, nocase = true): (name: string) => boolean {
  return picomatch(pattern, { nocase, dot: true });
}

/** Selects names by patterns, and remembers which patterns have matched. */
export class NameFilter {
  private readonly matchers;
  private readonly unmatched: Set<string>;

  public constructor(patterns: readonly string[] = []) {
    this.matchers = patterns.map((pattern) => ({ pattern, test: matcherOf(pattern) }));
    this.unmatched = new Set(patterns);
  }

  /** A pattern that matched nothing may be a typing mistake, which must not look like a pass. */
  public get findings(): ScopeFinding[] {
    return [...this.unmatched].map(filterUnmatched);
  }

  public accepts(name: string): boolean {
    const matching = this.matchers.filter(({ test }) => test(name));
    for (const { pattern } of matching) this.unmatched.delete(pattern);
    return matching.length > 0 || this.matchers.length === 0;
  }
}

/** By account, region and name, with a group's online store before its offline store. */
export function compareTargets(one: TargetReport, other: TargetReport): number {
  return (
    compareText(one.account, other.account) ||
    compareText(one.region, other.region) ||
    NAME_ORDER.compare(one.name, other.name) ||
    compareText(other.store, one.store)
  );
}

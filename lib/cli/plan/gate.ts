import { closest } from 'fastest-levenshtein';
import picomatch from 'picomatch';
import { show } from '../../core/problems';
import { VERDICTS } from './catalogue/plan-rule';
import { RULE_IDS, verdictOf, type PlanFinding, type RuleId } from './rules/findings';
import type { PlanEntry } from './rules/plan-entry';

/** One item of `--fail-on` or `--allow`. */
interface Selector {
  readonly rule: RuleId;
  readonly construct?: string;
}

/** Decides which findings make `plan` exit with 2. */
export class Gate {
  private readonly failOn: ReadonlySet<RuleId>;
  private readonly allowed: readonly Selector[];

  public constructor(failOn: readonly string[] = [], allow: readonly string[] = []) {
    const failing = parseSelectors('--fail-on', failOn);
    const limited = failing.find(({ construct }) => construct !== undefined);
    if (limited) {
      throw new Error(
        `--fail-on takes no construct. Pass --fail-on ${limited.rule}, and name the exceptions with --allow.`,
      );
    }
    this.failOn = new Set(failing.map(({ rule }) => rule));
    this.allowed = parseSelectors('--allow', allow);
    const both = this.allowed.find(({ rule, construct }) => construct === undefined && this.failOn.has(rule));
    if (both) {
      throw new Error(
        `${both.rule} is in both --fail-on and --allow. Remove one, or write --allow ${both.rule}:CONSTRUCT.`,
      );
    }
  }

  public fails(entry: PlanEntry, finding: PlanFinding): boolean {
    if (this.allows(entry, finding)) return false;
    // A resource that differs from its declaration is more likely another one with the same name than one to import.
    const differsFromImport = entry.needsImport === true && verdictOf(finding.rule) !== 'unchanged';
    return finding.level !== 'note' || differsFromImport || this.failOn.has(finding.rule);
  }

  public allows(entry: PlanEntry, finding: PlanFinding): boolean {
    return this.allowed.some(
      ({ rule, construct }) => rule === finding.rule && (construct === undefined || covers(construct, entry, finding)),
    );
  }

  /** The `--allow` items that name a construct, but did not apply to the findings of their rule. Often a typing error. */
  public unusedAllowances(entries: readonly PlanEntry[]): string[] {
    return this.allowed.flatMap(({ rule, construct }) => {
      const found = entries.flatMap((entry) =>
        entry.findings.filter((one) => one.rule === rule).map((one) => [entry, one] as const),
      );
      if (construct === undefined || found.length === 0) return [];
      return found.some(([entry, finding]) => covers(construct, entry, finding)) ? [] : [`${rule}:${construct}`];
    });
  }
}

/** `construct` is a path, the path of a parent, or a pattern. An enforcer's finding also belongs to its target. */
function covers(construct: string, entry: PlanEntry, { details }: PlanFinding): boolean {
  const paths = 'target' in details ? [entry.path, details.target.path] : [entry.path];
  // A construct's id may hold any character, and `|` or `[^a]` would approve more than it seems to.
  const pattern = construct.replace(/[^\w*/]/g, '\\$&');
  return paths.some((path) => `${path}/`.startsWith(`${construct}/`) || picomatch.isMatch(path, pattern));
}

function parseSelectors(option: string, values: readonly string[]): Selector[] {
  return values.flatMap((value) => {
    // A construct's path may contain spaces, so they separate items only where there is no path.
    const items = value.split(/[,\n]/).flatMap((item) => (item.includes(':') ? [item] : item.split(/\s+/)));
    const selectors = items.filter((item) => item.trim() !== '').map((item) => parseSelector(option, item));
    if (selectors.length === 0) throw new Error(`${option} is empty. Pass a rule, such as ttl-shortened.`);
    const lastWithPath = selectors.findLastIndex(({ construct }) => construct !== undefined);
    const bare = selectors.slice(0, lastWithPath + 1).find(({ construct }) => construct === undefined);
    if (bare && option === '--allow') {
      throw new Error(
        `--allow ${show(value)} would allow ${bare.rule} for every construct. Write ${bare.rule}:CONSTRUCT, or ` +
          'give that rule an --allow of its own.',
      );
    }
    return selectors;
  });
}

function parseSelector(option: string, item: string): Selector {
  const [typed = '', ...rest] = item.split(':');
  const name = typed.trim().toLowerCase().replaceAll('_', '-');
  const rule = RULE_IDS.find((id) => id === name);
  if (!rule && VERDICTS.some((verdict) => verdict === name)) {
    throw new Error(
      `${option} ${show(typed.trim())} is a verdict, not a rule. "feature-ttl plan --help" lists the rules.`,
    );
  }
  if (!rule) {
    throw new Error(
      `${option} ${show(typed.trim())} is not a rule. Did you mean ${closest(name, RULE_IDS)}? "feature-ttl plan --help" lists the rules.`,
    );
  }
  if (rest.length === 0) return { rule };
  const path = rest.join(':').trim();
  // `/**` is what is left of `$STAGE/**` when the variable is empty.
  if (/(^|\/)\s*!|!\(|\[[!^]|^\/+\*/.test(path)) {
    throw new Error(
      `${option} ${show(item.trim())} has a negation, or nothing before its first slash. Name the constructs to ` +
        `allow, such as ${rule}:Dev/**.`,
    );
  }
  const construct = path.replace(/^\/|\/$/g, '');
  if (construct === '')
    throw new Error(
      `${option} ${show(item.trim())} has no construct after the colon. Add a path, such as Shop/Sessions.`,
    );
  return { rule, construct };
}

import { ttlJson, type TtlJson } from '../../outcome';
import type { EnforcedStore } from '../catalogue/details';
import type { Verdict } from '../catalogue/plan-rule';
import type { Gate } from '../gate';
import { verdictOf, type PlanFinding, type RuleId } from '../rules/findings';
import type { PlanEntry } from '../rules/plan-entry';

/** A finding as `--json` prints it. */
export interface Reason {
  readonly rule: RuleId;
  readonly verdict: Verdict;
  readonly text: string;
  readonly advice?: string;
  /** Whether it makes the command exit with 2. */
  readonly fails: boolean;
  /** Set if `--allow` covers it. */
  readonly allowed?: true;
  /** Only for drift. */
  readonly repairedByDeployment?: boolean;
  /** Only for an enforcer's findings. */
  readonly target?: Omit<EnforcedStore, 'ttl'> & { readonly ttl?: TtlJson };
  /** For `deletions-start` and `waiting-period-shortened`: the earliest time of the first deletion, if the app is deployed now. */
  readonly notBefore?: string;
}

/** An entry as `--json` prints it. */
export interface Row extends Omit<PlanEntry, 'findings'> {
  readonly reasons: readonly Reason[];
}

export function toRow(entry: PlanEntry, gate: Gate): Row {
  const { findings, ...facts } = entry;
  const reasons = findings.map((finding): Reason => {
    const { rule, text, fix: advice } = finding;
    const [fails, allowed] = [gate.fails(entry, finding), gate.allows(entry, finding) || undefined];
    return { rule, verdict: verdictOf(rule), text, advice, fails, allowed, ...dataOf(finding) };
  });
  return { ...facts, reasons };
}

function dataOf({ rule, details }: PlanFinding): Partial<Reason> {
  if (verdictOf(rule) === 'drifted') return { repairedByDeployment: rule === 'ttl-drift-repaired' };
  const notBefore = 'notBefore' in details ? details.notBefore.toISOString() : undefined;
  if (!('target' in details)) return { notBefore };
  const { ttl } = details.target;
  return { target: { ...details.target, ttl: ttl && ttlJson(ttl) }, notBefore };
}

import { messageOf, type FindingMessages } from '../../../core/finding';
import { ttlJson, type TtlJson } from '../../outcome';
import type { Gate } from '../gate';
import {
  verdictOf,
  type EnforcedStore,
  type PlanFinding,
  type PlanRules,
  type RuleId,
  type Verdict,
} from '../rules/findings';
import type { PlanEntry } from '../rules/plan-entry';
import { GROUP_MESSAGES } from './group-messages';
import { RESOURCE_MESSAGES } from './resource-messages';
import { STORAGE_MESSAGES } from './storage-messages';
import { TABLE_MESSAGES } from './table-messages';
import { TTL_MESSAGES } from './ttl-messages';

const MESSAGES: FindingMessages<PlanRules> = {
  ...RESOURCE_MESSAGES,
  ...GROUP_MESSAGES,
  ...TTL_MESSAGES,
  ...TABLE_MESSAGES,
  ...STORAGE_MESSAGES,
};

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
    const { text, fix: advice } = messageOf(MESSAGES, finding);
    const [fails, allowed] = [gate.fails(entry, finding), gate.allows(entry, finding) || undefined];
    return { rule: finding.rule, verdict: verdictOf(finding.rule), text, advice, fails, allowed, ...dataOf(finding) };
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

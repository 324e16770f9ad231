import type { TtlJson } from '../../outcome';
import type { Verdict } from '../catalogue/plan-rule';
import type { PlanFinding } from './findings';

/** A table's TTL: the attribute, or null if TTL is off. */
export interface TableTtlJson {
  readonly text: string;
  readonly attribute: string | null;
}

/** What the rules find for one resource. A value that doesn't exist, or can't be known, is undefined. */
export interface CheckResult {
  readonly name?: string;
  readonly liveTtl?: TtlJson | TableTtlJson;
  readonly declaredTtl?: TtlJson | TableTtlJson;
  /** Whether it exists outside any stack, so that the deployment has to import it. */
  readonly needsImport?: boolean;
  readonly findings: readonly PlanFinding[];
}

/** One row of the plan. */
export interface PlanEntry extends CheckResult {
  readonly kind: 'group' | 'table' | 'stack' | 'enforcer' | 'bucket' | 'key';
  readonly path: string;
  readonly account: string;
  readonly region: string;
  readonly verdict: Verdict;
}

import { unionOf, type ItemMatch } from '../../core/item-selection';
import type { ScopeFinding, TargetReport } from '../../core/report';
import type { StepContext } from '../../engine/step';
import { compareTargets, filterUnmatched, matcherOf, type Results } from '../../reports/scope';
import { checkTarget, headingOf, type CheckOptions } from './check-target';
import { mapByService, type AuditTarget } from './find-targets';
import { auditFinding } from './rules';

/** Why a group or table may keep its data, and the construct that says so. */
export interface Exemption {
  readonly path: string;
  readonly reason: string;
}

/** The attribute from which an item's age counts, in the tables whose names match. */
export interface FromAttribute {
  readonly tables: string;
  readonly attribute: string;
}

/** One kind of item that has to expire, in the tables whose names match. */
export interface TableMatch {
  readonly tables: string;
  readonly match: ItemMatch;
}

export interface AuditPlan extends Omit<CheckOptions, 'fromAttribute' | 'items'> {
  readonly targets: readonly AuditTarget[];
  /** What went wrong while the targets were found. */
  readonly findings: readonly ScopeFinding[];
  readonly exemptions?: ReadonlyMap<AuditTarget, Exemption>;
  /** The last one that matches a table applies. */
  readonly from?: readonly FromAttribute[];
  /** All that match a table apply. */
  readonly where?: readonly TableMatch[];
}

/** Checks every target that is not exempt. */
export async function checkTargets(
  plan: AuditPlan,
  context: StepContext,
  setDone: (done: number) => void = () => {},
): Promise<Results> {
  const from = (plan.from ?? []).map((one) => ({ ...one, matches: matcherOf(one.tables) }));
  // Tables can differ only in case, and a selection on the wrong one would hide its items.
  const where = (plan.where ?? []).map((one) => ({ ...one, matches: matcherOf(one.tables, false) }));
  const check = async (target: AuditTarget): Promise<TargetReport> => {
    const exemption = plan.exemptions?.get(target);
    if (!exemption) {
      const fromAttribute = from.findLast(({ matches }) => matches(target.name))?.attribute;
      const selected = where.filter(({ matches }) => matches(target.name)).map(({ match }) => match);
      const items = selected.length > 0 ? unionOf([selected]) : undefined;
      return checkTarget(target, { ...plan, fromAttribute, items }, context);
    }
    return {
      ...headingOf(target, plan),
      path: exemption.path,
      result: 'exempt',
      exemption: exemption.reason,
      findings: [],
    };
  };
  let done = 0;
  const targets = await mapByService(plan.targets, (target) => check(target).finally(() => setDone(++done)));

  const unused = [...from, ...where].filter(
    ({ matches }) => !targets.some(({ store, name }) => store === 'table' && matches(name)),
  );
  const findings = [...plan.findings, ...[...new Set(unused.map(({ tables }) => tables))].map(filterUnmatched)];
  if (targets.length === 0 && findings.every(({ level }) => level === 'note')) {
    findings.push(auditFinding('nothing-found', {}));
  }
  return { targets: targets.sort(compareTargets), findings };
}

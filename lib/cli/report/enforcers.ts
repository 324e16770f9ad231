import type { DeployedEnforcer } from '../../reports/find-enforcers';
import { findSources } from '../../reports/sources';
import { reportEnvironment, type Accounts } from './accounts';

/** The enforcers with these names, or all. It throws if one may have been missed, and starts that message with `effect`. */
export async function findAllEnforcers(
  { connections }: Accounts,
  patterns: readonly string[] | undefined,
  effect: string,
): Promise<DeployedEnforcer[]> {
  const { sources, findings } = await findSources({
    environments: connections.map(reportEnvironment),
    enforcers: patterns,
  });
  const gap = findings.find(({ level }) => level !== 'note');
  if (gap) throw new Error(`${effect} ${gap.text} ${gap.fix}`);
  return sources.flatMap(({ deployed }) => deployed ?? []);
}

import type { EnforcerConfig } from '../../../core/enforcer-config';
import { isPaused, readEnforcer } from '../evaluate/enforcer';
import type { Resource } from '../evaluate/resource';
import type { AccountReader } from '../load/account-reader';
import { enforcerFindings, pauseFindings } from './enforcers';
import { finding, type PlanFinding } from './findings';
import { withoutEmptyStores } from './large-cut';

/** A state machine, and the schedules of its snapshot. */
export interface ScheduledMachine {
  readonly machine?: Resource;
  readonly schedules: readonly Resource[];
}

/** Checks an enforcer that is declared, deployed or both. */
export async function enforcerRowFindings(
  reader: AccountReader,
  after: ScheduledMachine,
  before: ScheduledMachine,
): Promise<PlanFinding[]> {
  const [declared, inTemplate] = [after, before].map(({ machine }) => machine && readEnforcer(machine));
  const arn = before.machine?.physicalId ?? '';
  const deployed =
    declared && typeof inTemplate === 'object' ? await withTrueText(reader, inTemplate, arn) : inTemplate;
  if (declared && deployed === undefined && inTemplate) return [finding('template-unreadable', { cause: 'selection' })];

  const findings = enforcerFindings(declared, deployed, reader.now());
  const [willPause, wasPaused] = [after, before].map(
    ({ machine, schedules }) => machine && isPaused(machine, schedules),
  );
  if (deployed && willPause !== undefined && willPause !== wasPaused) {
    findings.push(...pauseFindings(declared, willPause, reader.now()));
  }
  return withoutEmptyStores(reader, findings);
}

/** `GetTemplate` gives "?" for text outside ASCII, which would hide a changed selection. Undefined if that is all there is. */
async function withTrueText(
  reader: AccountReader,
  config: EnforcerConfig,
  arn: string,
): Promise<EnforcerConfig | undefined> {
  const texts = JSON.stringify(config.targets.map(({ fromAttribute, items }) => [fromAttribute, items]));
  if (!/[?\P{ASCII}]/u.test(texts)) return config;
  const live = (await reader.enforcer(arn))?.targets;
  if (live?.length !== config.targets.length) return undefined;
  const targets = config.targets.map((target, index) => {
    const { fromAttribute, items } = live[index] ?? target;
    return { ...target, fromAttribute, items };
  });
  return { ...config, targets };
}

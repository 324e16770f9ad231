import { targetKey, type EnforcerConfig, type EnforcerTarget } from '../../core/enforcer-config';
import type { Finding } from '../../core/finding';
import { endedBy, runFinding } from '../../engine/rules';
import { wholeSecond } from '../../engine/work';
import type { RetentionProgress } from '../../operations/retention/job';
import { readDeployedLimits } from './deployed-limits';
import { applyDeployments, applyHold, applyLimit, isSameLimit, limitOf, type History } from './history';
import { noticeLookup } from './messages/sent-messages';
import { isRecheck, type Invocation } from './run';
import { readingOf, settingsOf } from './scans';
import type { RunRecord, TargetFiles, TargetState } from './target-files';
import { applyWaitingPeriod } from './waiting-period';

/** What one run has decided about the limit of one store. */
export interface RetentionRecord extends RunRecord {
  readonly target: EnforcerTarget;
  /** The target's history, as this run found it. */
  readonly history: History;
  /** Whether the declared limit may not be used yet. */
  readonly isWaiting: boolean;
  /** As `settingsOf` gives them. */
  readonly settings?: string;
  readonly progress?: RetentionProgress;
}

export function findTarget({ targets }: EnforcerConfig, key: string): EnforcerTarget | undefined {
  return targets.find((target) => targetKey(target) === key);
}

/** Reads a target's settings, and decides what this run may do to it. It changes nothing. */
export async function begin(
  invocation: Invocation,
  files: TargetFiles,
  target: EnforcerTarget,
  { history: earlier, damaged }: TargetState,
): Promise<RetentionRecord> {
  const { config, clock, deployment, s3 } = invocation;
  const isEnforcing = config.mode === 'ENFORCE';
  // Going back to ENFORCE starts a new waiting period.
  const kept = isEnforcing ? earlier : { ...applyLimit(earlier, undefined), wasHeld: undefined };
  const findings: Finding[] = damaged === undefined ? [] : [runFinding('file-damaged', { uri: damaged })];
  try {
    const limit = limitOf(target);
    const stackFinding = isEnforcing ? await deployment.stackFinding(config) : undefined;
    const { changes, damage } = await readDeployedLimits(s3, config.workBucket, files.target);
    const inspection = await invocation.workFor(target, config).inspect(invocation);

    const { identity, hold } = inspection;
    const startedAt = wholeSecond(clock.now());
    const mayChange = isEnforcing && stackFinding === undefined && identity !== undefined && !hold;
    const { holds, wasHeld, heldAt } = kept;
    const own = applyDeployments(identity === kept.identity ? kept : { identity, holds, wasHeld, heldAt }, changes);
    // The tags of a group or table that can't be used may not have been read.
    const known = identity === undefined && !hold ? own : applyHold(own, hold, startedAt);
    const findNotice = noticeLookup(s3, config, files.target);
    const history = mayChange ? await applyWaitingPeriod(known, limit, config, startedAt, findNotice) : known;
    const isWaiting = mayChange && !isSameLimit(history.enforced, limit);
    const { rate, workers, intervalSeconds, fullScanIntervalSeconds } = config;
    const job = {
      startedAt,
      limitSeconds: limit.seconds,
      enforcedSeconds: mayChange ? history.enforced?.seconds : undefined,
      mayRepair: mayChange,
      ...readingOf(
        { history, limit, inspection, mayChange, isWaiting, isRecheck: isRecheck(files.run), now: startedAt },
        config,
      ),
      rate,
      workers,
      schedule: { isEnforcing, intervalSeconds, fullScanIntervalSeconds },
    };
    if (damage) findings.push(endedBy(damage));
    if (stackFinding) findings.push(stackFinding);
    if (inspection.hasOfflineStore && !findTarget(config, targetKey({ ...target, store: 'offline' }))) {
      findings.push(runFinding('offline-store-not-enforced', {}));
    }
    const settings = settingsOf(history, inspection, config);
    return { target, isEnforcing, history, isWaiting, settings, findings, progress: { job, inspection, phases: [] } };
  } catch (error) {
    return { target, isEnforcing, history: kept, isWaiting: false, findings: [...findings, endedBy(error)] };
  }
}

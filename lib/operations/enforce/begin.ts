import { targetKey, type EnforcerConfig, type EnforcerTarget } from '../../core/enforcer-config';
import { retryTemporary, settingsFailure } from '../retention/failure';
import { failedWith } from '../retention/run-findings';
import { readDeployedLimits } from './deployed-limits';
import {
  applyDeployments,
  applyLimit,
  applyWaitingPeriod,
  isSameLimit,
  isScanDue,
  limitOf,
  type History,
} from './history';
import type { Invocation } from './run';
import type { RunRecord, TargetFiles } from './target-files';

export function findTarget({ targets }: EnforcerConfig, key: string): EnforcerTarget | undefined {
  return targets.find((target) => targetKey(target) === key);
}

/** Reads a target's settings, and decides what this run may do to it. It changes nothing. */
export async function begin(
  invocation: Invocation,
  files: TargetFiles,
  target: EnforcerTarget,
  earlier: History,
): Promise<RunRecord> {
  const { config, clock, deployment, s3 } = invocation;
  const isEnforcing = config.mode === 'ENFORCE';
  // Going back to ENFORCE starts a new waiting period.
  const kept = isEnforcing ? earlier : applyLimit(earlier, undefined);
  try {
    const limit = limitOf(target);
    const store = invocation.storeFor(target, config, files.workFiles);
    const stackFinding = isEnforcing
      ? await retryTemporary(invocation, () => deployment.stackFinding(config))
      : undefined;
    const deployed = await retryTemporary(invocation, () => readDeployedLimits(s3, config.workBucket, files.target));
    const inspection = await retryTemporary(invocation, () => store.inspect(limit.seconds));

    const { identity } = inspection;
    const startedAt = Math.floor(clock.now() / 1_000) * 1_000;
    const mayChange = isEnforcing && stackFinding === undefined && identity !== undefined;
    const known = applyDeployments(identity === kept.identity ? kept : { identity }, deployed);
    const history = mayChange ? applyWaitingPeriod(known, limit, config, startedAt) : known;
    const isWaiting = mayChange && !isSameLimit(history.enforced, limit);
    const { rate, workers, intervalSeconds, fullScanIntervalSeconds } = config;
    const job = {
      startedAt,
      limitSeconds: limit.seconds,
      enforcedSeconds: mayChange ? history.enforced?.seconds : undefined,
      mayRepair: mayChange,
      scans: inspection.mustScan || isWaiting || isScanDue(history, limit, config, startedAt),
      rate,
      workers,
      schedule: { isEnforcing, intervalSeconds, fullScanIntervalSeconds },
    };
    const findings = stackFinding ? [stackFinding] : [];
    if (inspection.hasOfflineStore && !findTarget(config, targetKey({ ...target, store: 'offline' }))) {
      findings.push({ rule: 'offline-store-not-enforced', level: 'note', details: {} });
    }
    return { target, isEnforcing, history, isWaiting, findings, progress: { job, inspection, phases: [] } };
  } catch (error) {
    return { target, isEnforcing, history: kept, isWaiting: false, findings: [failedWith(settingsFailure(error))] };
  }
}

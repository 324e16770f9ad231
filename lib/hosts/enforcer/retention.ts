import type { TargetReport } from '../../core/report';
import { endedBy } from '../../engine/rules';
import { begin, findTarget, type RetentionRecord } from './begin';
import { readDeployedLimits } from './deployed-limits';
import { isSameLimit, limitOf } from './history';
import { COUNT_INCOMPLETE, judge } from './judge';
import type { Operation } from './operation';
import { publishMetrics, reportSkipped, writeReport } from './publish';
import type { TargetState } from './target-files';

/** Keeping a store within its limit. */
export const RETENTION: Operation<RetentionRecord> = {
  targetIn: findTarget,
  begin,

  workOf({ workFor, config }, files, target, record) {
    // A scan writes a new due list, which is named after its time. Any other run reads that of the last scan.
    const job = record?.progress?.job;
    const scannedAt = job?.scans ? job.startedAt : record?.history.lastScan?.at;
    return workFor(target, config, record && { journal: files.journal, dueList: files.dueListAt(scannedAt) });
  },

  async findEdit({ s3, config }, files, target, record) {
    if (!isSameLimit(limitOf(target), limitOf(record.target))) return 'limit-changed';
    // Two deployments since the last check may have changed the limit, and changed it back.
    const { changes } = await readDeployedLimits(s3, config.workBucket, files.target);
    return changes.at(-1)?.deploymentId === record.history.deploymentId ? undefined : 'limit-changed';
  },

  reportBusy: (invocation, files, why) => reportSkipped(invocation, files, [why]),

  reportProgress: (invocation, files, work, stop) =>
    writeReport(
      invocation,
      files.run,
      work.value?.isEnforcing === true,
      judge(invocation, files, work, stop, true).report,
    ),

  async reportEnd(invocation, files, work, stop, state) {
    const { value: record, unusable } = work;
    if (!record) {
      // The run may have reported its changes so far, and that report has to stay.
      const skipped = unusable
        ? await reportSkipped(invocation, files, [endedBy(unusable), COUNT_INCOMPLETE], '_ended')
        : stop && (await reportSkipped(invocation, files, [stop]));
      return { history: { ...state?.history, lastScan: undefined }, outcome: skipped && outcomeOf(skipped) };
    }
    const { report, isCounted, history } = judge(invocation, files, work, stop);
    await writeReport(invocation, files.run, record.isEnforcing, report);
    publishMetrics(invocation, files.run, report, isCounted);
    return { history, outcome: outcomeOf(report) };
  },
};

function outcomeOf({ findings, figures, scannedAt }: TargetReport): TargetState['outcome'] {
  const { deleted = 0, repaired = 0, unit } = { ...figures };
  return {
    findings: findings.filter(({ level }) => level !== 'note'),
    deleted,
    repaired,
    unit,
    isScanned: scannedAt !== undefined,
  };
}

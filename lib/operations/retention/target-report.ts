import { messageOf, type FindingMessages, type FindingOf } from '../../core/finding';
import { reportTime, resultOf, type ReportFinding, type TargetReport } from '../../core/report';
import { RUN_MESSAGES, type RunFinding } from './run-findings';
import type { Progress, RetentionStore } from './store';

/** What is known about a target before anything is read. */
export type TargetHeading = Pick<TargetReport, 'store' | 'name' | 'account' | 'region' | 'path' | 'limitSeconds'>;

/** The part of a target's report that its store gives. */
export interface StoreReport extends Pick<
  TargetReport,
  'liveTtl' | 'scannedAt' | 'figures' | 'worstCase' | 'findings'
> {
  readonly needsRescan: boolean;
  /** Whether `figures.backlog` counts all the data that is past the limit. */
  readonly isCounted: boolean;
}

/** A store whose rules and states the caller doesn't need to know. */
export interface AnyStore extends Pick<RetentionStore, 'inspect' | 'nextPhase' | 'step' | 'cancel'> {
  report(progress: Progress): StoreReport;
}

export function anyStore<Rules>(store: RetentionStore<Rules>): AnyStore {
  return {
    inspect: (limitSeconds) => store.inspect(limitSeconds),
    nextPhase: (progress) => store.nextPhase(progress),
    step: (part, progress, context) => store.step(part, progress, context),
    cancel: store.cancel?.bind(store),
    report: (progress) => {
      const { findings, isScanned, isCountIncomplete, needsRescan, figures, worstCase } = store.summarize(progress);
      return {
        liveTtl: progress.inspection.liveTtl,
        scannedAt: isScanned ? reportTime(progress.job.startedAt) : undefined,
        figures,
        worstCase,
        findings: inWords(store.messages, findings),
        needsRescan,
        isCounted: isScanned && !isCountIncomplete,
      };
    },
  };
}

/** Puts a target's report together. `fromStore` is undefined if not even the settings could be read. */
export function targetReport(
  heading: TargetHeading,
  fromStore: StoreReport | undefined,
  runFindings: readonly RunFinding[],
): TargetReport {
  const { liveTtl, scannedAt, figures, worstCase } = { ...fromStore };
  const findings = [...inWords(RUN_MESSAGES, runFindings), ...(fromStore?.findings ?? [])];
  return { ...heading, result: resultOf(findings), liveTtl, scannedAt, figures, worstCase, findings };
}

function inWords<Rules>(messages: FindingMessages<Rules>, findings: readonly FindingOf<Rules>[]): ReportFinding[] {
  return findings.map((finding) => ({ ...finding, ...messageOf(messages, finding) }) as ReportFinding);
}

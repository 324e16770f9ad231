import type { SageMakerClient } from '@aws-sdk/client-sagemaker';
import type { SageMakerFeatureStoreRuntimeClient } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { MAX_BATCH_READS } from '../../../core/quotas';
import type { Ttl } from '../../../core/ttl';
import { withRetries, type RetryPolicy } from '../../../engine/retries';
import type { StepContext } from '../../../engine/step';
import type { Work } from '../../../engine/work';
import { describeGroup, type DescribedGroup } from '../../../stores/online/describe-group';
import { OnlineRecords } from '../../../stores/online/online-records';
import type { ReconcileState } from '../../reconcile/state';
import { reconcileStep } from '../../reconcile/step';
import { isDue, type RetentionJob } from '../job';
import { JournalShare, type Journal, type Journals, type SharePlace } from '../journal';
import { deleteStep, type DeletionOptions, type DeletionState } from './deletion';
import { inspectOnlineStore, type OnlineInspection } from './inspection';
import { nextPhase, partsOf, ratesOf, type OnlinePart, type OnlineProgress } from './phases';
import { scanStep, type ScanState } from './scan';
import { summarize } from './summary';

/** How long a repair waits for a busy group, or for its update to show. */
const REPAIR_TIMEOUT_MS = 15 * 60_000;

/** Only a job that deletes needs a journal. */
export interface OnlineOptions extends Journals {
  readonly sagemaker: SageMakerClient;
  readonly records: SageMakerFeatureStoreRuntimeClient;
  /** The group's name or ARN. */
  readonly name: string;
  /** The limit, which is also the TTL that a repair sets. */
  readonly ttl: Ttl;
}

/** A feature group's online store. A run repairs its TTL, scans its records, and deletes the old ones. */
export class OnlineRetention implements Work<OnlineProgress> {
  public readonly nextPhase = nextPhase;
  public readonly summarize = summarize;

  public constructor(private readonly options: OnlineOptions) {}

  public async inspect(policy: RetryPolicy): Promise<OnlineInspection> {
    const sagemaker = withRetries(this.options.sagemaker, policy);
    return inspectOnlineStore(sagemaker, await describeGroup(sagemaker, this.options.name));
  }

  public step(part: OnlinePart, progress: OnlineProgress, context: StepContext): AsyncIterable<OnlinePart> {
    const phase = progress.phases.at(-1)?.name;
    if (phase === 'repair') return this.repair(part as ReconcileState, context);
    const records = new OnlineRecords(this.options.records, progress.inspection.group as DescribedGroup);
    const { read, write } = ratesOf(progress, context.quotaShare);
    const { job } = progress;
    const { journal, dueList } = this.options;
    // The scan with which a resumed run ends would list the same records again.
    const findingList = phase === 'check' ? undefined : this.options.findingList;
    if (phase !== 'delete') {
      const source = job.due && dueRecords(dueList as Journal, job);
      const options = { records, source, journal, dueList, findingList, listsDueUntil: job.listsDueUntil, rate: read };
      return scanStep(part as ScanState, options, context);
    }

    const workers = partsOf(progress, 'delete').length;
    const journalEnd = partsOf(progress, 'scan')[0]?.journalEnd ?? 0;
    // A crashed step may have left a chunk after the end.
    const readChunk: DeletionOptions['readChunk'] = async (position) => {
      if (position >= journalEnd) return undefined;
      const { records, next } = await (journal as Journal).read(position);
      return { records, next: next + workers - 1 };
    };
    const readRate = ((context.quotaShare ?? Infinity) * MAX_BATCH_READS) / workers;
    const options = { records, readChunk, findingList, rate: write / workers, readRate };
    return deleteStep(part as DeletionState, options, context);
  }

  private async *repair(part: ReconcileState, context: StepContext): AsyncGenerator<ReconcileState> {
    const sagemaker = withRetries(this.options.sagemaker, context);
    const state = await reconcileStep(part, { ...this.options, sagemaker }, context);
    const isOutOfTime = state.waiting && context.clock.now() >= state.waiting.since + REPAIR_TIMEOUT_MS;
    yield { ...state, ...(isOutOfTime && { isDone: true, failure: state.waiting.problem }) };
  }
}

/** Lists the records that are due. They are read again like any others, so one that has had a new write stays. */
function dueRecords(dueList: Journal, job: RetentionJob): Pick<OnlineRecords, 'list'> {
  const share = new JournalShare(dueList);
  return {
    async list(size, token) {
      const place = token === undefined ? undefined : (JSON.parse(token) as SharePlace);
      const page = await share.page(job.due?.chunks[0] ?? 0, place, size, (time) => isDue(job, time));
      const next = page.placeAfter(page.ids.length);
      return { ids: page.ids, nextToken: next && JSON.stringify(next) };
    },
  };
}

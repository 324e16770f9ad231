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
import { reconcileTtlStep } from '../../reconcile/ttl-step';
import { deleteStep, type DeletionOptions, type DeletionState } from './deletion';
import { inspectionOf, type OnlineInspection } from './inspection';
import type { Journal } from './journal';
import { nextPhase, partsOf, ratesOf, type OnlinePart, type OnlineProgress } from './phases';
import { scanStep, type ScanState } from './scan';
import { summarize } from './summary';

/** How long a repair waits for a busy group, or for its update to show. */
const REPAIR_TIMEOUT_MS = 15 * 60_000;

export interface OnlineOptions {
  readonly sagemaker: SageMakerClient;
  readonly records: SageMakerFeatureStoreRuntimeClient;
  /** The group's name or ARN. */
  readonly name: string;
  /** The limit, which is also the TTL that a repair sets. */
  readonly ttl: Ttl;
  /** Needed only by a job that deletes. */
  readonly journal?: Journal;
}

/** A feature group's online store. A run repairs its TTL, scans its records, and deletes the old ones. */
export class OnlineRetention implements Work<OnlineProgress> {
  public readonly nextPhase = nextPhase;
  public readonly summarize = summarize;

  public constructor(private readonly options: OnlineOptions) {}

  public async inspect(policy: RetryPolicy): Promise<OnlineInspection> {
    const { sagemaker, name, ttl } = this.options;
    return inspectionOf(await describeGroup(withRetries(sagemaker, policy), name), ttl.toSeconds());
  }

  public step(part: OnlinePart, progress: OnlineProgress, context: StepContext): AsyncIterable<OnlinePart> {
    const phase = progress.phases.at(-1)?.name;
    if (phase === 'repair') return this.repair(part as ReconcileState, context);
    const records = new OnlineRecords(this.options.records, progress.inspection.group as DescribedGroup);
    const { read, write } = ratesOf(progress, context.quotaShare);
    const { journal } = this.options;
    if (phase !== 'delete') return scanStep(part as ScanState, { records, journal, rate: read }, context);

    const workers = partsOf(progress, 'delete').length;
    const journalEnd = partsOf(progress, 'scan')[0]?.journalEnd ?? 0;
    // A crashed step may have left a chunk after the end.
    const readChunk: DeletionOptions['readChunk'] = async (position) => {
      if (position >= journalEnd) return undefined;
      const { records, next } = await (journal as Journal).read(position);
      return { records, next: next + workers - 1 };
    };
    const readRate = ((context.quotaShare ?? Infinity) * MAX_BATCH_READS) / workers;
    return deleteStep(part as DeletionState, { records, readChunk, rate: write / workers, readRate }, context);
  }

  private async *repair(part: ReconcileState, context: StepContext): AsyncGenerator<ReconcileState> {
    const sagemaker = withRetries(this.options.sagemaker, context);
    const state = await reconcileTtlStep(part, { ...this.options, sagemaker }, context);
    const isOutOfTime = state.waiting && context.clock.now() >= state.waiting.since + REPAIR_TIMEOUT_MS;
    yield { ...state, ...(isOutOfTime && { isDone: true, failure: state.waiting.problem }) };
  }
}

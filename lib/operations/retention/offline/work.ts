import { EAST_MARGIN_MS } from '../../../core/time';
import { allWithRetries, type RetryPolicy } from '../../../engine/retries';
import type { StepContext } from '../../../engine/step';
import type { Phase, Work } from '../../../engine/work';
import { stopQuery, workGroupWithRetries, type WorkGroup } from '../../../stores/offline/athena';
import {
  inspectOfflineStore,
  type OfflineClients,
  type OfflineInspection,
  type OfflineStore,
} from '../../../stores/offline/inspect';
import { GLUE_LAYOUT, icebergLayout } from '../../../stores/offline/layout';
import { checkManifests } from '../../../stores/offline/manifests';
import { newStatements, statementsStep } from '../../../stores/offline/run-statements';
import type { RetentionJob } from '../job';
import { countStep, NEW_COUNT, type ObjectTally } from './count';
import { deleteFoldersStep, NEW_DELETION } from './delete-folders';
import { statementsFor } from './statements';
import { summarize, type OfflinePart, type OfflineProgress } from './summary';
import { cutoffsOf } from './worst-case';

/** A group's offline store. A run lists it, deletes what it may, and then lists it again to see what is left. */
export class OfflineRetention implements Work<OfflineProgress> {
  public readonly summarize = summarize;

  /** @param workGroup needed only to delete from an Iceberg table */
  public constructor(
    private readonly clients: OfflineClients,
    private readonly nameOrArn: string,
    private readonly workGroup?: WorkGroup,
  ) {}

  public inspect(policy: RetryPolicy): Promise<OfflineInspection> {
    return inspectOfflineStore(allWithRetries(this.clients, policy), this.nameOrArn);
  }

  public nextPhase({ job, inspection: { store }, phases }: OfflineProgress): Phase<OfflinePart> | undefined {
    if (!store || !job.scans) return undefined;
    const [latest] = phases.at(-1)?.parts ?? [];
    if (latest?.kind !== 'count') return { name: latest ? 'check' : 'count', makesChanges: false, parts: [NEW_COUNT] };
    const change = phases.length === 1 ? changeFor(job, store, latest.tally) : undefined;
    return change && { name: 'delete', makesChanges: true, parts: [change] };
  }

  public async *step(
    part: OfflinePart,
    { job, inspection }: OfflineProgress,
    context: StepContext,
  ): AsyncGenerator<OfflinePart> {
    const { store } = inspection;
    if (!store) throw new TypeError('There is no offline store to work on.');
    const { workGroup } = this;
    const clients = allWithRetries(this.clients, context);
    const { location } = store;
    const cutoffs = cutoffsOf(job, store);
    const layout = store.format === 'Glue' ? GLUE_LAYOUT : icebergLayout(store.eventTimeFeature);
    const horizon = Math.max(job.startedAt, context.clock.now()) + EAST_MARGIN_MS;
    const walk = { s3: clients.s3, location, layout, cutoff: cutoffs.old, horizon };

    if (part.kind === 'count') {
      const table = store.format === 'Iceberg' ? store.table : undefined;
      for await (const state of countStep(part, walk, cutoffs, context)) {
        const manifests = state.isDone && table && (await checkManifests(clients, location, table));
        yield manifests ? { ...state, tally: { ...state.tally, manifests } } : state;
      }
    } else if (cutoffs.deletable === undefined) throw new TypeError('This run may not delete.');
    else if (store.format === 'Glue' && part.kind === 'delete-folders') {
      yield* deleteFoldersStep(part, { ...walk, cutoff: cutoffs.deletable, horizon: Infinity }, job.startedAt, context);
    } else if (store.format === 'Iceberg' && part.kind === 'statements' && store.table && workGroup) {
      const work = { workGroup: workGroupWithRetries(workGroup, context), clients, location, table: store.table };
      yield* statementsStep(part, { ...work, startedAt: job.startedAt }, context);
    } else throw new TypeError(`A ${part.kind} step can't run on this ${store.format} store, or has no workgroup.`);
  }

  public async cancel(part: OfflinePart): Promise<void> {
    if (part.kind === 'statements') await stopQuery(this.workGroup, part.queryId);
  }
}

function changeFor(job: RetentionJob, store: OfflineStore, tally: ObjectTally): OfflinePart | undefined {
  const { deletable: cutoff } = cutoffsOf(job, store);
  if (cutoff === undefined) return undefined;
  if (store.format === 'Glue') return tally.deletable > 0 ? NEW_DELETION : undefined;
  // VACUUM has work even with no old file left, because manifests keep the smallest and largest values.
  const hasOldManifests = (tally.manifests?.oldest?.end ?? Infinity) <= cutoff;
  const hasWork =
    job.schedule !== undefined || tally.deletableMonths.length > 0 || tally.undated > 0 || hasOldManifests;
  return store.table && hasWork ? newStatements(statementsFor(store.table, tally, cutoff)) : undefined;
}

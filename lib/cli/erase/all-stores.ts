import type { RetryPolicy } from '../../engine/retries';
import type { StepContext } from '../../engine/step';
import type { Inspection, Job, Phase, Progress, Summary, Work } from '../../engine/work';
import type { ErasurePart, ErasureProgress, PhaseName } from '../../operations/erase/job';
import type { ErasureSummary } from '../../operations/erase/summary';
import type { Erasure } from '../../operations/erase/work';

export type StorePart = ErasurePart & { readonly store: number };
export type AllProgress = Progress<Job, Inspection, StorePart>;

/** One store's work, with its job and its settings. */
export interface StoreWork extends Omit<ErasureProgress, 'phases'> {
  readonly work: Erasure;
}

const PHASES: readonly PhaseName[] = ['find', 'erase', 'check'];

/** The erasures of several stores as one work, so that all are counted before one question. */
export class AllStores implements Work<AllProgress> {
  public constructor(private readonly stores: readonly StoreWork[]) {}

  public start(startedAt: number, phases: AllProgress['phases']): AllProgress {
    return { job: { startedAt }, inspection: this.combine(this.stores.map(({ inspection }) => inspection)), phases };
  }

  public async inspect(policy: RetryPolicy): Promise<Inspection> {
    return this.combine(await Promise.all(this.stores.map(({ work }) => work.recheck(policy))));
  }

  public nextPhase(progress: AllProgress): Phase<StorePart> | undefined {
    const next = this.stores.map(({ work }, store) => work.nextPhase(this.viewOf(progress, store)));
    const first = PHASES.map((name) => next.find((phase) => phase?.name === name)).find(Boolean);
    const parts = next.flatMap((phase, store) =>
      phase && phase.name === first?.name ? phase.parts.map((part) => ({ ...part, store })) : [],
    );
    return first && { ...first, parts };
  }

  public async *step(part: StorePart, progress: AllProgress, context: StepContext): AsyncGenerator<StorePart> {
    const { store } = part;
    for await (const next of this.at(store).work.step(part, this.viewOf(progress, store), context)) {
      yield { ...next, store };
    }
  }

  public cancel(part: StorePart): Promise<void> {
    return this.at(part.store).work.cancel(part);
  }

  public summarize(progress: AllProgress): Summary & { readonly stores: readonly ErasureSummary[] } {
    const stores = this.stores.map(({ work }, store) => work.summarize(this.viewOf(progress, store)));
    return {
      findings: stores.flatMap(({ findings }) => findings),
      isScanned: stores.every(({ isScanned }) => isScanned),
      stores,
    };
  }

  /** A store that had a hold from the start is only counted, and doesn't stop the others. */
  private combine(inspections: readonly Inspection[]): Inspection {
    return {
      identity: JSON.stringify(inspections.map(({ identity }) => identity)),
      hold: inspections.find(({ hold }, store) => hold && this.at(store).job.erases)?.hold,
    };
  }

  private viewOf({ phases }: AllProgress, store: number): ErasureProgress {
    const { job, inspection } = this.at(store);
    const own = phases.map((phase) => ({ ...phase, parts: phase.parts.filter((part) => part.store === store) }));
    return { job, inspection, phases: own.filter(({ parts }) => parts.length > 0) };
  }

  private at(store: number): StoreWork {
    return this.stores[store] as StoreWork;
  }
}

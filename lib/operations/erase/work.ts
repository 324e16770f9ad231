import { Pipeline } from '../../engine/pipeline';
import type { RetryPolicy } from '../../engine/retries';
import type { StepContext } from '../../engine/step';
import { recheck, type Inspection, type Phase, type Work } from '../../engine/work';
import type { Journal } from '../retention/journal';
import { eraseStep } from './erase-hits';
import type { Eraser, ErasureInspection, ErasurePart, ErasureProgress, PhaseName, Step } from './job';
import { lookStep } from './look';
import { otherSpellings } from './numbers';
import type { People } from './people';
import { summarize, type ErasureSummary } from './summary';
import { countedPlaces, newPart, partsOf } from './tally';

/** Where a run keeps identifiers. Only a step needs them. */
export interface ErasureFiles {
  people(): Promise<People> | People;
  readonly journal: Journal;
}

/** Erases people from one store. A run finds them, changes what it found, and reads that back. */
export class Erasure<Found extends ErasureInspection = ErasureInspection> implements Work<ErasureProgress<Found>> {
  public constructor(
    private readonly eraser: Eraser<Found>,
    private readonly files: ErasureFiles,
  ) {}

  public inspect(policy: RetryPolicy): Promise<Found> {
    return this.eraser.inspect(policy);
  }

  public recheck(policy: RetryPolicy): Promise<Inspection> {
    return recheck(this.eraser, policy);
  }

  public nextPhase(progress: ErasureProgress<Found>): Phase<ErasurePart> | undefined {
    const { job, inspection, phases } = progress;
    const last = phases.at(-1)?.name;
    if (inspection.identity === undefined || job.requests === 0 || last === 'check') return undefined;
    if (last === undefined) return this.look('find', progress);

    const found = partsOf(progress, 'find');
    const isByStatements = this.eraser.byStatements?.appliesTo(inspection) === true;
    if (last === 'erase') {
      const needsCheck = isByStatements || job.isResumed || found.some((part) => part.needsCheck);
      return needsCheck ? this.look('check', progress) : undefined;
    }
    const parts = isByStatements ? statementParts(found) : hitParts(found);
    if (job.erases && parts.length > 0) return { name: 'erase', makesChanges: true, parts };
    return job.isResumed ? this.look('check', progress) : undefined;
  }

  public async *step(
    start: ErasurePart,
    progress: ErasureProgress<Found>,
    context: StepContext,
  ): AsyncGenerator<ErasurePart> {
    const { eraser, files } = this;
    const { name, parts } = progress.phases.at(-1) as Phase;
    const people = await files.people();
    const known = name === 'check' ? await countedPlaces(progress, files.journal) : undefined;
    const rate = eraser.ratesOf(progress, context)[name === 'erase' ? 'write' : 'read'] / parts.length;
    const isFirst = name === 'find' && start.index === 0 && start.cursor === undefined;
    const isNumeric = (column: number): boolean => eraser.isNumeric(progress.inspection, column);
    const part = isFirst ? { ...start, requests: otherSpellings(people, isNumeric) } : start;

    yield* Pipeline.run(part, rate, context, (pipeline) => {
      const step: Step<Found> = { ...progress, part, people, pipeline, rate, known };
      if (name !== 'erase') {
        return lookStep(eraser.find(step), step, name === 'find' && progress.job.erases ? files.journal : undefined);
      }
      return eraser.byStatements?.appliesTo(progress.inspection)
        ? eraser.byStatements.step(step, files.journal)
        : eraseStep(eraser, step, files.journal);
    });
  }

  public async cancel(part: ErasurePart): Promise<void> {
    await this.eraser.byStatements?.cancel(part);
  }

  public summarize(progress: ErasureProgress<Found>): ErasureSummary {
    return summarize(this.eraser.store, progress);
  }

  private look(name: PhaseName, progress: ErasureProgress<Found>): Phase<ErasurePart> {
    const length = this.eraser.partsOf(progress);
    return { name, makesChanges: false, parts: Array.from({ length }, (_, index) => newPart(index, length)) };
  }
}

/** Each part of `find` that has hits goes on with them. */
function hitParts(found: readonly ErasurePart[]): ErasurePart[] {
  return found
    .filter(({ chunks }) => chunks > 0)
    .map(({ index, total, chunks, freeAt }) => ({ ...newPart(index, total), chunks, freeAt }));
}

/** Statements on one table would conflict, so they have one part. VACUUM has work even if only a manifest is left. */
function statementParts(found: readonly ErasurePart[]): ErasurePart[] {
  const tallies = found.flatMap(({ requests }) => Object.values(requests));
  return tallies.some(({ count, traces }) => count > 0 || traces) ? [newPart(0, 1)] : [];
}

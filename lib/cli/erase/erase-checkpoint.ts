import type { Journal, JournalEntry } from '../../operations/retention/journal';
import type { Checkpoint } from '../flow/checkpoint';
import type { AllProgress } from './all-stores';

const CHUNK_SIZE = 1_000;

/** Which erasure a checkpoint belongs to. */
export interface EraseHeader {
  /** A hash of the identifiers and the stores. */
  readonly request: string;
  readonly startedAt: number;
  /** For each store: false if it had a hold, and is only counted. */
  readonly erases: readonly boolean[];
}

interface EraseState {
  /** Where each chunk is in the file, by its name. */
  readonly chunks: Readonly<Record<string, number>>;
  /** The end of the last chunk. */
  readonly end: number;
  /** The last phase. Each earlier one is a chunk, because it is large and never changes. */
  readonly phase: AllProgress['phases'][number];
  readonly earlierPhases: number;
}

export type EraseFile = Checkpoint<EraseHeader, EraseState, unknown>;

/** An erasure's progress, and the journal of each store, in one file. */
export class EraseCheckpoint {
  public readonly header: EraseHeader;
  /** Those of the run that this one resumes. */
  public readonly phases: AllProgress['phases'] = [];

  private readonly chunks: Record<string, number> = {};
  private end = 0;

  public constructor(
    public readonly file: EraseFile,
    fresh: EraseHeader,
  ) {
    const saved = file.readHeader();
    if (saved && saved.request !== fresh.request) {
      throw file.error('belongs to an erasure of other identifiers, or in other groups or tables');
    }
    const state = saved && file.resume();
    this.header = state ? saved : fresh;
    if (!state) {
      file.start(fresh);
      return;
    }
    [this.chunks, this.end] = [{ ...state.chunks }, state.end];
    const earlier = Array.from({ length: state.earlierPhases }, (_, index) => this.read(`phase/${index}`)[0]);
    // Stopping has cancelled Athena's statement, and removed its table of identifiers.
    const parts = state.phase.parts.map((part) => (part.isDone ? part : { ...part, statements: undefined }));
    // The last look has to be of the present, so it starts again.
    const last = state.phase.name === 'check' ? [] : [{ ...state.phase, parts }];
    this.phases = [...(earlier as AllProgress['phases']), ...last];
  }

  public journalOf(store: number): Journal {
    return {
      chunkSize: CHUNK_SIZE,
      append: (position, entries) => {
        this.append(`${store}/${position}`, entries);
        return position + 1;
      },
      read: (position) => ({ records: this.read(`${store}/${position}`) as JournalEntry[], next: position + 1 }),
    };
  }

  public save({ phases }: AllProgress): void {
    const earlier = phases.slice(0, -1);
    for (const [index, phase] of earlier.entries()) {
      if (this.chunks[`phase/${index}`] === undefined) this.append(`phase/${index}`, [phase]);
    }
    const phase = phases.at(-1) as EraseState['phase'];
    this.file.save({ chunks: this.chunks, end: this.end, phase, earlierPhases: earlier.length });
  }

  private append(name: string, items: readonly unknown[]): void {
    [this.chunks[name], this.end] = [this.end, this.file.append(items)];
  }

  private read(name: string): readonly unknown[] {
    return this.file.read(Number(this.chunks[name])).items;
  }
}

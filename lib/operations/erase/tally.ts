import { groupBy, sum } from '../../core/lists';
import { JournalShare, type Journal } from '../retention/journal';
import type { ErasurePart, ErasureProgress, Failure, Hit, PhaseName, RequestTally } from './job';
import { positionOf, requestOf, type Person } from './people';
import { withPositions } from './position-set';

const MAX_FOLDERS = 5;

type Counter = Exclude<keyof RequestTally, 'seen'>;

/** Adds up a part's counts in place, because a copy for each of many small files would be slow. */
export class Tally {
  private readonly requests: Record<number, RequestTally>;
  private readonly failures: Record<string, number>;
  private readonly folders: Set<string>;
  private readonly people = new Set<Person>();

  public constructor(start: ErasurePart) {
    this.requests = { ...start.requests };
    this.failures = { ...start.failures };
    this.folders = new Set(start.folders);
  }

  public add(counter: Counter, amounts: Hit['rows']): void {
    for (const [request, amount] of Object.entries(amounts)) {
      const earlier = this.requests[+request] ?? { count: 0 };
      this.requests[+request] = { ...earlier, [counter]: (earlier[counter] ?? 0) + amount };
    }
  }

  public addSeen(people: Iterable<Person>): void {
    for (const person of people) this.people.add(person);
  }

  public addFailure({ reason, folder }: Failure): void {
    this.failures[reason] = (this.failures[reason] ?? 0) + 1;
    if (folder !== undefined && this.folders.size < MAX_FOLDERS) this.folders.add(folder);
  }

  public toState(): Pick<ErasurePart, 'requests' | 'failures' | 'folders'> {
    for (const [request, people] of groupBy(this.people, requestOf)) {
      const earlier = this.requests[request] ?? { count: 0 };
      this.requests[request] = { ...earlier, seen: withPositions(earlier.seen, people.map(positionOf)) };
    }
    this.people.clear();
    return { requests: { ...this.requests }, failures: { ...this.failures }, folders: [...this.folders] };
  }
}

export function newPart(index: number, total: number): ErasurePart {
  return { isDone: false, freeAt: 0, index, total, chunks: 0, read: 0, requests: {}, failures: {} };
}

export function partsOf({ phases }: ErasureProgress, name: PhaseName): readonly ErasurePart[] {
  return phases.find((phase) => phase.name === name)?.parts ?? [];
}

export function totalOf(parts: readonly ErasurePart[], request: number, counter: Counter = 'count'): number {
  return sum(parts, ({ requests }) => requests[request]?.[counter] ?? 0);
}

/** The places in which `find` counted someone. */
export async function countedPlaces(progress: ErasureProgress, journal: Journal): Promise<Set<string>> {
  const places = new Set<string>();
  for (const { index, total, chunks } of partsOf(progress, 'find')) {
    const share = new JournalShare(journal, index, total);
    for (let chunk = 0; chunk < chunks; chunk++) {
      const hits = (await share.page(chunks, { chunk, offset: 0 }, Infinity)).ids.map(parseHit);
      for (const { at, rows } of hits) if (Object.keys(rows).length > 0) places.add(at);
    }
  }
  return places;
}

export function parseHit(text: string): Hit {
  return JSON.parse(text) as Hit;
}

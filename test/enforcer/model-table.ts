import { N, S } from '../support/fake-table';
import { TaggedTable } from '../support/tagged-table';
import { DAY } from './account';
import { REACTION_TIME, type Promises } from './model-promises';
import { SECRET, type Scene } from './scene';

const KINDS = ['session', 'user', 'token', 'session'];

/** A table of sessions, tokens and permanent users, whose writer sets the time of each write and never the expiry. */
export class ModelTable {
  readonly table: TaggedTable;
  removals = 0;
  /** The kinds that each deployment selected. */
  private readonly selections: { from: number; kinds: string[] }[] = [];
  /** For each item with an expiry, the age that it had to reach when that was written. */
  private readonly leastAges = new Map<string, number>();

  constructor(
    private readonly scene: Scene,
    promises: Promises,
    private readonly violations: string[],
  ) {
    this.table = new TaggedTable(scene.clock);
    scene.services.dynamoDb = async (operation, input) => {
      const output = await this.table.call(operation, input);
      if (operation !== 'UpdateItem') return output;
      const [id, now] = [input.Key.id.S, scene.clock.now()];
      const recent = this.selections.filter((_, at) => (this.selections[at + 1]?.from ?? now) >= now - REACTION_TIME);
      const kind = this.table.items.get(id).kind.S;
      if (!recent.some(({ kinds }) => kinds.includes(kind))) violations.push(`Wrote an expiry to a ${kind}.`);
      this.leastAges.set(id, Math.max(...Object.values(promises.leastAges(now))));
      return output;
    };
  }

  select(kinds: string[]): void {
    this.selections.push({ from: this.scene.clock.now(), kinds });
  }

  /** As `UpdateItem` does, it keeps any expiry. It never moves an item's time back. */
  write(number: number, ageDays: number): void {
    this.removeExpired();
    const id = SECRET + number;
    const item = this.table.items.get(id);
    const at = Math.max(Number(item?.at.N ?? 0), Math.floor((this.scene.clock.now() - ageDays * DAY) / 1_000));
    this.table.put({ [id]: { ...item, kind: S(KINDS[number % KINDS.length]), at: N(at) } });
  }

  /** DynamoDB may delete an item as soon as it has expired. */
  removeExpired(): void {
    const now = this.scene.clock.now();
    for (const [id, { at, ttl }] of this.table.items) {
      if (!(ttl?.N * 1_000 <= now)) continue;
      const [age, least] = [now - at.N * 1_000, this.leastAges.get(id)!];
      if (age < least) this.violations.push(`An item went at ${age / DAY} days, and had to reach ${least / DAY}.`);
      this.table.items.delete(id);
      this.removals++;
    }
  }

  /** The time of the last write of each selected item that is left, by its number. */
  selectedTimes(): [id: string, time: number][] {
    return [...this.table.items]
      .filter(([, { kind }]) => this.selections.at(-1)!.kinds.includes(kind.S))
      .map(([id, { at }]) => [id.slice(SECRET.length), at.N * 1_000]);
  }
}

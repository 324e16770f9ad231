import { FakeTable } from './fake-table';

/** A table that also has tags, which every inspection reads. */
export class TaggedTable extends FakeTable {
  tags: Record<string, string> = {};

  override async call(operation: string, input: any): Promise<object> {
    if (operation !== 'ListTagsOfResource') return super.call(operation, input);
    return { Tags: Object.entries(this.tags).map(([Key, Value]) => ({ Key, Value })) };
  }
}

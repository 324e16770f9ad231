import type { ScopeFinding } from '../../core/report';
import { filterUnmatched } from '../../reports/scope';

/** With no value, any value of the key matches. */
export interface TagCondition {
  readonly key: string;
  readonly value?: string;
}

export function tagText({ key, value }: TagCondition): string {
  return value === undefined ? key : `${key}=${value}`;
}

/** As in AWS's own tag filters, a resource needs every key, and any one of the values that are given for a key. */
export class TagFilter {
  private readonly unmatched: Set<TagCondition>;

  public constructor(private readonly conditions: readonly TagCondition[]) {
    this.unmatched = new Set(conditions);
  }

  public get findings(): ScopeFinding[] {
    return [...this.unmatched].map((condition) => filterUnmatched(tagText(condition)));
  }

  public accepts(tags: ReadonlyMap<string, string>): boolean {
    const met = this.conditions.filter(({ key, value }) => tags.has(key) && (value ?? tags.get(key)) === tags.get(key));
    for (const condition of met) this.unmatched.delete(condition);
    return this.conditions.every(({ key }) => met.some((condition) => condition.key === key));
  }
}

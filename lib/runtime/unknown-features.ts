import { parseGroupArn } from '../core/group-arn';
import type { FeatureText } from '../core/record-rules';
import { listSome } from '../core/words';

interface Carried {
  readonly groupName: string;
  readonly id: string | undefined;
  readonly features: readonly FeatureText[];
}

/**
 * By a symbol that is a key of the values, with no value. `{ ...values }` copies such a key, and neither JSON nor a log
 * shows what it stands for.
 */
const CARRIED = new WeakMap<symbol, Carried>();

/**
 * Keeps the stored features that a client's schema lacks, as an older version's does in a rolling deployment.
 *
 * A put replaces the whole record, so values that are read carry these features to the put that writes them back.
 */
export class UnknownFeatures {
  private readonly groupName: string;
  private readonly seen = new Set<string>();
  private hasWarned = false;

  public constructor(nameOrArn: string) {
    this.groupName = parseGroupArn(nameOrArn)?.name ?? nameOrArn;
  }

  public attach(values: object, id: string | undefined, features: readonly FeatureText[]): void {
    for (const { FeatureName } of features) this.seen.add(FeatureName);
    const key = Symbol('features that the schema lacks');
    CARRIED.set(key, { groupName: this.groupName, id, features });
    Object.assign(values, { [key]: undefined });
  }

  /** What a put of `values` must also write. They never go to another record, which may be another person's. */
  public toWriteBack(values: object, id: string): readonly FeatureText[] {
    const carried = carriedBy(values);
    const own = carried.findLast((one) => one.groupName === this.groupName && one.id === id);
    if (own) return own.features;
    if (!this.hasWarned && carried.length + this.seen.size > 0)
      this.warn([...new Set([...this.seen, ...carried.flatMap(namesOf)])]);
    return [];
  }

  /** A copy must be whole, because the old group is deleted afterwards. */
  public copyProblems(values: object): string[] {
    const carried = carriedBy(values).find(({ groupName }) => groupName !== this.groupName);
    if (!carried) return [];
    return [
      `the record in ${carried.groupName} has features that its client's schema lacks: ${listSome(namesOf(carried))}. ` +
        'Add them to that schema. Then copy them, or leave them out of the values.',
    ];
  }

  private warn(names: readonly string[]): void {
    this.hasWarned = true;
    process.emitWarning(
      `A record was written to ${this.groupName} without features that stored records have and the schema lacks: ` +
        `${listSome(names)}. A put replaces the whole record. Add them to the schema, write back { ...values }, or use update().`,
      { code: 'FEATURE_TTL_UNKNOWN_FEATURES' },
    );
  }
}

function carriedBy(values: object): Carried[] {
  return Object.getOwnPropertySymbols(values).flatMap((key) => CARRIED.get(key) ?? []);
}

function namesOf({ features }: Carried): string[] {
  return features.map(({ FeatureName }) => FeatureName);
}

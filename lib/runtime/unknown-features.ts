import type { FeatureText } from '../core/record-rules';
import { listSome } from '../core/words';
import { readMember } from './object-members';
import type { FeatureGroupClientOptions } from './options';

/** Another SDK client may reach a group of the same name in another account or region. */
type Group = Pick<FeatureGroupClientOptions, 'featureGroupName' | 'client'>;

interface Carried {
  readonly group: Group;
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
  private readonly seen = new Set<string>();
  private hasWarned = false;

  public constructor(private readonly group: Group) {}

  public attach(values: object, id: string | undefined, features: readonly FeatureText[]): void {
    for (const { FeatureName } of features) this.seen.add(FeatureName);
    const key = Symbol('features that the schema lacks');
    CARRIED.set(key, { group: this.group, id, features });
    Object.assign(values, { [key]: undefined });
  }

  /** What a put of `values` must also write. They never go to another record or group, where no one expects them. */
  public toWriteBack(values: object, id: string): readonly FeatureText[] {
    // A client with a newer schema may be writing what an older one has read, and its own values count.
    const isSet = (name: string): boolean => Object.hasOwn(values, name) || readMember(values, name) !== undefined;
    return this.carriedFor(values, id)?.features.filter(({ FeatureName }) => !isSet(FeatureName)) ?? [];
  }

  /** Only for a put that will be sent. There is one warning, and a refused put must not use it up. */
  public warnIfDropped(values: object, id: string): void {
    if (this.carriedFor(values, id)) return;
    this.warnOnce(
      carriedBy(values),
      'a put lacks them too, so it removes any that its record has. Add them to the schema, write back { ...values }, ' +
        'or use update().',
    );
  }

  /** A copy must be whole, because the old group is deleted afterwards. */
  public copyProblems(values: object): string[] {
    const carried = carriedBy(values).find((one) => !this.isOwn(one));
    if (!carried) return [];
    return [
      `the record in ${carried.group.featureGroupName} has features that its client's schema lacks: ` +
        `${listSome(namesOf(carried))}. Add them to that schema. Then copy them, or leave them out of the values.`,
    ];
  }

  /** The client that writes a copy can't tell what is missing from values that were rebuilt, so the reader says it. */
  public warnOfListing(): void {
    this.warnOnce([], 'records() does not show them. Add them to the schema before you copy or export the records.');
  }

  private carriedFor(values: object, id: string): Carried | undefined {
    return carriedBy(values).findLast((one) => this.isOwn(one) && one.id === id);
  }

  private isOwn({ group }: Carried): boolean {
    return group.featureGroupName === this.group.featureGroupName && group.client === this.group.client;
  }

  private warnOnce(carried: readonly Carried[], effect: string): void {
    if (this.hasWarned || carried.length + this.seen.size === 0) return;
    this.hasWarned = true;
    const names = [...new Set([...this.seen, ...carried.flatMap(namesOf)])];
    process.emitWarning(
      `${this.group.featureGroupName}: stored records have features that a schema lacks (${listSome(names)}), and ${effect}`,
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

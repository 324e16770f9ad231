import { isObject } from '../core/problems';

/** What this library reads of a bucket's template. Any value may be an intrinsic instead. */
export interface BucketProperties {
  readonly BucketName?: unknown;
  readonly LifecycleConfiguration?: unknown;
  readonly IntelligentTieringConfigurations?: unknown;
}

type Rule = Record<string, unknown>;

/** The storage classes whose objects can be read without restoring them first. */
const READABLE_CLASSES = ['STANDARD_IA', 'ONEZONE_IA', 'GLACIER_IR'];
const UNKNOWN_PART_OR_CHARACTER = /\$\{[^}]*\}|./gs;

/**
 * What each lifecycle rule does that takes current objects out of reach, among those whose keys start with `folder`.
 *
 * @param keptDays if given, only the rules that expire objects sooner than this count
 */
export function harmfulRules(bucket: BucketProperties, folder: string, keptDays?: number): string[] {
  // SageMaker puts no tags on its objects, so a rule that needs a tag doesn't reach them.
  const applies = (rule: Rule): boolean =>
    rule.Status !== 'Disabled' && !needsTag(rule) && mayOverlap(asText(rule.Prefix), folder);
  const hasArchiveTier = entriesOf(bucket.IntelligentTieringConfigurations).some(applies);
  const isReadable = (storageClass: string): boolean =>
    storageClass === 'INTELLIGENT_TIERING' ? !hasArchiveTier : READABLE_CLASSES.includes(storageClass);

  return entriesOf(bucket.LifecycleConfiguration)
    .flatMap(({ Rules }) => entriesOf(Rules))
    .filter(applies)
    .flatMap((rule) => {
      if (keptDays !== undefined) {
        const isSooner = Number(rule.ExpirationInDays) < keptDays || rule.ExpirationDate !== undefined;
        return isSooner ? 'expires current objects' : [];
      }
      if ((rule.ExpirationInDays ?? rule.ExpirationDate) !== undefined) return 'expires current objects';
      const archive = entriesOf([rule.Transition, rule.Transitions])
        .map(({ StorageClass }) => asText(StorageClass))
        .find((storageClass) => !isReadable(storageClass));
      return archive === undefined ? [] : `archives current objects in ${archive}`;
    });
}

/** A rendered value as text in the form of `Fn::Sub`, with `${...}` for each part that only a deployment knows. */
export function asText(value: unknown): string {
  if (!isObject(value)) return typeof value === 'string' ? value : '';
  const { Ref, 'Fn::Sub': template, 'Fn::Join': join } = value;
  const [separator, parts] = Array.isArray(join) ? (join as [string, unknown]) : [];
  if (Array.isArray(parts)) return parts.map(asText).join(separator);
  if (typeof template === 'string') return template;
  return `\${${typeof Ref === 'string' ? Ref : encodeURIComponent(JSON.stringify(value))}}`;
}

/** The objects in a list or a single value, from both sides of each `Fn::If`. */
function entriesOf(value: unknown): Rule[] {
  if (Array.isArray(value)) return value.flatMap(entriesOf);
  if (!isObject(value) || 'Ref' in value) return [];
  return 'Fn::If' in value ? entriesOf(value['Fn::If']) : [value];
}

function needsTag({ TagFilters }: Rule): boolean {
  return Array.isArray(TagFilters) && TagFilters.some((filter) => isObject(filter) && 'Key' in filter);
}

/** Whether one key can start with both texts. */
function mayOverlap(rulePrefix: string, folder: string): boolean {
  // The creation time comes next, so a group named "orders" is not taken for "orders-v2".
  const [ours, theirs] = [`${folder}\${CreationTime}`, rulePrefix].map(
    (text): string[] => text.match(UNKNOWN_PART_OR_CHARACTER) ?? [],
  ) as [string[], string[]];
  const at = theirs.findIndex((part, index) => part !== ours[index]);
  const [our, their] = [ours[at], theirs[at]];
  if (our === undefined || their === undefined || their.startsWith('${')) return true;
  return ['${AWS::AccountId}', '${CreationTime}'].includes(our) ? /\d/.test(their) : our.startsWith('${');
}

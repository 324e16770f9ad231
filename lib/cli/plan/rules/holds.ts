import { at } from '../../../core/compare';
import { holdIn, tagKeysIn, tagKeysOfTable, type Hold } from '../../../core/legal-hold';
import { TABLE_TYPES } from '../../../core/resource-types';
import type { Change, Resource } from '../evaluate/resource';
import { finding, type PlanFinding, type RuleId } from './findings';

/** These make AWS's own TTL delete sooner. */
const SHORTENING: readonly RuleId[] = ['ttl-shortened', 'table-ttl-enabled'];

/**
 * What a deployment does to the holds of a group or table that exists.
 *
 * @param change of the resource that has the tags: a table, or a group's `Custom::FeatureGroupTtl`
 * @param ofTtl the findings about its TTL
 * @param readHold gives the live holds, which include those that were placed by hand
 */
export async function holdFindings(
  { declared, before }: Change,
  ofTtl: readonly PlanFinding[],
  readHold: () => Promise<Hold | undefined>,
): Promise<PlanFinding[]> {
  const [now, then] = [referencesIn(declared), referencesIn(before)];
  const [placed, lifted] = [without(now, then), without(then, now)];
  const isShortened = ofTtl.some(({ rule }) => SHORTENING.includes(rule));
  // Tags that can't be read show no other hold here, so that a gate stops at what may be the last one.
  const live = lifted.length > 0 || isShortened ? ((await readHold())?.references ?? []) : [];
  const left = [...new Set([...now, ...without(live, lifted)])].sort();
  return [
    ...(lifted.length > 0 && left.length === 0 ? [finding('hold-lifted', { references: lifted })] : []),
    ...(isShortened && left.length > 0 ? [finding('held-ttl-shortened', { references: left })] : []),
    ...(placed.length > 0 ? [finding('hold-placed', { references: placed })] : []),
  ];
}

/** Each replica of a global table is held by its own tags, so only a hold that all of them have holds the table. */
function referencesIn(resource: Resource | undefined): readonly string[] {
  if (!resource) return [];
  const { type, properties } = resource;
  const lists = TABLE_TYPES.includes(type) ? tagKeysOfTable(properties) : [tagKeysIn(at(properties, 'Tags'))];
  return holdIn((lists[0] ?? []).filter((key) => lists.every((keys) => keys.includes(key))))?.references ?? [];
}

function without(references: readonly string[], others: readonly string[]): string[] {
  return references.filter((reference) => !others.includes(reference));
}

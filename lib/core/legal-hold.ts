import { at } from './compare';
import { findingsOf, notChecked, note, type Finding } from './finding';
import { listSome } from './words';

/** A tag on a group or a table whose key starts with this is a legal hold. The rest of the key is its reference. */
export const HOLD_TAG_PREFIX = 'cdk-feature-store-ttl:hold:';

/** Why this package may change nothing in a group or a table. */
export interface Hold {
  /** Sorted. Empty if the tags could not be read, which counts as a hold. */
  readonly references: readonly string[];
  /** The action that was denied, if the tags could not be read. */
  readonly deniedAction?: string;
}

export function holdIn(tagKeys: Iterable<string>): Hold | undefined {
  const keys = [...tagKeys].filter((key) => key.startsWith(HOLD_TAG_PREFIX));
  return keys.length > 0 ? { references: keys.map((key) => key.slice(HOLD_TAG_PREFIX.length)).sort() } : undefined;
}

/** The keys in a template's list of tags. One that only a deployment knows is left out. */
export function tagKeysIn(tags: unknown): string[] {
  const keys = [tags].flat().map((tag) => at(tag, 'Key'));
  return keys.filter((key) => typeof key === 'string');
}

/** The keys of a table's tags in its template. A global table has one list for each replica. */
export function tagKeysOfTable(properties: unknown): string[][] {
  return [at(properties, 'Replicas') ?? properties].flat().map((one) => tagKeysIn(at(one, 'Tags')));
}

/** Every text that shows a hold has this sentence. */
export const AWS_TTL_GOES_ON = "AWS's own TTL goes on deleting online records and table items.";

/** "the legal hold LH-42", or "the legal holds LH-42, LH-43". */
export function holdNames(references: readonly string[]): string {
  return `the legal hold${references.length === 1 ? '' : 's'} ${listSome(references)}`;
}

export const HOLD_RULES = {
  'legal-hold': note<Pick<Hold, 'references'>>(
    'The group or table has a legal hold, so this package deletes, repairs and erases nothing in it.',
    ({ references }) => ({
      text: `It is under ${holdNames(references)}, so this package deletes, repairs and erases nothing in it. ${AWS_TTL_GOES_ON}`,
      fix: `When a hold has ended, remove its LegalHold from the app, or remove its tag "${HOLD_TAG_PREFIX}REFERENCE".`,
    }),
  ),
  'holds-not-read': notChecked<{ action: string }>(
    'Access to the tags of the group or table was denied. That counts as a legal hold.',
    ({ action }) => ({
      text:
        `Access was denied to ${action}, so a legal hold can't be ruled out, and this package deletes, repairs and ` +
        `erases nothing in it. ${AWS_TTL_GOES_ON}`,
      fix: `Allow ${action} on the group or table. Check permissions boundaries and service control policies too.`,
    }),
  ),
};

const finding = findingsOf(HOLD_RULES);

/** Tags that can't be read are a gap, and not a note, so that a missing permission never ends enforcement silently. */
export function holdFinding({ references, deniedAction: action }: Hold): Finding {
  return action === undefined ? finding('legal-hold', { references }) : finding('holds-not-read', { action });
}

/** Whether the findings show a hold that was read. */
export function isHeld(findings: readonly Pick<Finding, 'rule'>[]): boolean {
  return findings.some(({ rule }) => rule === 'legal-hold');
}

/** The hold that a finding of `holdFinding` is about. Undefined for any other finding. */
export function holdOfFinding(finding: Finding | undefined): Hold | undefined {
  if (!finding || !(finding.rule in HOLD_RULES)) return undefined;
  const { references = [], action }: { references?: string[]; action?: string } = finding.details;
  return { references, deniedAction: action };
}

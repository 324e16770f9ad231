import type { Edit } from '../../../core/compare';
import type { FindingMessage } from '../../../core/finding';
import { show } from '../../../core/problems';
import { Unknown } from '../../../core/unknown';
import type { OfKind, ResourceTraits } from './details';

export const IMPORT = 'Deploy with "cdk deploy --import-existing-resources".';
export const RESTORE_ID = 'give the construct its old id and parent';
export const MOVE_GUIDE = 'docs/guides/move-to-a-new-group.md has the steps.';
export const ONE_AN_HOUR = 'DynamoDB accepts one TTL change in an hour';

/** A template's value for a message. */
export function showValue(value: unknown): string {
  if (value === undefined) return 'unset';
  if (value instanceof Unknown) return `a value from ${value.source}`;
  if (typeof value !== 'object') return show(value);
  return JSON.stringify(value, (_, item: unknown) => (item instanceof Unknown ? showValue(item) : item));
}

/** What to add to advice to copy a resource's data. */
export function howToCopy({ copyGuide }: ResourceTraits): string {
  return copyGuide ? ` ${copyGuide}` : '';
}

export function describeEdit({ path, before, after }: Edit): string {
  return `${path} changes from ${showValue(before)} to ${showValue(after)}`;
}

export function describeMismatch({ path, before, after }: Edit): string {
  return `${path} is declared as ${showValue(after)} but is ${showValue(before)}, and can't change.`;
}

/** Such as "2027-01-04 09:30 UTC". */
export function showTime(time: Date): string {
  return `${time.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

export function existsOutside({ noun }: ResourceTraits): string {
  return `The ${noun} exists outside any stack, so a plain "cdk deploy" fails because its name is taken.`;
}

export function describeDeleted({ kind }: OfKind): FindingMessage {
  return {
    text: `The ${kind.noun} was deleted outside the stack. CloudFormation won't create it again, and can't update it.`,
    fix: `Set a new ${kind.nameProps}. Or remove the construct, deploy, and add it back.`,
  };
}

export function describeMissingStore({ missing }: { missing: 'group' | 'online store' }): FindingMessage {
  return missing === 'group'
    ? { text: 'There is no such group.', fix: 'Check the name and its case, or create the group first.' }
    : { text: 'The group has no online store, and a TTL applies only there.', fix: 'Remove the FeatureGroupTtl.' };
}

import { Lazy, type aws_sagemaker as sagemaker, type IResolvable } from 'aws-cdk-lib';
import { isToken } from '../cdk/tokens';
import { compareText } from '../core/names';
import { tagProblems } from '../core/tag-rules';
import type { TtlResourceProperties } from '../core/ttl-resource';

const BY_HANDLER = Symbol.for('cdk-feature-store-ttl.tagsByHandler');

/**
 * Keeps what `Tags.of()` adds out of the group's own `Tags`, where any change would require a replacement.
 *
 * @returns the tags for the handler to apply in place
 */
export function tagsForHandler(
  group: sagemaker.CfnFeatureGroup,
  creationTags: Record<string, string> = {},
): IResolvable {
  const allTags = (): Record<string, string> => ({ ...creationTags, ...group.tags.tagValues() });
  Object.defineProperty(group, BY_HANDLER, { value: true });
  group.addPropertyOverride('Tags', toList(creationTags));
  group.node.addValidation({ validate: () => tagProblems('Tags.of()', allTags(), isToken) });
  return Lazy.uncachedAny({ produce: () => toList(allTags()) });
}

/** Whether the group's tags can change without replacing it. */
export function hasTagsByHandler(group: sagemaker.CfnFeatureGroup): boolean {
  return BY_HANDLER in group;
}

function toList(tags: Record<string, string>): TtlResourceProperties['Tags'] {
  const list = Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
  return list.length > 0 ? list.sort((a, b) => compareText(a.Key, b.Key)) : undefined;
}

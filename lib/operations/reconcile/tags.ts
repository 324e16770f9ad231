import { AddTagsCommand, DeleteTagsCommand, type SageMakerClient } from '@aws-sdk/client-sagemaker';
import type { TtlResourceProperties } from '../../core/ttl-resource';
import { listTags } from '../../stores/online/describe-group';

type Tags = NonNullable<TtlResourceProperties['Tags']>;

/** Sets the declared tags, and removes those that were declared before. Any other tag belongs to someone else. */
export async function reconcileTags(
  sagemaker: SageMakerClient,
  ResourceArn: string,
  declared: Tags = [],
  previous: Tags = [],
): Promise<void> {
  if (declared.length === 0 && previous.length === 0) return;
  const live = await listTags(sagemaker, ResourceArn);
  const TagKeys = previous
    .map(({ Key }) => Key)
    .filter((key) => live.has(key) && !declared.some(({ Key }) => Key === key));
  const Tags = declared.filter(({ Key, Value }) => live.get(Key) !== Value);

  // Removal goes first, to make room under the limit on tags.
  if (TagKeys.length > 0) await sagemaker.send(new DeleteTagsCommand({ ResourceArn, TagKeys }));
  if (Tags.length > 0) await sagemaker.send(new AddTagsCommand({ ResourceArn, Tags }));
}

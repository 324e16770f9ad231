import { ListTagsOfResourceCommand, type DynamoDBClient } from '@aws-sdk/client-dynamodb';

/** The SDK has no paginator for this call. */
export async function listTableTags(client: DynamoDBClient, ResourceArn: string): Promise<Map<string, string>> {
  const tags = new Map<string, string>();
  let NextToken: string | undefined;
  do {
    const page = await client.send(new ListTagsOfResourceCommand({ ResourceArn, NextToken }));
    for (const { Key = '', Value = '' } of page.Tags ?? []) tags.set(Key, Value);
    ({ NextToken } = page);
  } while (NextToken);
  return tags;
}

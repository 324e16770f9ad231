import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { SageMakerClient } from '@aws-sdk/client-sagemaker';
import { holdIn, type Hold } from '../core/legal-hold';
import { ignoring } from '../engine/errors';
import { listTags } from './online/describe-group';
import { listTableTags } from './table/tags';

// An inspection reads the hold last, so that the answer is fresh when a step begins.

/** The hold on both stores of a group. Denied tags count as one, and any other failure is thrown. */
export function groupHold(sagemaker: SageMakerClient, arn: string): Promise<Hold | undefined> {
  return holdOf(listTags(sagemaker, arn), 'sagemaker:ListTags');
}

/** As `groupHold`. Each replica of a global table has its own tags. */
export function tableHold(dynamoDb: DynamoDBClient, arn: string): Promise<Hold | undefined> {
  return holdOf(listTableTags(dynamoDb, arn), 'dynamodb:ListTagsOfResource');
}

async function holdOf(reading: Promise<ReadonlyMap<string, string>>, action: string): Promise<Hold | undefined> {
  const tags = await reading.catch(ignoring('denied'));
  return tags ? holdIn(tags.keys()) : { references: [], deniedAction: action };
}

import type { RequestContext } from './iam';
import { ACCOUNT, REGION } from './types';

/** One permission that a call needs, with the values of the condition keys that AWS would supply. */
export type Need = [action: string, resource: string, context?: RequestContext];

const groupArn = (name: string) => `arn:aws:sagemaker:${REGION}:${ACCOUNT}:feature-group/${name.split('/').at(-1)}`;

const S3_ACTIONS: Record<string, string> = {
  ListObjectsV2: 'ListBucket',
  ListObjectVersions: 'ListBucketVersions',
  GetBucketReplication: 'GetReplicationConfiguration',
  GetBucketLifecycleConfiguration: 'GetLifecycleConfiguration',
  HeadObject: 'GetObject',
};

function s3Needs(
  operation: string,
  { Bucket, Key, Prefix, Delete, IfMatch, IfNoneMatch, VersionId, ...input }: any,
): Need[] {
  const arn = (key?: string) => `arn:aws:s3:::${Bucket}${key === undefined ? '' : `/${key}`}`;
  const owner = { 's3:ResourceAccount': ACCOUNT };
  if (operation === 'DeleteObjects') {
    return Delete.Objects.map((one: any) => [`s3:DeleteObject${one.VersionId ? 'Version' : ''}`, arn(one.Key), owner]);
  }
  const action = `s3:${S3_ACTIONS[operation] ?? operation}${VersionId ? 'Version' : ''}`;
  const needs: Need[] = [[action, arn(Key), { ...owner, 's3:prefix': Prefix, 's3:if-none-match': IfNoneMatch }]];
  if (input.Tagging) needs.push(['s3:PutObjectTagging', arn(Key)]);
  if (input.SSEKMSKeyId) needs.push(['kms:GenerateDataKey', input.SSEKMSKeyId]);
  if (IfMatch) needs.push(['s3:GetObject', arn(Key), owner]);
  // Without this, S3 answers a read of a missing key with access denied.
  if (operation === 'GetObject') needs.push(['s3:ListBucket', arn(), { 's3:prefix': Key }]);
  return needs;
}

const sagemakerNeeds = (operation: string, input: any): Need[] =>
  (input.Identifiers ?? [input]).map((one: any) => [
    `sagemaker:${operation}`,
    one.ResourceArn ?? groupArn(one.FeatureGroupName),
  ]);

function dynamoDbNeeds(operation: string, input: any): Need[] {
  if (input.ResourceArn) return [[`dynamodb:${operation}`, input.ResourceArn]];
  const context = {
    'dynamodb:Attributes': [
      ...Object.keys(input.Key ?? {}),
      ...Object.values<string>(input.ExpressionAttributeNames ?? {}),
    ],
    'dynamodb:Select': operation === 'Scan' ? (input.Select ?? 'ALL_ATTRIBUTES') : undefined,
    'dynamodb:ReturnValues': input.ReturnValues,
  };
  return [[`dynamodb:${operation}`, `arn:aws:dynamodb:${REGION}:${ACCOUNT}:table/${input.TableName}`, context]];
}

const glueNeeds = (action: string, database: string, table: string): Need[] =>
  ['catalog', `database/${database}`, `table/${database}/${table}`].map((resource) => [
    `glue:${action}`,
    `arn:aws:glue:${REGION}:${ACCOUNT}:${resource}`,
  ]);

/** Athena reaches Glue and S3 with its caller's permissions. The results' folder is in the table's. */
function athenaNeeds(
  operation: string,
  { WorkGroup, QueryString, QueryExecutionContext, ResultConfiguration }: any,
): Need[] {
  // The request doesn't name the query's workgroup. The test of the policy covers this call.
  if (operation !== 'StartQueryExecution') return [];
  const [, bucket, root] = /^s3:\/\/([^/]+)\/(.+\/)[^/]+\/$/.exec(ResultConfiguration.OutputLocation)!;
  const [, table] = /["`](.+?)["`]/.exec(QueryString)!;
  const [, other] = /SELECT \w+ FROM "(\w+)"/.exec(QueryString) ?? [];
  const key = ResultConfiguration.EncryptionConfiguration?.KmsKey;
  return [
    [`athena:${operation}`, `arn:aws:athena:${REGION}:${ACCOUNT}:workgroup/${WorkGroup}`],
    ...['GetTable', 'UpdateTable'].flatMap((action) => glueNeeds(action, QueryExecutionContext.Database, table!)),
    ...(other ? glueNeeds('GetTable', QueryExecutionContext.Database, other) : []),
    ['s3:ListBucket', `arn:aws:s3:::${bucket}`, { 's3:prefix': root }],
    ...['Get', 'Put', 'Delete'].map((verb): Need => [`s3:${verb}Object`, `arn:aws:s3:::${bucket}/${root}data/file`]),
    ...(key ? ['Decrypt', 'GenerateDataKey'] : []).map((action): Need => [`kms:${action}`, key]),
  ];
}

/** What IAM checks for each call of an enforcer's function, by the name of its client. */
export const NEEDS: Record<string, (operation: string, input: any) => Need[]> = {
  s3: s3Needs,
  sagemaker: sagemakerNeeds,
  records: sagemakerNeeds,
  dynamoDb: dynamoDbNeeds,
  athena: athenaNeeds,
  glue: (operation, input) => glueNeeds(operation, input.DatabaseName, input.Name ?? input.TableInput.Name),
  stepFunctions: (operation, input) => [[`states:${operation}`, input.stateMachineArn ?? input.executionArn]],
  sns: (operation, input) => [[`sns:${operation}`, input.TopicArn]],
  cloudFormation: (operation, input) => [[`cloudformation:${operation}`, input.StackName]],
};

import type { Account } from '../support/account';
import { ACCOUNT, REGION, type Properties, type Resource, type ResourceType } from './types';

export const functionArn = ({ physicalId }: Resource) => `arn:aws:lambda:${REGION}:${ACCOUNT}:function:${physicalId}`;
export const stateMachineArn = ({ physicalId }: Resource) =>
  `arn:aws:states:${REGION}:${ACCOUNT}:stateMachine:${physicalId}`;

export const topicArn = ({ physicalId }: Resource) => `arn:aws:sns:${REGION}:${ACCOUNT}:${physicalId}`;

/** The types that need only to exist. */
export const PLAIN_TYPES: Record<string, ResourceType> = {
  'AWS::Lambda::Function': { attributes: (fn) => ({ Arn: functionArn(fn) }) },
  'AWS::Logs::LogGroup': {
    attributes: ({ physicalId }) => ({ Arn: `arn:aws:logs:${REGION}:${ACCOUNT}:log-group:${physicalId}:*` }),
  },
  'AWS::StepFunctions::StateMachine': {
    ref: stateMachineArn,
    attributes: (machine) => ({ Arn: stateMachineArn(machine), Name: machine.physicalId }),
  },
  'AWS::CloudWatch::Alarm': {
    attributes: ({ physicalId }) => ({ Arn: `arn:aws:cloudwatch:${REGION}:${ACCOUNT}:alarm:${physicalId}` }),
  },
  'AWS::CloudWatch::CompositeAlarm': {},
  'AWS::Scheduler::Schedule': {},
  'AWS::SNS::Topic': {
    ref: topicArn,
    attributes: (topic) => ({ TopicArn: topicArn(topic), TopicName: topic.physicalId }),
  },
  'AWS::SNS::TopicPolicy': {},
  'AWS::SNS::Subscription': {},
  'AWS::KMS::Key': { attributes: ({ physicalId }) => ({ Arn: `arn:aws:kms:${REGION}:${ACCOUNT}:key/${physicalId}` }) },
  'AWS::S3::BucketPolicy': {},
  'AWS::SSM::Parameter': {},
};

/** The types whose resources are doubles in `account`. */
export function storeTypes(
  account: Pick<Account, 's3' | 'athena' | 'tables' | 'createTable'>,
): Record<string, ResourceType> {
  const { s3, athena, tables } = account;
  const setTags = ({ physicalId, properties }: Resource, before: Properties = {}) => {
    const { tags } = tables.get(physicalId)!;
    // A global table has its tags in each replica.
    const tagsIn = (table: Properties) => (table.Replicas?.[0] ?? table).Tags ?? [];
    for (const { Key } of tagsIn(before)) delete tags[Key];
    for (const { Key, Value } of tagsIn(properties)) tags[Key] = Value;
  };
  const table: ResourceType = {
    nameProperty: 'TableName',
    attributes: ({ physicalId }) => ({ Arn: `arn:aws:dynamodb:${REGION}:${ACCOUNT}:table/${physicalId}` }),
    exists: async (name) => tables.has(name),
    create: (resource) => (account.createTable(resource.physicalId, resource.properties), setTags(resource)),
    update: setTags,
    delete: ({ physicalId }) => void tables.delete(physicalId),
  };
  return {
    'AWS::DynamoDB::Table': table,
    'AWS::DynamoDB::GlobalTable': table,
    'AWS::Athena::WorkGroup': {
      nameProperty: 'Name',
      create: ({ physicalId, properties }) => void athena.workGroups.set(physicalId, properties.WorkGroupConfiguration),
      delete: ({ physicalId, properties }) => {
        const hasHistory = athena.queries.some(({ input }) => input.WorkGroup === physicalId);
        if (hasHistory && !properties.RecursiveDeleteOption) throw new Error('The workgroup is not empty.');
        athena.workGroups.delete(physicalId);
      },
    },
    'AWS::S3::Bucket': {
      attributes: ({ physicalId }) => ({ Arn: `arn:aws:s3:::${physicalId}` }),
      create: ({ physicalId, properties }) =>
        void s3.createBucket(physicalId, { versioning: properties.VersioningConfiguration?.Status }),
      delete: ({ physicalId }) => {
        if (s3.bucket(physicalId).keys().length > 0) throw new Error('The bucket is not empty.');
        s3.buckets.delete(physicalId);
      },
    },
  };
}

import { transformSync } from 'esbuild';
import { WRITERS } from '../../lib/cli/adopt/adopt';
import { writeModule, type Form } from '../../lib/cli/adopt/module';
import { OFFLINE, online, ROLE_ARN, type World } from './world';

const KEY_ID = '1234abcd-12ab-34cd-56ef-1234567890ab';
const KEY_ARN = `arn:aws:kms:us-east-1:123456789012:key/${KEY_ID}`;
export const AWKWARD =
  'It\'s "new" \\ `${1 + 1}` */ \n// \u001b[2J\u202e\u2028 é 🙂 ' + '""" {x} %s \\N{DASH} \\u0041 \r# \u{e0001} \\';

function schema(id: string, time: string, types: Record<string, string>) {
  const FeatureDefinitions = Object.entries(types).map(([FeatureName, FeatureType]) => ({ FeatureName, FeatureType }));
  return { RecordIdentifierFeatureName: id, EventTimeFeatureName: time, FeatureDefinitions };
}

export function offline(S3Uri: string, more: object = {}, KmsKeyId?: string) {
  return { RoleArn: ROLE_ARN, OfflineStoreConfig: { S3StorageConfig: { S3Uri, KmsKeyId }, ...more } };
}

// The first three have the shapes of groups in AWS's sample repositories.
export const DECLARED: Record<string, object> = {
  collections: {
    ...online(3, { StorageType: 'InMemory' }),
    FeatureDefinitions: [
      ...schema('id', 'at', { id: 'String', at: 'String' }).FeatureDefinitions,
      { FeatureName: 'seen', FeatureType: 'String', CollectionType: 'List' },
      {
        FeatureName: 'taste',
        FeatureType: 'Fractional',
        CollectionType: 'Vector',
        CollectionConfig: { VectorConfig: { Dimension: 3 } },
      },
    ],
  },
  upgraded: online(3, { StorageType: 'Standard_V2' }),
  'cc-agg-fg': {
    RoleArn: ROLE_ARN,
    ...schema('cc_num', 'trans_time', { cc_num: 'Integral', num_trans_last_10m: 'Integral', trans_time: 'Fractional' }),
  },
  'recsys-click-stream-fg-05-29-00-10': offline('s3://sagemaker-us-east-1/recsys-feature-store'),
  customers: {
    ...schema('customer_id', 'event_time', { customer_id: 'String', event_time: 'String', 'age_70-plus': 'Integral' }),
    ...offline('s3://history', { TableFormat: 'Iceberg' }),
    OnlineStoreConfig: { EnableOnlineStore: true, TtlDuration: { Unit: 'Weeks', Value: 52 } },
  },
  '2024_Slashes': offline('s3://history//a/b/'),
  'root-slash': offline('s3://history/', { DisableGlueTableCreation: true }),
  keys: { ...online(7, { SecurityConfig: { KmsKeyId: KEY_ID } }), ...offline('s3://history/a', {}, KEY_ARN) },
  alias: online(7, { SecurityConfig: { KmsKeyId: 'alias/online' }, StorageType: 'Standard' }),
  'offline-alias': offline('s3://history/é', {}, 'alias/offline'),
  memory: online(1, { StorageType: 'InMemory' }),
  provisioned: {
    ThroughputConfig: {
      ThroughputMode: 'Provisioned',
      ProvisionedReadCapacityUnits: 5,
      ProvisionedWriteCapacityUnits: 6,
    },
  },
  awkward: {
    Description: AWKWARD,
    ...offline("s3://history/it's ${x}"),
    Tags: [
      { Key: 'team', Value: 'a b' },
      { Key: 'sagemaker:domain-arn', Value: 'x' },
    ],
  },
};

export const REFERRED: Record<string, [object, RegExp]> = {
  archive: [{ ...OFFLINE, OnlineStoreConfig: undefined }, /no online store.*CfnFeatureGroup.*--offline/s],
  location: [offline('s3://history/${Token[TOKEN.1]}'), /offline store is left out/],
  reference: [{ Description: '{{resolve:ssm:text}}' }, /take for a\s+(\/\/ )?reference/],
};

/** Names that are keywords, or that give the same identifier or construct id as another name does. */
export const COLLIDING = [
  ...['class', 'None', 'import', 'Ttl', 'scope', 'encoding', '1'],
  ...['user-clicks', 'user_clicks', 'UserClicks', 'user-clicks-2'],
  ...['feature-groups', 'add-x', 'x-schema', 'group-1'],
  ...['keys-Role', 'keys-Bucket', 'keys-Key', 'keys-Ttl'],
];

export const OLDER_GLUE_NAMES = { Catalog: 'AwsDataCatalog', Database: 'ml-data', TableName: 'user-sessions' };

/** The module for a group with Glue names that SageMaker once accepted. The local store can't create such a group. */
export function moduleWithOlderGlueNames(language: keyof typeof WRITERS, form: Form): string {
  const group: any = {
    FeatureGroupName: 'older',
    FeatureGroupArn: 'arn:aws:sagemaker:us-east-1:123456789012:feature-group/older',
    ...schema('id', 'at', { id: 'String', at: 'String' }),
    ...online(1),
    ...offline('s3://history', { DataCatalogConfig: OLDER_GLUE_NAMES }),
  };
  const adoption = { group, form, obstacles: [], exportsSchema: true, tags: new Map() };
  return writeModule(new WRITERS[language](), [adoption], false).code;
}

/** Creates all of the groups above, and returns their names. */
export async function createFleet(world: World): Promise<string[]> {
  const requests = [
    ...Object.entries(DECLARED),
    ...Object.entries(REFERRED).map(([name, [request]]) => [name, request] as const),
    ...COLLIDING.map((name) => [name, {}] as const),
  ];
  for (const [name, request] of requests) await world.createGroup(name, request);
  return requests.map(([name]) => name);
}

/** Runs a printed module, and gives its exports. */
export function exportsOf(source: string): any {
  const module = { exports: {} };
  new Function('module', 'require', transformSync(source, { loader: 'ts', format: 'cjs' }).code)(module, require);
  return { ...module.exports };
}

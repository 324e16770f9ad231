import type { DataCatalogConfig, OfflineStoreConfig } from '@aws-sdk/client-sagemaker';
import { DATA_CATALOG } from '../../core/create-only';
import { CollectionType, FeatureType } from '../../core/feature';
import { fromDefinition } from '../../core/feature-definition';
import { glueNameProblems, type GlueNames } from '../../core/glue-names';
import { defaultTtlOf, hasOnlineStore } from '../../core/group-state';
import { StorageType, TableFormat } from '../../core/store-rules';
import type { DescribedGroup } from '../../stores/online/describe-group';
import { looksLikeReference } from './obstacles';
import { bucketAndPrefixOf, locationProblems } from './refused-values';
import { call, Code, member, SPREAD, Struct, type Statement } from './source';

const SCOPE = new Code('scope');
const KEY_ARN = /^arn:[^:]+:kms:[^:]+:\d+:key\/[\w-]+$/;
const KEY_ID = /^(mrk-)?[0-9a-f-]{32,36}$/;
/** Tags that AWS's services put there themselves. */
const SERVICE_TAG = /^(aws|sagemaker):/i;

export function schemaOf(group: DescribedGroup): object {
  return {
    features: group.FeatureDefinitions?.map(fromDefinition).map(
      ({ name, type, collectionType, dimension }) =>
        new Struct('Feature', {
          name,
          type: member('FeatureType', FeatureType, type),
          collectionType: member('CollectionType', CollectionType, collectionType),
          dimension,
        }),
    ),
    recordIdentifierFeatureName: group.RecordIdentifierFeatureName,
    eventTimeFeatureName: group.EventTimeFeatureName,
  };
}

/** The statements for one live group, in no particular language. Use each instance for one function only. */
export class GroupCode {
  /** What the code can't do for the user. */
  public readonly notes: string[] = [];

  private readonly name: string;
  /** The create-only values that no prop can express, by their path in the resource. */
  private readonly overrides = new Map<string, unknown>();

  /** `groupNames` has all groups of the module, since each name is also a construct's id. */
  public constructor(
    private readonly group: DescribedGroup,
    private readonly groupNames: ReadonlySet<string>,
  ) {
    this.name = group.FeatureGroupName;
  }

  /** Declares the whole group. */
  public declaration(schemaName: string, tags: ReadonlyMap<string, string>): Statement[] {
    const value = call('new FeatureGroupWithTtl', [SCOPE, this.name], this.props(schemaName));
    const statements: Statement[] = [{ variable: 'group', value }];
    if (this.overrides.size > 0) {
      statements.push(
        { comment: 'Create-only values, written exactly as the live group has them.' },
        { variable: 'resource', value: new Code('group.node.defaultChild'), castTo: 'CfnResource' },
        ...[...this.overrides].map((override) => ({ value: call('resource.addPropertyOverride', override) })),
      );
    }
    const ownTags = [...tags].filter(([key]) => !SERVICE_TAG.test(key));
    return [...statements, ...ownTags.map((tag) => ({ value: call('Tags.of(group).add', tag) }))];
  }

  /** Refers to the group, and manages its TTL if it can have one. */
  public reference(): Statement[] {
    const encryptionKey = this.key('Key', this.group.OnlineStoreConfig?.SecurityConfig?.KmsKeyId);
    const attributes = { featureGroupName: this.name, encryptionKey, offlineStore: this.offlineAttributes() };
    const value =
      (encryptionKey ?? attributes.offlineStore)
        ? call('FeatureGroupWithTtl.fromFeatureGroupAttributes', [SCOPE, this.name], attributes)
        : call('FeatureGroupWithTtl.fromFeatureGroupName', [SCOPE, this.name, this.name]);
    const ttl = call('new FeatureGroupTtl', [SCOPE, this.id('Ttl')], {
      featureGroup: new Code('group'),
      ttl: this.ttl(),
    });
    return [{ variable: 'group', value }, ...(hasOnlineStore(this.group) ? [{ value: ttl }] : [])];
  }

  private props(schemaName: string): object {
    const { OnlineStoreConfig: online, OfflineStoreConfig: offline, Description: description } = this.group;
    return {
      featureGroupName: this.name,
      description: description || undefined,
      [SPREAD]: new Code(schemaName),
      ttl: this.ttl(),
      storageType: member('StorageType', StorageType, online?.StorageType),
      encryptionKey: this.key('Key', online?.SecurityConfig?.KmsKeyId, 'OnlineStoreConfig.SecurityConfig.KmsKeyId'),
      throughput: this.throughput(),
      adoptedRole: offline ? undefined : this.role(),
      offlineStore:
        offline &&
        new Struct('OfflineStoreProps', {
          ...this.offlineLocation(offline),
          ...this.overrideGlueNames(offline),
          role: this.role(),
          tableFormat: member('TableFormat', TableFormat, offline.TableFormat),
          disableGlueTableCreation: offline.DisableGlueTableCreation || undefined,
        }),
      // The default policy deletes what a failed deployment has created, and AWS doesn't say that an import is exempt.
      removalPolicy: new Code('RemovalPolicy.RETAIN'),
    };
  }

  private offlineAttributes(): Struct | undefined {
    const { OfflineStoreConfig: offline } = this.group;
    if (!offline) return undefined;
    const [problem] = looksLikeReference(offline)
      ? ['its location has text that CloudFormation or the CDK would replace.']
      : locationProblems(offline);
    if (problem === undefined) {
      const tableFormat = member('TableFormat', TableFormat, offline.TableFormat);
      return new Struct('OfflineStoreAttributes', { ...this.offlineLocation(offline), tableFormat });
    }
    this.notes.push(`The offline store is left out, because ${problem}`);
    return undefined;
  }

  private offlineLocation(offline: OfflineStoreConfig): object {
    const { S3StorageConfig: s3, DataCatalogConfig: catalog } = offline;
    const { uri, bucket, prefix } = bucketAndPrefixOf(offline);
    if (uri !== `s3://${bucket}${prefix && `/${prefix}`}`) {
      this.overrides.set('OfflineStoreConfig.S3StorageConfig.S3Uri', uri);
    }
    return {
      bucket: call('s3.Bucket.fromBucketName', [SCOPE, this.id('Bucket'), bucket]),
      prefix: prefix || undefined,
      encryptionKey: this.key('OfflineKey', s3?.KmsKeyId, 'OfflineStoreConfig.S3StorageConfig.KmsKeyId'),
      dataCatalog: catalog && new Struct('DataCatalog', glueNames(catalog)),
    };
  }

  /** The construct refuses Glue names that a new group can't have, but an older group may have them. */
  private overrideGlueNames({ DataCatalogConfig: catalog, DisableGlueTableCreation }: OfflineStoreConfig): object {
    if (!catalog || glueNameProblems('', glueNames(catalog), !DisableGlueTableCreation).length === 0) return {};
    this.overrides.set(DATA_CATALOG, catalog);
    return { dataCatalog: undefined };
  }

  /** SageMaker takes a key's id or alias too, but a construct needs its ARN. */
  private key(suffix: string, keyId: string | undefined, path?: string): Code | undefined {
    if (!keyId) return undefined;
    const [, partition, , region, account] = this.group.FeatureGroupArn.split(':');
    const arn = KEY_ID.test(keyId) ? `arn:${partition}:kms:${region}:${account}:key/${keyId}` : keyId;
    if (path !== undefined && !KEY_ARN.test(keyId)) this.overrides.set(path, keyId);
    if (KEY_ARN.test(arn)) return call('kms.Key.fromKeyArn', [SCOPE, this.id(suffix), arn]);
    this.notes.push(
      `The key '${keyId}' is an alias, which a policy can't name, so the group's grants leave it out. ` +
        'Add the key behind it as the encryption key.',
    );
    return undefined;
  }

  /** Immutable, because the role already has its permissions and is managed elsewhere. */
  private role(): Code | undefined {
    const { RoleArn: arn } = this.group;
    return arn ? call('iam.Role.fromRoleArn', [SCOPE, this.id('Role'), arn], { mutable: false }) : undefined;
  }

  private ttl(): Code {
    const { unit, amount } = defaultTtlOf(this.group);
    return unit === undefined ? call('Ttl.none', []) : call(`Ttl.${unit.toLowerCase()}`, [amount]);
  }

  private throughput(): Code | undefined {
    const config = this.group.ThroughputConfig;
    if (config?.ThroughputMode !== 'Provisioned') return undefined;
    return call('Throughput.provisioned', [], {
      readCapacity: config.ProvisionedReadCapacityUnits,
      writeCapacity: config.ProvisionedWriteCapacityUnits,
    });
  }

  /** Another group may be named `sessions-Role`, but no group's name has a dot. */
  private id(suffix: string): string {
    return `${this.name}${this.groupNames.has(`${this.name}-${suffix}`) ? '.' : '-'}${suffix}`;
  }
}

function glueNames({ Catalog: catalog, Database: database, TableName: tableName }: DataCatalogConfig): GlueNames {
  return { catalog, database, tableName };
}

import { aws_iam as iam, CfnResource, Stack, type aws_sagemaker as sagemaker, type RemovalPolicy } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { retainedBucket } from '../cdk/retained-bucket';
import { RolePolicies } from '../cdk/role-policies';
import { unlessAcknowledged } from '../cdk/warn';
import { DEFAULT_CATALOG } from '../core/glue-names';
import { TableFormat } from '../core/store-rules';
import { isRetained, lostKeyProblems, warnOfUntrustingRole } from './final-checks';
import { cleanPrefix, DEFAULT_DATABASE, writePermissions } from './offline-access';
import type { OfflineStoreAttributes, OfflineStoreProps } from './offline-store-props';
import { recordOfflineStore, unenforcedTtlProblems } from './offline-ttl';

/** The bucket and the role of a group's offline store. */
export class OfflineStore extends Construct {
  public readonly role: iam.IRole;
  public readonly attributes: OfflineStoreAttributes;

  private readonly policies: RolePolicies;

  public constructor(
    scope: Construct,
    id: string,
    private readonly props: OfflineStoreProps,
  ) {
    super(scope, id);
    const { ttl, encryptionKey, tableFormat = TableFormat.GLUE } = props;
    const bucket = props.bucket ?? retainedBucket(this, 'Bucket', { encryptionKey });
    this.attributes = { ...props, tableFormat, bucket };
    recordOfflineStore(scope, { attributes: this.attributes, ttl: ttl?.isNone ? undefined : ttl });
    this.role = props.role ?? this.createRole();

    // Not the role's default policy: that may refer to the group, or be in a stack that can't refer to our bucket.
    const home = props.role ? Stack.of(this) : this;
    const policiesId = props.role ? `OfflineStoreAccess${props.role.node.addr.slice(2, 10)}` : 'Access';
    this.policies =
      (home.node.tryFindChild(policiesId) as RolePolicies | undefined) ??
      new RolePolicies(home, policiesId, { role: this.role, isShared: props.role !== undefined });

    this.node.addValidation({
      validate: () => {
        if (props.role) warnOfUntrustingRole(scope, props.role);
        return [
          ...unenforcedTtlProblems(scope),
          ...lostKeyProblems(scope, encryptionKey, bucket),
          ...this.unusedBucketKeyProblems(),
        ];
      },
    });
  }

  /** The group's `OfflineStoreConfig`. It has no defaults, because any change to it replaces the group. */
  public get config(): object {
    const { bucket, encryptionKey, dataCatalog } = this.attributes;
    return {
      S3StorageConfig: {
        S3Uri: bucket.s3UrlForObject(cleanPrefix(this.props.prefix)),
        KmsKeyId: encryptionKey?.keyArn,
      },
      TableFormat: this.props.tableFormat,
      DisableGlueTableCreation: this.props.disableGlueTableCreation || undefined,
      DataCatalogConfig: dataCatalog && {
        Catalog: dataCatalog.catalog ?? DEFAULT_CATALOG,
        Database: dataCatalog.database ?? DEFAULT_DATABASE,
        TableName: dataCatalog.tableName,
      },
    };
  }

  /** Lets the role write, and makes the group wait for that: SageMaker tests the role at creation. */
  public allowWritesFor(group: sagemaker.CfnFeatureGroup): void {
    const isIceberg = this.props.tableFormat === TableFormat.ICEBERG;
    this.policies.allow(group, writePermissions(this.attributes, group.featureGroupName, group.stack, isIceberg));
    this.node.addValidation({ validate: () => (isRetained(group) ? this.deletedResourceProblems(group) : []) });
  }

  /** Gives our own role the group's removal policy. A retained group with no role would stop recording history. */
  public applyRemovalPolicyToRole(removalPolicy: RemovalPolicy): void {
    if (this.props.role) return;
    for (const construct of [...this.role.node.findAll(), ...this.policies.node.findAll()]) {
      if (CfnResource.isCfnResource(construct)) construct.applyRemovalPolicy(removalPolicy);
    }
  }

  /** `RemovalPolicies` and escape hatches can change the policy of the group, the role or the bucket alone. */
  private deletedResourceProblems(group: CfnResource): string[] {
    const { role, bucket } = this.props;
    const created = [
      ...(role ? [] : [this.role, ...this.policies.policies]),
      ...(bucket ? [] : [this.attributes.bucket]),
    ];
    const deleted = created.filter((one) => isRetained(one) === false);
    if (deleted.length === 0) return [];
    return unlessAcknowledged(
      group,
      'offlineStoreNotRetained',
      'The feature group is retained when its stack is deleted, but its offline store would stop working, because ' +
        `these are deleted: ${deleted.map(({ node }) => node.path).join(', ')}. Retain them too. Unlike ` +
        "RemovalPolicies for one resource type, the group's removalPolicy prop also applies to its role.",
    );
  }

  private unusedBucketKeyProblems(): string[] {
    const { bucket, encryptionKey } = this.attributes;
    if (encryptionKey || !bucket.encryptionKey) return [];
    return unlessAcknowledged(
      this,
      'offlineKeyNotSet',
      `The bucket ${bucket.node.path} has a KMS key, but offlineStore.encryptionKey is not set. SageMaker then uses a ` +
        "key that AWS manages, probably in place of the bucket's key. Set offlineStore.encryptionKey before the first " +
        'deployment. If the group is already deployed, setting it would replace the group.',
    );
  }

  private createRole(): iam.Role {
    // IfExists, because AWS doesn't document whether Feature Store supplies this key.
    const conditions = { StringEqualsIfExists: { 'aws:SourceAccount': Stack.of(this).account } };
    return new iam.Role(this, 'Role', {
      assumedBy: new iam.ServicePrincipal('sagemaker.amazonaws.com', { conditions }),
    });
  }
}

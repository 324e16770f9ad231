import type { aws_iam as iam, aws_kms as kms, aws_s3 as s3 } from 'aws-cdk-lib';
import type { TableFormat } from '../core/store-rules';
import type { Ttl } from '../core/ttl';

/** The Glue table through which the offline store is queried. */
export interface DataCatalog {
  /**
   * The name of the catalog.
   *
   * @default "AwsDataCatalog"
   */
  readonly catalog?: string;

  /**
   * The name of the database.
   *
   * @default "sagemaker_featurestore"
   */
  readonly database?: string;

  /** The name of the table. */
  readonly tableName: string;
}

/** The options that new and existing offline stores share. */
export interface OfflineStoreOptions {
  /**
   * The folder in the bucket. Slashes around it are ignored. SageMaker gives each group its own folder below it.
   *
   * It can have only Latin-1 characters, because IAM policies name it.
   *
   * @default - the root of the bucket
   */
  readonly prefix?: string;

  /**
   * The symmetric key with which SageMaker encrypts the objects.
   *
   * @default - a key that AWS manages, even if the bucket has a default key
   */
  readonly encryptionKey?: kms.IKey;

  /**
   * The names of the Glue table.
   *
   * @default - a table in `sagemaker_featurestore`, named after the group and its creation time
   */
  readonly dataCatalog?: DataCatalog;
}

/** The history of every write, in S3. Only `ttl` can change after the first deployment. */
export interface OfflineStoreProps extends OfflineStoreOptions {
  /**
   * How long a row stays, counted from its event time. AWS has no such setting, so a `TtlEnforcer` must have the group.
   *
   * @default - the history stays for ever
   */
  readonly ttl?: Ttl;

  /**
   * The bucket. Groups can share one.
   *
   * @default - a new private, encrypted bucket that requires TLS and is always retained
   */
  readonly bucket?: s3.IBucket;

  /**
   * The role with which SageMaker writes. It must trust `sagemaker.amazonaws.com`, and is given what it needs.
   *
   * @default - a new role, which is retained whenever the group is
   */
  readonly role?: iam.IRole;

  /**
   * The format of the table.
   *
   * @default TableFormat.GLUE
   */
  readonly tableFormat?: TableFormat;

  /**
   * Whether you create the Glue table yourself.
   *
   * @default false
   */
  readonly disableGlueTableCreation?: boolean;
}

/** Where an existing offline store is. */
export interface OfflineStoreAttributes extends OfflineStoreOptions {
  /** The bucket. */
  readonly bucket: s3.IBucket;

  /**
   * The format of the table.
   *
   * @default - unknown, so a `TtlEnforcer` gets the permissions for both formats
   */
  readonly tableFormat?: TableFormat;
}

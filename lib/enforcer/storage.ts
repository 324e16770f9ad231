import { Duration, type aws_s3 as s3 } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { retainedBucket, whileOwned } from '../cdk/retained-bucket';
import type { Permission } from '../cdk/role-policies';
import { REPORTS_PREFIX } from '../core/enforcer-config';
import { DEPLOYED_LIMITS_KEY, STATE_PREFIX, WORK_FILE_DAYS, WORK_PREFIX } from '../core/enforcer-protocol';
import { ERASURE_PREFIX, LEDGER_COPY_KEY, LEDGER_KEY, RECEIPTS_PREFIX, REQUESTS_PREFIX } from '../core/erasure';
import type { TtlEnforcerProps } from './props';

/** The enforcer's bucket, and its access to the report bucket. */
export class Storage extends Construct {
  /** Always our own, and never versioned: an old version of a work file would keep identifiers. */
  public readonly workBucket: s3.Bucket;
  public readonly reportBucket: s3.IBucket;

  public constructor(scope: Construct, id: string, props: TtlEnforcerProps, reportRetention: Duration) {
    super(scope, id);
    const { encryptionKey } = props;
    this.workBucket = retainedBucket(this, 'Bucket', {
      encryptionKey,
      bucketKeyEnabled: encryptionKey && true,
      lifecycleRules: [
        // The rule for old versions is for accounts in which an aspect turns versioning on for every bucket.
        {
          prefix: WORK_PREFIX,
          expiration: Duration.days(WORK_FILE_DAYS),
          noncurrentVersionExpiration: Duration.days(1),
        },
        { prefix: REPORTS_PREFIX, expiration: reportRetention },
      ],
    });
    this.reportBucket = props.reportBucket ?? this.workBucket;
  }

  /** Gives what only the function that erases may do. It can write receipts, but neither read nor delete them. */
  public addErasureFiles(receiptRetention: Duration): Permission[] {
    const { workBucket, reportBucket } = this;
    workBucket.addLifecycleRule({ prefix: ERASURE_PREFIX, noncurrentVersionExpiration: Duration.days(1) });
    workBucket.addLifecycleRule({ prefix: RECEIPTS_PREFIX, expiration: receiptRetention });
    return [
      this.onObjects(workBucket, ['s3:DeleteObject', 's3:GetObject'], [`${REQUESTS_PREFIX}*`]),
      this.onObjects(workBucket, ['s3:GetObject', 's3:PutObject'], [LEDGER_KEY, LEDGER_COPY_KEY]),
      this.onObjects(reportBucket, ['s3:PutObject'], [`${RECEIPTS_PREFIX}*`]),
    ];
  }

  /** For the functions that apply a TTL. They can neither read nor delete a report. */
  public get reportPermission(): Permission {
    return this.onObjects(this.reportBucket, ['s3:PutObject'], [`${REPORTS_PREFIX}*`]);
  }

  /** For one function only, because the file decides the waiting periods. */
  public get limitsPermission(): Permission {
    return this.onObjects(this.workBucket, ['s3:PutObject'], [DEPLOYED_LIMITS_KEY]);
  }

  /** What every function may do. */
  public get permissions(): Permission[] {
    const { workBucket, reportBucket } = this;
    return [
      { actions: ['s3:ListBucket'], resources: [workBucket.bucketArn] },
      this.onObjects(workBucket, ['s3:GetObject', 's3:PutObject'], [`${WORK_PREFIX}*`, `${STATE_PREFIX}*`]),
      this.onObjects(workBucket, ['s3:GetObject'], [DEPLOYED_LIMITS_KEY]),
      this.onObjects(workBucket, ['s3:DeleteObject'], [`${WORK_PREFIX}*`]),
      {
        actions: ['kms:Decrypt', 'kms:GenerateDataKey'],
        resources: [...new Set([workBucket, reportBucket].flatMap(({ encryptionKey }) => encryptionKey?.keyArn ?? []))],
      },
    ];
  }

  /** The user's report bucket may belong to another account. */
  private onObjects(bucket: s3.IBucket, actions: string[], keys: string[]): Permission {
    const conditions = bucket === this.workBucket ? whileOwned(bucket) : undefined;
    return { actions, resources: keys.map((key) => bucket.arnForObjects(key)), conditions };
  }
}

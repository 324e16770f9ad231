import {
  aws_iam as iam,
  Duration,
  type aws_kms as kms,
  type aws_lambda as lambda,
  type aws_s3 as s3,
} from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { retainedBucket, whileOwned } from '../cdk/retained-bucket';

/** The items have expired, so they are kept no longer than a dead-letter queue would keep them. */
const RETENTION_DAYS = 14;

/**
 * The on-failure destination for the batches that Lambda discards.
 *
 * A queue or topic gets only a batch's position in the stream, which keeps it for only a day. A bucket gets the items.
 */
export function createFailureBucket(scope: Construct, encryptionKey: kms.IKey | undefined): s3.Bucket {
  return retainedBucket(scope, 'Failures', {
    encryptionKey,
    // The rule for old versions is for accounts in which an aspect turns versioning on for every bucket.
    lifecycleRules: [{ expiration: Duration.days(RETENTION_DAYS), noncurrentVersionExpiration: Duration.days(1) }],
  });
}

/** Unlike the CDK's `S3OnFailureDestination`, this doesn't let the function read or delete the failed batches. */
export function writeOnlyDestination(bucket: s3.IBucket): lambda.IEventSourceDlq {
  return {
    bind: (_mapping, grantee) => {
      const grant = { grantee, conditions: whileOwned(bucket) };
      iam.Grant.addToPrincipal({ ...grant, actions: ['s3:ListBucket'], resourceArns: [bucket.bucketArn] });
      iam.Grant.addToPrincipal({ ...grant, actions: ['s3:PutObject'], resourceArns: [bucket.arnForObjects('*')] });
      bucket.encryptionKey?.grant(grantee, 'kms:GenerateDataKey');
      return { destination: bucket.bucketArn };
    },
  };
}

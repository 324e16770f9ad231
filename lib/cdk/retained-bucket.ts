import { aws_s3 as s3, RemovalPolicy } from 'aws-cdk-lib';
import type { Construct } from 'constructs';

/** A private, encrypted bucket. It stays even in a rollback of the first deployment, which would fail if it has objects. */
export function retainedBucket(scope: Construct, id: string, props: s3.BucketProps): s3.Bucket {
  const bucket = new s3.Bucket(scope, id, {
    blockPublicAccess: s3.BlockPublicAccess.BLOCK_ALL,
    encryption: props.encryptionKey ? s3.BucketEncryption.KMS : s3.BucketEncryption.S3_MANAGED,
    enforceSSL: true,
    removalPolicy: RemovalPolicy.RETAIN,
    ...props,
  });
  // Without its policy, the retained bucket would stop requiring TLS.
  bucket.policy?.applyRemovalPolicy(RemovalPolicy.RETAIN);
  return bucket;
}

/** The conditions for a grant on such a bucket. If it is deleted, another account could create one with its name. */
export function whileOwned(bucket: s3.IBucket): Record<string, Record<string, unknown>> {
  return { StringEquals: { 's3:ResourceAccount': bucket.env.account } };
}

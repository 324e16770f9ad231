import type { S3Client } from '@aws-sdk/client-s3';
import type { CloudFormationCustomResourceEvent } from 'aws-lambda';
import type { LimitsResourceProperties } from '../../lib/core/enforcer-protocol';
import { recordLimits } from '../../lib/hosts/enforcer/deployed-limits';
import { workAndRespond } from '../custom-resource/respond';
import { Backoff } from '../custom-resource/time';

export type LimitsRequest = CloudFormationCustomResourceEvent<LimitsResourceProperties>;

/** A new policy is denied until IAM has propagated it. */
const RETRY_MS = 3 * 60_000;

/** Answers CloudFormation for the custom resource that records each deployment's limits. */
export function handleLimitsRequest(request: LimitsRequest, remainingMs: number, s3: S3Client): Promise<void> {
  return workAndRespond(request, remainingMs, async ({ waitUntil }) => {
    if (request.RequestType === 'Delete') return;
    const backoff = new Backoff(waitUntil, RETRY_MS);
    for (;;) {
      try {
        return await recordLimits(s3, request.ResourceProperties, request.RequestId);
      } catch (error) {
        await backoff.pauseOr(
          new Error(
            `The enforcer could not record its limits in the bucket ${request.ResourceProperties.Bucket}. Check that ` +
              `its function may use the bucket and its key, then deploy again. S3 said: ${String(error)}`,
          ),
        );
      }
    }
  });
}

import type { SageMakerClient } from '@aws-sdk/client-sagemaker';
import type { CloudFormationCustomResourceEvent } from 'aws-lambda';
import type { TtlResourceProperties } from '../../lib/core/ttl-resource';
import { workAndRespond } from '../custom-resource/respond';
import { reconcile } from './reconcile';

export type TtlRequest = CloudFormationCustomResourceEvent<TtlResourceProperties>;

export function handleRequest(request: TtlRequest, remainingMs: number, client: SageMakerClient): Promise<void> {
  return workAndRespond(request, remainingMs, async (time) => {
    // Delete changes nothing: the group may be retained or belong to someone else, and must keep its TTL.
    if (request.RequestType === 'Delete') return;
    const previous = request.RequestType === 'Update' ? request.OldResourceProperties : undefined;
    await reconcile(request.ResourceProperties, previous, client, time);
  });
}

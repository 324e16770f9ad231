import type { SageMakerClient } from '@aws-sdk/client-sagemaker';
import type { TtlResourceProperties } from '../../lib/core/ttl-resource';
import { SYSTEM_CLOCK } from '../../lib/engine/step';
import type { DeclaredGroup } from '../../lib/operations/reconcile/decide';
import { reconcileFeatureMetadata } from '../../lib/operations/reconcile/feature-metadata';
import { startReconcile, type ReconcileState } from '../../lib/operations/reconcile/state';
import { reconcileTags } from '../../lib/operations/reconcile/tags';
import { reconcileTtlStep } from '../../lib/operations/reconcile/ttl-step';
import { sleep, type TimePlan } from '../custom-resource/time';
import { problemFailure, reasonFor } from './failures';
import { declaredFeatures, declaredTtl, malformedProperties } from './properties';
import { retryingClient } from './retrying-client';

/** The client and the loop below keep to the time plan, and say what they were doing when time ran out. */
const CONTEXT = { clock: SYSTEM_CLOCK, deadline: Infinity };

/**
 * Makes the live group what `declared` says, or throws an error whose message is the whole reason for CloudFormation.
 *
 * `previous` only tells our tags and metadata from those of others. The TTL is decided from the live group, so a
 * rollback is just another update.
 */
export async function reconcile(
  declared: TtlResourceProperties,
  previous: TtlResourceProperties | undefined,
  client: SageMakerClient,
  time: TimePlan,
): Promise<void> {
  const name = declared.FeatureGroupName;
  const target = { ...readTarget(declared), name, sagemaker: retryingClient(client, time) };
  // Malformed properties were never applied, and must not block the rollback that replaces them.
  const ours = previous?.FeatureGroupName === name && malformedProperties(previous).length === 0 ? previous : undefined;
  let state = startReconcile();
  try {
    while (!state.isDone) {
      await pauseBeforeStep(state, time);
      const hadSentUpdate = state.sentUpdate !== undefined;
      state = await reconcileTtlStep(state, target, CONTEXT);
      if (state.sentUpdate && !hadSentUpdate) {
        console.log(`Asked SageMaker to set the TTL of ${name} to ${target.ttl.toString()}.`);
      }
    }
    if (state.failure) throw problemFailure(state.failure);
    await reconcileTags(target.sagemaker, state.lastSeen?.arn ?? name, declared.Tags, ours?.Tags);
    await reconcileFeatureMetadata(target, declared.FeatureMetadata, ours?.FeatureMetadata);
  } catch (cause) {
    const situation = `wanted TTL ${target.ttl.toString()}, found ${found(state)}`;
    throw new Error(`Feature group ${name}: ${situation}. ${reasonFor(cause as Error)}`, { cause });
  }
}

function readTarget(declared: TtlResourceProperties): Required<DeclaredGroup> {
  try {
    const malformed = malformedProperties(declared).join(', ');
    if (malformed)
      throw new Error(`The handler can't read the resource's ${malformed}. Don't override its properties.`);
    return { ttl: declaredTtl(declared), features: declaredFeatures(declared) };
  } catch (cause) {
    const reason = (cause as Error).message;
    throw new Error(`Feature group ${declared.FeatureGroupName}: nothing was changed. ${reason}`, { cause });
  }
}

async function pauseBeforeStep({ waiting, waitMs }: ReconcileState, { waitUntil }: TimePlan): Promise<void> {
  if (!waiting) return;
  const leftMs = waitUntil - Date.now();
  if (leftMs <= 0) throw problemFailure(waiting.problem);
  await sleep(Math.min(leftMs, waitMs));
}

function found({ lastSeen }: ReconcileState): string {
  if (!lastSeen) return 'no group to read';
  return `TTL ${lastSeen.ttl} (status ${lastSeen.status}, last update ${lastSeen.lastUpdateStatus ?? 'none'})`;
}

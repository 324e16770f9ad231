import type { SageMakerClient } from '@aws-sdk/client-sagemaker';
import type { TtlResourceProperties } from '../../lib/core/ttl-resource';
import { SYSTEM_CLOCK } from '../../lib/engine/step';
import type { DeclaredGroup } from '../../lib/operations/reconcile/decide';
import { reconcileFeatureMetadata, type MetadataTarget } from '../../lib/operations/reconcile/feature-metadata';
import { startReconcile, type ReconcileState } from '../../lib/operations/reconcile/state';
import { reconcileTags } from '../../lib/operations/reconcile/tags';
import { reconcileStep, type ReconcileTarget } from '../../lib/operations/reconcile/step';
import { sleep, type TimePlan } from '../custom-resource/time';
import { describeExtension, problemFailure, reasonFor } from './failures';
import { declaredFeatures, declaredTtl, malformedProperties } from './properties';
import { retryingClient } from './retrying-client';

/** The client and the loop below keep to the time plan, and say what they were doing when time ran out. */
const CONTEXT = { clock: SYSTEM_CLOCK, deadline: Infinity };

/**
 * Makes the live group what `declared` says, or throws an error whose message is the whole reason for CloudFormation.
 *
 * `previous` only tells our tags and metadata from those of others. All else is decided from the live group, so a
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
      const lastAsked = asked(state, target);
      state = await reconcileStep(state, target, CONTEXT);
      if (asked(state, target) !== lastAsked) console.log(`Asked SageMaker to ${asked(state, target)}.`);
    }
    if (state.failure) throw problemFailure(state.failure);
    await reconcileTags(target.sagemaker, state.lastSeen?.arn ?? name, declared.Tags, ours?.Tags);
    await reconcileFeatureMetadata(target, declared.FeatureMetadata, ours?.FeatureMetadata);
  } catch (cause) {
    const situation = `wanted TTL ${target.ttl.toString()}, found ${found(state)}`;
    throw new Error(`Feature group ${name}: ${situation}. ${reasonFor(cause as Error)}`, { cause });
  }
}

function readTarget(declared: TtlResourceProperties): DeclaredGroup & Pick<MetadataTarget, 'features'> {
  try {
    const malformed = malformedProperties(declared).join(', ');
    if (malformed)
      throw new Error(`The handler can't read the resource's ${malformed}. Don't override its properties.`);
    return { ttl: declaredTtl(declared), features: declaredFeatures(declared), storageType: declared.StorageType };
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

function asked({ sentUpdate }: ReconcileState, { name, ttl }: ReconcileTarget): string | undefined {
  if (sentUpdate?.extension) return `${describeExtension(sentUpdate.extension)} (${name})`;
  return sentUpdate && `set the TTL of ${name} to ${ttl.toString()}`;
}

function found({ lastSeen }: ReconcileState): string {
  if (!lastSeen) return 'no group to read';
  return `TTL ${lastSeen.ttl} (status ${lastSeen.status}, last update ${lastSeen.lastUpdateStatus ?? 'none'})`;
}

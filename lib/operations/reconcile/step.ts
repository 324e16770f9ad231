import {
  UpdateFeatureGroupCommand,
  type FeatureDefinition,
  type SageMakerClient,
  type UpdateFeatureGroupRequest,
} from '@aws-sdk/client-sagemaker';
import { defaultTtlOf } from '../../core/group-state';
import { toTtlDuration } from '../../core/ttl-duration';
import { classifyError } from '../../engine/errors';
import { mustStop, type StepContext } from '../../engine/step';
import { describeGroup, type DescribedGroup } from '../../stores/online/describe-group';
import { decide, forgetEarlierFailure, type DeclaredGroup } from './decide';
import type { Extension, LastSeen, ReconcileState } from './state';
import { waitOrFail } from './waiting';

export interface ReconcileTarget extends DeclaredGroup {
  readonly sagemaker: SageMakerClient;
  /** The group's name or ARN. */
  readonly name: string;
}

/**
 * Describes the group once, and sends at most one update. It never sleeps: the caller waits for `waitMs`.
 *
 * A call that is denied, throttled or not answered throws the SDK's error. The step can then run again from the same
 * state, also if that call did change the group.
 */
export async function reconcileStep(
  state: ReconcileState,
  target: ReconcileTarget,
  context: StepContext,
): Promise<ReconcileState> {
  if (state.isDone || mustStop(context)) return state;
  const live = await describeGroup(target.sagemaker, target.name);
  const sentUpdate = live && state.sentUpdate ? forgetEarlierFailure(state.sentUpdate, live) : state.sentUpdate;
  const known = { sentUpdate, lastSeen: live && lastSeenOf(live) };
  const decision = decide(live, target, sentUpdate);

  switch (decision.action) {
    case 'finish':
      return { ...known, isDone: true, waitMs: 0 };
    case 'fail':
      return { ...known, isDone: true, waitMs: 0, failure: decision.problem };
    case 'wait':
      return { ...known, ...waitOrFail(decision.problem, state, context.clock.now()) };
    case 'update': {
      if (mustStop(context)) return { ...state, ...known, waitMs: 0 };
      const { extension } = decision.update;
      const reason = await sendUpdate(target, extension);
      return reason === undefined
        ? { ...known, isDone: false, waitMs: 0, sentUpdate: decision.update }
        : { ...known, ...waitOrFail({ kind: 'update-rejected', reason, extension }, state, context.clock.now()) };
    }
  }
}

/** Returns SageMaker's reason if it rejects the update. */
async function sendUpdate(target: ReconcileTarget, extension?: Extension): Promise<string | undefined> {
  const request = { FeatureGroupName: target.name, ...changeFor(target, extension) };
  try {
    await target.sagemaker.send(new UpdateFeatureGroupCommand(request));
    return undefined;
  } catch (error) {
    if (classifyError(error) === 'rejected') return String(error);
    throw error;
  }
}

function changeFor({ ttl, storageType }: DeclaredGroup, extension?: Extension): Partial<UpdateFeatureGroupRequest> {
  if (extension?.kind === 'collections') return { FeatureAdditions: extension.features as FeatureDefinition[] };
  if (extension?.kind === 'upgrade') return { OnlineStoreConfig: { StorageType: storageType } };
  // AWS documents removal as a null Unit and Value. The SDK drops nulls, so this is the same request.
  return { OnlineStoreConfig: { TtlDuration: toTtlDuration(ttl) ?? {} } };
}

function lastSeenOf(live: DescribedGroup): LastSeen {
  return {
    arn: live.FeatureGroupArn,
    ttl: defaultTtlOf(live).toString(),
    status: live.FeatureGroupStatus,
    lastUpdateStatus: live.LastUpdateStatus?.Status,
  };
}

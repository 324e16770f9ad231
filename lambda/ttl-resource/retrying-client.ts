import {
  AddTagsCommand,
  DeleteTagsCommand,
  DescribeFeatureGroupCommand,
  DescribeFeatureMetadataCommand,
  ListTagsCommand,
  UpdateFeatureGroupCommand,
  UpdateFeatureMetadataCommand,
  type SageMakerClient,
} from '@aws-sdk/client-sagemaker';
import { classifyError } from '../../lib/engine/errors';
import { Backoff, sleep, withTimeout, type TimePlan } from '../custom-resource/time';
import { callFailures } from './failures';

const CALL_TIMEOUT_MS = 20_000;
const IAM_PROPAGATION_MS = 180_000;
/** AWS publishes no rate for these calls, and similar calls allow one a second. Staying below it wastes no retries. */
const THROTTLED_INTERVAL_MS = 1_100;

/** For messages. The bundle is minified, so a command's class doesn't know its own name. */
const ACTIONS = {
  AddTags: AddTagsCommand,
  DeleteTags: DeleteTagsCommand,
  DescribeFeatureGroup: DescribeFeatureGroupCommand,
  DescribeFeatureMetadata: DescribeFeatureMetadataCommand,
  ListTags: ListTagsCommand,
  UpdateFeatureGroup: UpdateFeatureGroupCommand,
  UpdateFeatureMetadata: UpdateFeatureMetadataCommand,
};

type Command = Parameters<SageMakerClient['send']>[0];

/**
 * A client whose calls are retried for minutes, where the SDK's retries cover seconds. It also retries access denied,
 * because the handler's policy may be only seconds old. An error that a retry can't fix is thrown at once, with the
 * name of its `action`.
 */
export function retryingClient(client: SageMakerClient, time: TimePlan): SageMakerClient {
  let intervalMs = 0;
  let lastStartedAt = 0;

  async function send(command: Command): Promise<unknown> {
    const [action = 'A call'] = Object.entries(ACTIONS).find(([, type]) => command instanceof type) ?? [];
    const outage = new Backoff(time.waitUntil);
    const denial = new Backoff(time.waitUntil, IAM_PROPAGATION_MS);
    for (;;) {
      const earlyMs = lastStartedAt + intervalMs - Date.now();
      if (earlyMs > 0) await sleep(earlyMs);
      lastStartedAt = Date.now();
      const timeoutMs = Math.min(CALL_TIMEOUT_MS, time.callUntil - lastStartedAt);
      if (timeoutMs <= 0) throw callFailures.unavailable(action);
      try {
        return await withTimeout(timeoutMs, (abortSignal) => client.send(command, { abortSignal }));
      } catch (error) {
        const kind = classifyError(error);
        if (kind === 'rejected' || kind === 'other') throw Object.assign(error as Error, { action });
        if (kind === 'throttled') intervalMs = THROTTLED_INTERVAL_MS;
        if (kind === 'denied' || kind === 'credentials') await denial.pauseOr(callFailures.denied(action, error));
        else await outage.pauseOr(callFailures.unavailable(action, error as Error));
      }
    }
  }

  return Object.assign(Object.create(client) as SageMakerClient, { send });
}

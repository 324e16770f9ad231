import { isDeepStrictEqual } from 'node:util';
import {
  DescribeFeatureMetadataCommand,
  UpdateFeatureMetadataCommand,
  type DescribeFeatureMetadataResponse,
  type SageMakerClient,
} from '@aws-sdk/client-sagemaker';
import type { FeatureDefinition } from '../../core/feature-definition';
import type { FeatureMetadata } from '../../core/ttl-resource';
import { ignoring } from '../../engine/errors';

export interface MetadataTarget {
  readonly sagemaker: SageMakerClient;
  readonly name: string;
  readonly features: readonly FeatureDefinition[];
}

interface Change {
  readonly FeatureName: string;
  readonly description?: string;
  readonly additions: readonly { Key: string; Value: string }[];
  readonly removals: readonly string[];
}

/**
 * Publishes the descriptions and parameters that differ from the last deployment's, in about one call for each feature.
 *
 * A rollback can remove parameters that never arrived, which SageMaker may reject. Reading each feature first would
 * double the calls. So features are read first only from a rejection on, until one has its old parameters again.
 */
export async function reconcileFeatureMetadata(
  target: MetadataTarget,
  declared: readonly FeatureMetadata[] = [],
  previous: readonly FeatureMetadata[] = [],
): Promise<void> {
  let readsFirst = false;
  for (const { FeatureName = '' } of target.features) {
    const [wanted, before] = [declared, previous].map((all) => all.find((one) => one.FeatureName === FeatureName));
    if (isDeepStrictEqual(wanted, before)) continue;
    const change = changeBetween(FeatureName, before, wanted);
    if (change.removals.length === 0) await send(target, change);
    else if (readsFirst || !(await isAccepted(send(target, change)))) {
      const request = { FeatureGroupName: target.name, FeatureName };
      const rest = notYetApplied(change, await target.sagemaker.send(new DescribeFeatureMetadataCommand(request)));
      await send(target, rest);
      readsFirst = rest.removals.length < change.removals.length;
    }
  }
}

function changeBetween(FeatureName: string, before?: FeatureMetadata, wanted?: FeatureMetadata): Change {
  const parameters = wanted?.Parameters ?? {};
  return {
    FeatureName,
    description: wanted?.Description ?? (before?.Description === undefined ? undefined : ''),
    additions: Object.entries(parameters).map(([Key, Value]) => ({ Key, Value })),
    removals: Object.keys(before?.Parameters ?? {}).filter((key) => !Object.hasOwn(parameters, key)),
  };
}

function notYetApplied(change: Change, { Description = '', Parameters = [] }: DescribeFeatureMetadataResponse): Change {
  const live = new Map(Parameters.map(({ Key, Value }) => [Key, Value]));
  return {
    FeatureName: change.FeatureName,
    description: change.description === Description ? undefined : change.description,
    additions: change.additions.filter(({ Key, Value }) => live.get(Key) !== Value),
    removals: change.removals.filter((key) => live.has(key)),
  };
}

async function send({ sagemaker, name }: MetadataTarget, change: Change): Promise<void> {
  const { FeatureName, description, additions, removals } = change;
  const members = {
    Description: description,
    ParameterAdditions: additions.length > 0 ? [...additions] : undefined,
    ParameterRemovals: removals.length > 0 ? [...removals] : undefined,
  };
  if (Object.values(members).every((member) => member === undefined)) return;
  await sagemaker.send(new UpdateFeatureMetadataCommand({ FeatureGroupName: name, FeatureName, ...members }));
}

async function isAccepted(call: Promise<void>): Promise<boolean> {
  return (await call.then(() => true, ignoring('rejected'))) ?? false;
}

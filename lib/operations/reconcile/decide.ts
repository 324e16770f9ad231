import { isDeepStrictEqual } from 'node:util';
import type { DescribeFeatureGroupResponse } from '@aws-sdk/client-sagemaker';
import type { FeatureDefinition } from '../../core/feature-definition';
import { defaultTtlOf, hasOnlineStore, readinessOf, storageTypeOf } from '../../core/group-state';
import { MAX_FEATURE_ADDITIONS } from '../../core/quotas';
import { diffFeatures } from '../../core/schema-diff';
import type { StorageType } from '../../core/store-rules';
import type { Ttl } from '../../core/ttl';
import type { Extension, ReconcileProblem, SentUpdate } from './state';

export interface DeclaredGroup {
  readonly ttl: Ttl;
  /** Collections are added, and all others must be live before the TTL is touched. None for a group made elsewhere. */
  readonly features?: readonly FeatureDefinition[];
  /** The tier to upgrade to. Without it the tier stays as it is, so a rollback succeeds after an upgrade. */
  readonly storageType?: StorageType.STANDARD_V2;
}

export type Decision =
  | { readonly action: 'finish' }
  | { readonly action: 'wait' | 'fail'; readonly problem: ReconcileProblem }
  | { readonly action: 'update'; readonly update: SentUpdate };

/** What to do next about a group. `sent` is our latest update, if there was one. */
export function decide(
  live: DescribeFeatureGroupResponse | undefined,
  { ttl, features = [], storageType }: DeclaredGroup,
  sent?: SentUpdate,
): Decision {
  if (!live) return fail({ kind: 'no-group' });
  if (!hasOnlineStore(live)) return fail({ kind: 'no-online-store' });
  const readiness = readinessOf(live);
  if (readiness === 'unusable') {
    return fail({ kind: readiness, status: live.FeatureGroupStatus, reason: live.FailureReason });
  }
  // Even a matching TTL waits, because the update in progress may be about to change it.
  if (readiness !== 'ready') return wait({ kind: readiness });

  const { added, retyped } = diffFeatures(features, live.FeatureDefinitions ?? []);
  if (retyped.length > 0) {
    return fail({
      kind: sent?.extension?.kind === 'collections' ? 'collections-changed' : 'retyped-features',
      features: retyped,
    });
  }
  const missing = added.filter(({ CollectionType }) => !CollectionType);
  if (missing.length > 0) return wait({ kind: 'missing-features', features: missing });

  // The TTL goes first, so that its failure leaves nothing that a rollback can't undo. It is also checked last.
  const secondsBefore = secondsOf(defaultTtlOf(live));
  const hasTtl = secondsBefore === secondsOf(ttl);
  const extension = hasTtl ? nextExtension(live, added, storageType) : undefined;
  if (hasTtl && !extension) return { action: 'finish' };

  const reason = lastUpdateFailure(live);
  // If the TTL has changed to a third value since our update, someone else's update replaced it. Ours is sent again.
  if (sent?.secondsBefore !== secondsBefore || !isDeepStrictEqual(sent.extension, extension)) {
    return { action: 'update', update: { secondsBefore, extension, earlierFailure: reason } };
  }
  return reason !== undefined && reason !== sent.earlierFailure
    ? fail({ kind: 'update-failed', reason, extension })
    : wait({ kind: 'update-not-applied', reason, extension });
}

function nextExtension(
  live: DescribeFeatureGroupResponse,
  collections: readonly FeatureDefinition[],
  storageType: DeclaredGroup['storageType'],
): Extension | undefined {
  if (collections.length > 0) return { kind: 'collections', features: collections.slice(0, MAX_FEATURE_ADDITIONS) };
  return storageType && storageType !== storageTypeOf(live) ? { kind: 'upgrade' } : undefined;
}

/** Once the status is no longer `Failed`, the next failure is ours, even if its reason is the same. */
export function forgetEarlierFailure(sent: SentUpdate, live: DescribeFeatureGroupResponse): SentUpdate {
  return lastUpdateFailure(live) === undefined ? { ...sent, earlierFailure: undefined } : sent;
}

function lastUpdateFailure({ LastUpdateStatus: update }: DescribeFeatureGroupResponse): string | undefined {
  return update?.Status === 'Failed' ? (update.FailureReason ?? '') : undefined;
}

function secondsOf(ttl: Ttl): number | null {
  return ttl.isNone ? null : ttl.toSeconds();
}

function wait(problem: ReconcileProblem): Decision {
  return { action: 'wait', problem };
}

function fail(problem: ReconcileProblem): Decision {
  return { action: 'fail', problem };
}

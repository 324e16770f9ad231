import type { FindingMessages } from '../../../core/finding';
import { duration, formatNumber } from '../../../core/words';
import type { ReconcileProblem } from '../../reconcile';

interface TtlDetails {
  /** Null for no TTL. */
  readonly liveSeconds: number | null;
  readonly limitSeconds: number;
}

interface Counted {
  readonly count: number;
}

export interface OnlineRules {
  'group-missing': Record<string, never>;
  'no-online-store': Record<string, never>;
  'group-not-ready': { readonly status?: string };
  'ttl-over-limit': TtlDetails;
  'ttl-drift': TtlDetails;
  'ttl-drift-repaired': TtlDetails;
  'ttl-repair-failed': TtlDetails & { readonly problem: ReconcileProblem };
  'ttl-on-in-memory': Record<string, never>;
  'records-overdue': Counted & { readonly limitSeconds: number; readonly isEnforcing: boolean };
  'records-awaiting-expiry': Counted;
  'records-outliving': Counted & { readonly limitSeconds: number; readonly isEnforcing: boolean };
  'records-in-future': Counted;
  'records-soft-deleted': Counted & { readonly accepted: number };
  'records-unreadable': Counted & { readonly errors: readonly string[] };
  'deletions-failed': Counted & { readonly errors: readonly string[] };
}

export const ONLINE_MESSAGES: FindingMessages<OnlineRules> = {
  'group-missing': () => ({
    text: 'The feature group does not exist in this account and region.',
    fix: 'Check its name, including its case. If it was deleted, remove it from the app.',
  }),
  'no-online-store': () => ({
    text: 'The feature group has no online store.',
    fix: 'Remove its online TTL, and give it a TTL for the offline store.',
  }),
  'group-not-ready': ({ status }) => ({
    text: `The feature group is ${status}, so its records can't be read.`,
    fix: 'Check again when it is Created.',
  }),
  'ttl-over-limit': ({ liveSeconds, limitSeconds }) => ({
    text: `The default TTL is ${duration(liveSeconds)}, but the limit is ${duration(limitSeconds)}.`,
    fix: 'Declare a TTL within the limit, with FeatureGroupWithTtl or FeatureGroupTtl.',
  }),
  'ttl-drift': ({ liveSeconds, limitSeconds }) => ({
    text: `The default TTL is ${duration(liveSeconds)}, but the stack declares ${duration(limitSeconds)}.`,
    fix: 'Declare the live TTL, or let an enforcer in ENFORCE mode set it back after any waiting period.',
  }),
  'ttl-drift-repaired': ({ liveSeconds, limitSeconds }) => ({
    text: `Someone changed the default TTL to ${duration(liveSeconds)}. The enforcer set it back to ${duration(limitSeconds)}.`,
    fix: 'Look for UpdateFeatureGroup in CloudTrail to see who changed it. To keep a new TTL, declare it.',
  }),
  'ttl-repair-failed': ({ liveSeconds, limitSeconds, problem }) => ({
    text:
      `The default TTL is ${duration(liveSeconds)}, and could not be set back to ${duration(limitSeconds)} ` +
      `(${problem.kind}).${'reason' in problem && problem.reason ? ` SageMaker said: ${problem.reason}` : ''}`,
    fix: "Check the group's LastUpdateStatus. The next run tries again.",
  }),
  'ttl-on-in-memory': () => ({ text: "AWS doesn't document whether the InMemory tier honours a TTL." }),
  'records-overdue': ({ count, limitSeconds, isEnforcing }) => ({
    text: `Records older than ${duration(limitSeconds)} that are still stored: ${formatNumber(count)}.`,
    fix: isEnforcing
      ? 'If the limit is right, the enforcer deletes them once its waiting period is over.'
      : 'If the limit is right, an enforcer in ENFORCE mode deletes them after its waiting period.',
  }),
  'records-awaiting-expiry': ({ count }) => ({
    text: `Records that had expired, and were waiting for AWS to delete them: ${formatNumber(count)}.`,
  }),
  'records-outliving': ({ count, limitSeconds, isEnforcing }) => ({
    text:
      `Younger records that are set to live longer than ${duration(limitSeconds)}: ${formatNumber(count)}.` +
      (isEnforcing ? ' The enforcer deletes each when it is old enough.' : ''),
    fix: isEnforcing
      ? undefined
      : 'Give those records a shorter TTL in their writer. An enforcer in ENFORCE mode deletes each when it is old enough.',
  }),
  'records-in-future': ({ count }) => ({
    text: `Records with an event time in the future, which no limit reaches until then: ${formatNumber(count)}.`,
    fix: "Check the writers' clocks and time zones, and delete those records with a later event time than their own.",
  }),
  'records-soft-deleted': ({ count, accepted }) => ({
    text:
      `Soft-deleted identifiers, whose values are gone and whose age can't be read: ${formatNumber(count)}.` +
      (accepted > 0 ? ` AWS accepted a hard delete, dated at the limit, for ${formatNumber(accepted)}.` : ''),
  }),
  'records-unreadable': ({ count, errors }) => ({
    text: `Records whose age could not be read: ${formatNumber(count)} (${errors.join(', ')}).`,
    fix: 'If access was refused, check the policy of the KMS key. "feature-ttl sweep" changes nothing, and lists their identifiers.',
  }),
  'deletions-failed': ({ count, errors }) => ({
    text: `Deletions that failed: ${formatNumber(count)} (${errors.join(', ')}).`,
    fix: 'The next run tries again. If the error stays, look it up in the documentation of DeleteRecord.',
  }),
};

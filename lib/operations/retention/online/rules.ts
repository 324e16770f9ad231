import { findingsOf, notChecked, note, problem, ruleOf, type Count } from '../../../core/finding';
import { duration, formatNumber } from '../../../core/words';
import type { ReconcileProblem } from '../../reconcile/state';

interface TtlDetails {
  /** Null for no TTL. */
  readonly liveSeconds: number | null;
  readonly limitSeconds: number;
}

type Outliving = Count<{ readonly limitSeconds: number; readonly isEnforcing: boolean }>;
type Failed = Count<{ readonly errors: readonly string[] }>;

const LIST = '"feature-ttl sweep GROUP --list FILE" changes nothing, and gives their identifiers.';

export const ONLINE_RULES = {
  'group-missing': notChecked(
    'The feature group does not exist in this account and region.',
    'Check its name, including its case. If it was deleted, remove it from the app.',
  ),
  'no-online-store': notChecked(
    'The feature group has no online store.',
    'Remove its online TTL, and give it a TTL for the offline store.',
  ),
  'group-not-ready': notChecked<{ status?: string }>('The group is not `Created`.', ({ status }) => ({
    text: `The feature group is ${status}, so its records can't be read.`,
    fix: 'Check again when it is Created.',
  })),
  'ttl-over-limit': problem<TtlDetails>(
    "The default TTL is none, or over an audit's maximum.",
    ({ liveSeconds, limitSeconds }) => ({
      text: `The default TTL is ${duration(liveSeconds)}, but the limit is ${duration(limitSeconds)}.`,
      fix: 'Declare a TTL within the limit, with FeatureGroupWithTtl or FeatureGroupTtl.',
    }),
  ),
  'ttl-drift': problem<TtlDetails>('The live TTL is not as declared.', ({ liveSeconds, limitSeconds }) => ({
    text: `The default TTL is ${duration(liveSeconds)}, but the stack declares ${duration(limitSeconds)}.`,
    fix: 'Declare the live TTL, or let an enforcer in ENFORCE mode set it back after any waiting period.',
  })),
  'ttl-drift-repaired': problem<TtlDetails>('A changed TTL was set back.', ({ liveSeconds, limitSeconds }) => ({
    text: `Someone changed the default TTL to ${duration(liveSeconds)}. The enforcer set it back to ${duration(limitSeconds)}.`,
    fix: 'Look for UpdateFeatureGroup in CloudTrail to see who changed it. To keep a new TTL, declare it.',
  })),
  'ttl-repair-failed': problem<TtlDetails & { problem: ReconcileProblem }>(
    'A changed TTL could not be set back.',
    ({ liveSeconds, limitSeconds, problem }) => ({
      text:
        `The default TTL is ${duration(liveSeconds)}, and could not be set back to ${duration(limitSeconds)} ` +
        `(${problem.kind}).${'reason' in problem && problem.reason ? ` SageMaker said: ${problem.reason}` : ''}`,
      fix: "Check the group's LastUpdateStatus. The next run tries again.",
    }),
  ),
  'ttl-on-in-memory': note("AWS doesn't document whether the InMemory tier honours a TTL."),
  'records-overdue': problem<Outliving>(
    'Records are older than the limit, and are not expired or expired over 7 days ago.',
    ({ count, limitSeconds, isEnforcing }) => ({
      text: `Records older than ${duration(limitSeconds)} that are still stored: ${formatNumber(count)}.`,
      fix: isEnforcing
        ? 'If the limit is right, the enforcer deletes them once its waiting period is over.'
        : 'If the limit is right, an enforcer in ENFORCE mode deletes them after its waiting period.',
    }),
  ),
  'records-awaiting-expiry': note<Count>('AWS still returns expired records.', ({ count }) => ({
    text: `Records that had expired, and were waiting for AWS to delete them: ${formatNumber(count)}.`,
  })),
  'records-outliving': ruleOf('problem', 'note')<Outliving>(
    'Younger records are set to outlive the limit. In `ENFORCE` mode, this is a note.',
    ({ count, limitSeconds, isEnforcing }) => ({
      text:
        `Younger records that were set to live longer than ${duration(limitSeconds)}, at the last full scan: ${formatNumber(count)}.` +
        (isEnforcing ? ' The enforcer deletes each when it is old enough.' : ''),
      fix: isEnforcing
        ? undefined
        : 'Give those records a shorter TTL in their writer. An enforcer in ENFORCE mode deletes each when it is old enough.',
    }),
  ),
  'records-in-future': problem<Count>('Event times are in the future.', ({ count }) => ({
    text: `Records with an event time in the future, which no limit reaches until then: ${formatNumber(count)}.`,
    fix: `Check the writers' clocks and time zones. ${LIST} Hard-delete each with a later event time than its own, and with the online store as the only target store.`,
  })),
  'records-soft-deleted': note<Count<{ accepted: number }>>('Identifiers are left.', ({ count, accepted }) => ({
    text:
      `Soft-deleted identifiers, whose values are gone and whose age can't be read: ${formatNumber(count)}.` +
      (accepted > 0 ? ` AWS accepted a hard delete, dated at the limit, for ${formatNumber(accepted)}.` : ''),
  })),
  'records-unreadable': notChecked<Failed>('The age of records could not be read.', ({ count, errors }) => ({
    text: `Records whose age could not be read: ${formatNumber(count)} (${errors.join(', ')}).`,
    fix: `If access was refused, check the policy of the KMS key. ${LIST}`,
  })),
  'deletions-failed': problem<Failed>('AWS refused deletions, or kept the records.', ({ count, errors }) => ({
    text: `Deletions that failed: ${formatNumber(count)} (${errors.join(', ')}).`,
    fix: 'The next full scan tries again. If the error stays, look it up in the documentation of DeleteRecord.',
  })),
};

export const onlineFinding = findingsOf(ONLINE_RULES);

import type { Finding } from '../core/finding';
import { AWS_TTL_GOES_ON, isHeld } from '../core/legal-hold';
import { noBound } from '../core/worst-case';
import { BACKLOG_RULES } from './backlog-rules';

export const HELD_WORST_CASE = noBound(`This package deletes nothing while a legal hold lasts. ${AWS_TTL_GOES_ON}`);

/** Data stays too long, or someone has changed a setting so that it does. That is what a hold is for. */
export const EXPECTED_UNDER_HOLD = [
  ...BACKLOG_RULES,
  'records-outliving',
  'offline-past-worst-case',
  'offline-manifests-keep-values',
  'promise-broken',
  'ttl-over-limit',
  'ttl-drift',
  'table-ttl-off',
];

/** The findings of a target, with those that a legal hold explains as notes. Gaps and other problems stay. */
export function underHold(findings: readonly Finding[]): readonly Finding[] {
  if (!isHeld(findings)) return findings;
  return findings.map((finding) => (isExpected(finding) ? asHeldNote(finding) : finding));
}

/** It has no fix, because the usual one would delete held data. */
export function asHeldNote(finding: Finding): Finding {
  return { ...finding, level: 'note', fix: undefined };
}

/** A TTL that someone has shortened makes AWS delete held records sooner, and nothing sets it back. */
function isExpected({ rule, details }: Finding): boolean {
  const { liveSeconds, limitSeconds = 0 }: { liveSeconds?: number | null; limitSeconds?: number } = { ...details };
  return EXPECTED_UNDER_HOLD.includes(rule) && (liveSeconds ?? Infinity) >= limitSeconds;
}

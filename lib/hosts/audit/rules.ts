import { findingsOf, rule } from '../../core/finding';

export const AUDIT_RULES = {
  'nothing-found': rule(
    'not-checked',
    'No feature group or table was found, so nothing was checked.',
    'Check the accounts, the regions and the filters.',
  ),
  'data-not-read': rule(
    'not-checked',
    'Only the settings were read. Stored data can be older than they allow.',
    'Run the audit without --settings-only.',
  ),
  'audit-interrupted': rule(
    'not-checked',
    'The audit was interrupted before this check ended.',
    'Run it again. --name audits a few groups or tables at a time.',
  ),
  'item-ages-unknown': rule(
    'note',
    "Each item's expiry was compared with the limit, counted from now. How old the items are is not known.",
    'Pass --from TABLE=ATTRIBUTE with the attribute that says when an item was written.',
  ),
  'replicas-not-audited': rule<{ regions: string[] }>('note', 'Replicas are in other regions.', ({ regions }) => ({
    text: `The table's replicas in ${regions.join(', ')} were not read. Each has its own point-in-time recovery and backups.`,
    fix: 'Add those regions to --regions.',
  })),
  'exemption-unused': rule<{ path: string; reason: string; cause: string }>(
    'note',
    'An exemption applies to no target.',
    ({ path, reason, cause }) => ({
      text: `The exemption of ${path} ("${reason}") was not applied. ${cause}`,
    }),
  ),
};

export const auditFinding = findingsOf(AUDIT_RULES);

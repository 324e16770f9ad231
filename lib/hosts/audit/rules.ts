import { findingsOf, notChecked, note } from '../../core/finding';

export const AUDIT_RULES = {
  'nothing-found': notChecked(
    'No feature group or table was found, so nothing was checked.',
    'Check the accounts, the regions and the filters.',
  ),
  'data-not-read': notChecked(
    'Only the settings were read. Stored data can be older than they allow.',
    'Run the audit without --settings-only.',
  ),
  'audit-interrupted': notChecked(
    'The audit was interrupted before this check ended.',
    'Run it again. --name audits a few groups or tables at a time.',
  ),
  'item-ages-unknown': note(
    "Each item's expiry was compared with the limit, counted from now. How old the items are is not known.",
    'Pass --from TABLE=ATTRIBUTE with the attribute that says when an item was written.',
  ),
  'replicas-not-audited': note<{ regions: string[] }>('Replicas are in other regions.', ({ regions }) => ({
    text: `The table's replicas in ${regions.join(', ')} were not read. Each has its own point-in-time recovery and backups.`,
    fix: 'Add those regions to --regions.',
  })),
  'exemption-unused': note<{ path: string; reason: string; cause: string }>(
    'An exemption applies to no target.',
    ({ path, reason, cause }) => ({
      text: `The exemption of ${path} ("${reason}") was not applied. ${cause}`,
    }),
  ),
};

export const auditFinding = findingsOf(AUDIT_RULES);

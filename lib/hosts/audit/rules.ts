import { findingsOf } from '../../reports/scope';

type NoDetails = Record<string, never>;

interface AuditRules {
  'nothing-found': NoDetails;
  'data-not-read': NoDetails;
  'audit-interrupted': NoDetails;
  'item-ages-unknown': NoDetails;
  'replicas-not-audited': { readonly regions: readonly string[] };
  'exemption-unused': { readonly path: string; readonly reason: string; readonly cause: string };
}

export const auditFinding = findingsOf<AuditRules>({
  'nothing-found': () => ({
    text: 'No feature group or table was found, so nothing was checked.',
    fix: 'Check the accounts, the regions and the filters.',
  }),
  'data-not-read': () => ({
    text: 'Only the settings were read. Stored data can be older than they allow.',
    fix: 'Run the audit without --settings-only.',
  }),
  'audit-interrupted': () => ({
    text: 'The audit was interrupted before this check ended.',
    fix: 'Run it again. --name audits a few groups or tables at a time.',
  }),
  'item-ages-unknown': () => ({
    text: "Each item's expiry was compared with the limit, counted from now. How old the items are is not known.",
    fix: 'Pass --from TABLE=ATTRIBUTE with the attribute that says when an item was written.',
  }),
  'replicas-not-audited': ({ regions }) => ({
    text: `The table's replicas in ${regions.join(', ')} were not read. Each has its own point-in-time recovery and backups.`,
    fix: 'Add those regions to --regions.',
  }),
  'exemption-unused': ({ path, reason, cause }) => ({
    text: `The exemption of ${path} ("${reason}") was not applied. ${cause}`,
  }),
});

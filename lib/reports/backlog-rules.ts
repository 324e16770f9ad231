/** The data that these count is past its limit, and an enforcer that may delete by that limit deals with it. */
export const BACKLOG_RULES = [
  'records-overdue',
  'offline-past-limit',
  'items-without-expiry',
  'items-expire-late',
  'items-expiry-ignored',
  'items-expiry-in-milliseconds',
  'items-expiry-as-text',
];

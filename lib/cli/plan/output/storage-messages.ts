import { count, listSome } from '../../terminal';
import type { SomeMessages } from './wording';

/** The messages about the buckets and keys on which the data depends. */
export const STORAGE_MESSAGES = {
  'bucket-deleted': ({ contents }) => ({
    text: `The bucket holds ${listSome(contents, 3)}. CloudFormation DELETES it, and autoDeleteObjects first empties it.`,
    fix: 'To keep its objects, first deploy it with RemovalPolicy.RETAIN and without autoDeleteObjects.',
  }),
  'key-deleted': ({ users }) => ({
    text: `The key encrypts ${listSome(users)}. CloudFormation schedules its DELETION, and what it encrypts can't be read from then on.`,
    fix: 'To keep the key, first deploy it with RemovalPolicy.RETAIN.',
  }),
  'lifecycle-shortened': ({ contents, expiry: { isCurrent, days, date } }) => ({
    text:
      `A new or shorter lifecycle rule deletes ${isCurrent ? 'objects' : 'noncurrent versions'} in ${listSome(contents, 3)} ` +
      `${days === undefined ? `from ${date}` : `after ${count(days, 'day')}`}. That includes the existing ones, with no waiting period.`,
    fix: isCurrent
      ? 'For offline history, use offlineStore.ttl instead. A lifecycle rule counts from the upload, and corrupts an Iceberg table.'
      : undefined,
  }),
  'bucket-keeps-longer': ({ contents, setting }) => ({
    text:
      `${setting ? `${setting} is turned on` : 'A lifecycle rule is removed, or deletes later or less'}, ` +
      `so ${listSome(contents, 3)} may be kept for longer.`,
  }),
} satisfies SomeMessages;

import type { Ttl } from '../core/ttl';
import type { TableItems } from './table-items';

/** Which items of a DynamoDB table expire, how long they may live, and whose they are. */
export interface EnforcedTableOptions {
  /**
   * The limit. An item with no expiry or a later one gets this one. An expiry that is sooner is never extended.
   *
   * @default - no limit, which needs `subjects`. The table's TTL need not be on.
   */
  readonly ttl?: Ttl;

  /**
   * For each kind of identifier, the top-level attribute that holds it, such as `{ user: 'user_id' }`. An erasure
   * request for that subject deletes every item with a matching value, whatever `items` says.
   *
   * @default - nobody is erased from this table
   */
  readonly subjects?: { [subject: string]: string };

  /**
   * The items that expire. The others are never written, and are no finding. `ENFORCE` mode needs it.
   *
   * @default - in `REPORT_ONLY` mode, every item is judged
   */
  readonly items?: TableItems;

  /**
   * The top-level attribute with the time from which `ttl` counts: an epoch time, or ISO 8601. The enforcer makes an
   * item expire only when that time is over `ttl` ago. An item with no readable time there is reported, and left.
   *
   * @default - `ttl` counts from the time at which the enforcer finds the item, even if it is updated later
   */
  readonly fromAttribute?: string;

  /**
   * Whether an expiry in milliseconds or as text is rewritten in epoch seconds. Your application may read the old form.
   *
   * @default false
   */
  readonly convert?: boolean;

  /**
   * Whether the enforcer may write to a global table. The last writer wins between regions, so a repair can undo a
   * write that another region makes to the same item at the same moment. Set it if the enforcer's region takes the
   * writes, or if you accept that risk.
   *
   * @default false
   */
  readonly allowGlobalTable?: boolean;
}

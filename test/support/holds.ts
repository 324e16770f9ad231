import { HOLD_TAG_PREFIX } from '../../lib/core/legal-hold';
import type { Account } from './account';

/** Places or lifts a hold by hand, on the table of this name if there is one, and otherwise on the group. */
export async function setHold(account: Account<any>, name: string, reference: string, isHeld = true): Promise<void> {
  const Key = HOLD_TAG_PREFIX + reference;
  const table = account.tables.get(name);
  if (table) return void (isHeld ? (table.tags[Key] = '') : delete table.tags[Key]);
  const ResourceArn = `arn:aws:sagemaker:${account.region}:${account.account}:feature-group/${name}`;
  if (isHeld) await account.store.call('AddTags', { ResourceArn, Tags: [{ Key, Value: '' }] });
  else await account.store.call('DeleteTags', { ResourceArn, TagKeys: [Key] });
}

export function denyTags(account: Account<any>, isDenied = true): void {
  for (const operation of ['ListTags', 'ListTagsOfResource']) account.denied[isDenied ? 'add' : 'delete'](operation);
}

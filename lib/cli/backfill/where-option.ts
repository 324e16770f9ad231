import type { ItemMatch } from '../../core/item-selection';
import { splitPair } from '../tag-option';

/** Parses `ATTRIBUTE=VALUE`, in which a value that ends in `*` is a prefix. */
export function parseWhere(typed: string): ItemMatch {
  const [attribute, value = ''] = splitPair(typed);
  // An empty value may be a shell variable that is not set, and as a prefix it would select every item.
  if (attribute === '' || value === '' || value === '*') {
    throw new Error('Write ATTRIBUTE=VALUE, as in type=session, or a prefix and *, as in "pk=SESSION#*".');
  }
  if (/[!<>~^]$/.test(attribute)) {
    throw new Error('It can only say that an attribute has a value or a prefix. Name the items that expire.');
  }
  return value.endsWith('*') ? { attribute, prefix: value.slice(0, -1) } : { attribute, value };
}

import type { AttributeValue } from '@aws-sdk/client-dynamodb';
import type { ItemMatch } from '../../core/item-selection';
import { SIGNATURE_ATTRIBUTES } from '../../core/item-signatures';

/** An item in DynamoDB JSON, in which numbers are text and so keep every digit. */
export type Item = Readonly<Record<string, AttributeValue>>;

/** An attribute may have a name such as `constructor`. */
export function attributeOf(item: Item, name: string | undefined): AttributeValue | undefined {
  return name !== undefined && Object.hasOwn(item, name) ? item[name] : undefined;
}

/** A value matches a String, a Number or a Boolean with that text. A prefix matches only a String. */
export function hasMatch(item: Item, match: ItemMatch): boolean {
  const { S, N, BOOL } = attributeOf(item, match.attribute) ?? {};
  return 'value' in match ? (S ?? N ?? BOOL?.toString()) === match.value : S?.startsWith(match.prefix) === true;
}

export function isSigned(item: Item): boolean {
  return SIGNATURE_ATTRIBUTES.some((name) => attributeOf(item, name) !== undefined);
}

import { isToken } from '../cdk/tokens';
import { unionOf, type ItemSelection } from '../core/item-selection';
import { refuseProblems, show } from '../core/problems';

const SELECTION = Symbol.for('cdk-feature-store-ttl.TableItems');

/**
 * Which items of a DynamoDB table expire. The enforcer never writes the others, and they are no finding.
 *
 * @example
 * TableItems.anyOf(TableItems.withPrefix('pk', 'SESSION#'), TableItems.withValue('type', 'token'));
 */
export class TableItems {
  /** Every item. Use it only for a table in which no item is meant to stay. */
  public static all(): TableItems {
    return new TableItems('all');
  }

  /** The items whose top-level String attribute starts with `prefix`. Case matters, and no character is a wildcard. */
  public static withPrefix(attribute: string, prefix: string): TableItems {
    refuseProblems('TableItems.withPrefix()', [
      ...partProblems('attribute', attribute),
      ...partProblems('prefix', prefix),
    ]);
    return new TableItems([{ attribute, prefix }]);
  }

  /** The items whose top-level attribute is `value`. Write a Number or a Boolean as text too, such as `'true'`. */
  public static withValue(attribute: string, value: string): TableItems {
    refuseProblems('TableItems.withValue()', [
      ...partProblems('attribute', attribute),
      ...partProblems('value', value),
    ]);
    return new TableItems([{ attribute, value }]);
  }

  /** The items that are in at least one of the selections. Their order doesn't matter. */
  public static anyOf(...selections: TableItems[]): TableItems {
    const parts = selections.flatMap((one) => {
      const selection = selectionOf(one);
      return selection ? [selection] : [];
    });
    if (parts.length === 0 || parts.length < selections.length) {
      const example = "TableItems.anyOf(TableItems.withPrefix('pk', 'SESSION#'), TableItems.withPrefix('pk', 'CART#'))";
      refuseProblems('TableItems.anyOf()', [`it needs one or more TableItems as its arguments, as in ${example}.`]);
    }
    return new TableItems(unionOf(parts));
  }

  /** Whether every item is selected. */
  public readonly isAll: boolean;

  private constructor(selection: ItemSelection) {
    this.isAll = selection === 'all';
    Object.defineProperty(this, SELECTION, { value: selection });
  }
}

/** The deployed form of a `TableItems` from any copy of this package. Undefined for any other value. */
export function selectionOf(items: unknown): ItemSelection | undefined {
  return (Object(items) as { [SELECTION]?: ItemSelection })[SELECTION];
}

function partProblems(name: string, text: unknown): string[] {
  if (typeof text !== 'string') return [`${name} is ${show(text)}, but must be text. Pass a string.`];
  // A parameter could be empty, or change what is deleted with no change in the code.
  if (isToken(text)) return [`${name} is known only at deployment. Pass plain text.`];
  return text.trim() === '' ? [`${name} is empty. Pass some text or, to select every item, use TableItems.all().`] : [];
}

import { clockProblems, readClock, type Clock } from '../../core/clock';
import { show, unknownPropProblems } from '../../core/problems';
import { ttlAttributeProblems } from '../../core/table-ttl';
import { isTtl, type Ttl } from '../../core/ttl';
import { lengthProblems } from '../../core/ttl-rules';
import { readMember } from '../object-members';
import { refuseInput } from '../validation-error';
import { dateProblems, expiredRange, expiryProblems, statusOfValue, type ItemStatus } from './expiry';
import { ExpressionMerger, type ExpressionInput } from './expressions';
import { itemProblems, possibleKeys, putProblems, readProblems, writeProblems } from './input-rules';

/** Options of a `TtlAttribute`. */
export interface TtlAttributeOptions {
  /** The current time, for tests. By default, the machine's. */
  readonly now?: () => Date | number;
}

/** The DocumentClient input of a write to one item: an update, a delete, or one of those in a transaction. */
export interface KeyedInput extends ExpressionInput {
  readonly Key: Record<string, unknown> | undefined;
}

/** The DocumentClient input of a put, by itself or in a transaction. */
export interface PutInput extends ExpressionInput {
  readonly Item: Record<string, unknown> | undefined;
}

/**
 * A DynamoDB table's TTL attribute.
 *
 * DynamoDB deletes an item up to a few days after it expires, and returns it until then. This class computes
 * expiries, and keeps expired items out of reads and writes. Items and inputs are in DocumentClient form, and an
 * input is never changed: each method returns a new one.
 */
export class TtlAttribute {
  /** The attribute's name, as in the table's `timeToLiveAttribute`. */
  public readonly name: string;

  private readonly clock?: Clock;

  public constructor(name: string, options: TtlAttributeOptions = {}) {
    refuseInput('TtlAttribute', [
      ...ttlAttributeProblems('the name', name),
      ...unknownPropProblems('', options, ['now']),
      ...clockProblems(options.now),
    ]);
    this.name = name;
    this.clock = options.now;
  }

  /** The value to store for an item that expires at `date`: whole epoch seconds, rounded down. */
  public at(date: Date): number {
    this.refuse('at', dateProblems('date', date));
    return this.storable('at', date.getTime());
  }

  /** The value to store for an item that expires `ttl` after `from`, which is now unless given. */
  public after(ttl: Ttl, from: Date = this.now()): number {
    this.refuse('after', [...lengthProblems('ttl', ttl), ...dateProblems('from', from)]);
    return this.storable('after', from.getTime() + ttl.toSeconds() * 1000);
  }

  /** Whether an item is live, is expired and waiting to be deleted, or will never expire, and why. */
  public statusOf(item: object): ItemStatus {
    return this.status('statusOf', item);
  }

  /** Whether an item is expired and waiting to be deleted. These are exactly the items that `onlyLive` hides. */
  public isExpired(item: object): boolean {
    return this.status('isExpired', item).state === 'expired';
  }

  /** A Query or Scan input that also leaves out expired items. Items that never expire stay visible. */
  public onlyLive<const Input extends ExpressionInput>(input: Input): Input {
    this.refuse('onlyLive', readProblems(input, this.name));
    const merger = new ExpressionMerger(input);
    merger.and('FilterExpression', `NOT (${this.expired(merger)})`);
    return merger.result;
  }

  /** An update input that fails its condition if the item is expired or gone, and so never re-creates it. */
  public ifLive<const Input extends KeyedInput>(input: Input): Input;
  /** A put input that replaces only a live item. A put doesn't say which attribute is its key, so pass that name. */
  public ifLive<const Input extends PutInput>(input: Input, keyName: string): Input;
  public ifLive(input: KeyedInput | PutInput, keyName?: string): ExpressionInput {
    const isPut = 'Item' in Object(input) && !('Key' in input);
    this.refuse('ifLive', isPut ? putProblems(input, keyName ?? null) : writeProblems(input));
    const merger = this.ifExists(input, isPut ? keyName : undefined);
    merger.and('ConditionExpression', `NOT (${this.expired(merger)})`);
    return merger.result;
  }

  /**
   * A put input that fails its condition unless the item is missing or expired, as a lock or an idempotency key needs.
   *
   * An item that never expires counts as present. `keyName` is the partition key, and only shortens the condition.
   */
  public ifAbsent<const Input extends PutInput>(input: Input, keyName?: string): Input {
    this.refuse('ifAbsent', putProblems(input, keyName));
    const merger = new ExpressionMerger(input);
    // One of these is the key, which every stored item has. So all of them are missing exactly if the item is.
    const names = keyName === undefined ? possibleKeys(input.Item ?? {}) : [keyName];
    const missing = names.map((name) => `attribute_not_exists(${merger.name('ttlItemKey', name)})`).join(' AND ');
    merger.and('ConditionExpression', `${missing} OR ${this.expired(merger)}`);
    return merger.result;
  }

  /**
   * An update input that also sets the expiry, to a date or to a `Ttl` from now.
   *
   * It revives an expired item that still exists, and fails its condition if the item is gone.
   */
  public setExpiry<const Input extends KeyedInput>(
    input: Input,
    expiry: Ttl | Date,
  ): Input & { UpdateExpression: string } {
    this.refuse('setExpiry', writeProblems(input));
    const merger = this.ifExists(input);
    if (isTtl(expiry) ? expiry.isNone : dateProblems('expiry', expiry).length > 0) {
      const found = isTtl(expiry) ? 'Ttl.none()' : show(expiry);
      this.refuse('setExpiry', [`expiry is ${found}. Pass a Ttl or a Date, or call clearExpiry() to keep the item.`]);
    }
    const seconds = isTtl(expiry) ? this.after(expiry) : this.at(expiry);
    merger.update('SET', `${merger.name('ttlAttribute', this.name)} = ${merger.value('ttlExpiry', seconds)}`);
    return merger.result as Input & { UpdateExpression: string };
  }

  /**
   * An update input that also removes the expiry, so that the item stays.
   *
   * It revives an expired item that still exists, and fails its condition if the item is gone.
   */
  public clearExpiry<const Input extends KeyedInput>(input: Input): Input & { UpdateExpression: string } {
    this.refuse('clearExpiry', writeProblems(input));
    const merger = this.ifExists(input);
    merger.update('REMOVE', merger.name('ttlAttribute', this.name));
    return merger.result as Input & { UpdateExpression: string };
  }

  private status(method: string, item: object): ItemStatus {
    this.refuse(method, itemProblems(item));
    return statusOfValue(readMember(item, this.name), this.now().getTime());
  }

  /** An update of a missing item creates it, so the write requires one of the item's key attributes. */
  private ifExists<Input extends ExpressionInput & Partial<KeyedInput>>(
    input: Input,
    keyName = Object.keys(input.Key ?? {})[0] ?? '',
  ): ExpressionMerger<Input> {
    const merger = new ExpressionMerger(input);
    merger.and('ConditionExpression', `attribute_exists(${merger.name('ttlItemKey', keyName)})`);
    return merger;
  }

  /** A comparison with a missing attribute or another type is false, so those items don't count as expired. */
  private expired(merger: ExpressionMerger<ExpressionInput>): string {
    const { oldest, newest } = expiredRange(this.now().getTime());
    const attribute = merger.name('ttlAttribute', this.name);
    return `${attribute} BETWEEN ${merger.value('ttlOldest', oldest)} AND ${merger.value('ttlNow', newest)}`;
  }

  private storable(method: string, milliseconds: number): number {
    const seconds = Math.floor(milliseconds / 1000);
    this.refuse(method, expiryProblems(seconds, this.now()));
    return seconds;
  }

  private now(): Date {
    return readClock(this.clock);
  }

  private refuse(method: string, problems: readonly string[]): void {
    if (problems.length > 0) refuseInput(`TtlAttribute(${show(this.name)}).${method}`, problems);
  }
}

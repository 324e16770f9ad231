import type { Duration } from 'aws-cdk-lib';
import { DAY_SECONDS, HOUR_SECONDS } from './time';

/** The units in which Feature Store takes a time to live. */
export enum TtlUnit {
  /** Seconds. */
  SECONDS = 'Seconds',
  /** Minutes of 60 seconds. */
  MINUTES = 'Minutes',
  /** Hours of 60 minutes. */
  HOURS = 'Hours',
  /** Days of 24 hours. */
  DAYS = 'Days',
  /** Weeks of 7 days. */
  WEEKS = 'Weeks',
}

/** The length of each unit, shortest first. */
export const SECONDS_PER_UNIT: Readonly<Record<TtlUnit, number>> = {
  [TtlUnit.SECONDS]: 1,
  [TtlUnit.MINUTES]: 60,
  [TtlUnit.HOURS]: HOUR_SECONDS,
  [TtlUnit.DAYS]: DAY_SECONDS,
  [TtlUnit.WEEKS]: 604_800,
};

const TTL_MARKER = Symbol.for('cdk-feature-store-ttl.Ttl');

/**
 * How long a record lives, counted from its event time.
 *
 * An amount is a whole number from 1, or a token. Whatever takes the `Ttl` checks it, so that the
 * error can name the prop.
 *
 * @example
 * const month = Ttl.days(30);
 * const halfADay = Ttl.of(Duration.hours(12));
 * const forever = Ttl.none();
 */
export class Ttl {
  /** A time to live in seconds. */
  public static seconds(amount: number): Ttl {
    return new Ttl(TtlUnit.SECONDS, amount);
  }

  /** A time to live in minutes. */
  public static minutes(amount: number): Ttl {
    return new Ttl(TtlUnit.MINUTES, amount);
  }

  /** A time to live in hours. */
  public static hours(amount: number): Ttl {
    return new Ttl(TtlUnit.HOURS, amount);
  }

  /** A time to live in days. */
  public static days(amount: number): Ttl {
    return new Ttl(TtlUnit.DAYS, amount);
  }

  /** A time to live in weeks. */
  public static weeks(amount: number): Ttl {
    return new Ttl(TtlUnit.WEEKS, amount);
  }

  /** The length of a CDK `Duration`: in its own unit, or in the next smaller one that makes it a whole number. */
  public static of(duration: Duration): Ttl {
    if (typeof (duration as Partial<Duration> | undefined)?.unitLabel !== 'function') {
      throw new TypeError('Ttl.of() takes a Duration, such as Duration.days(30). For a number, use Ttl.days(30).');
    }
    const inOwnUnit: Record<string, (() => Ttl) | undefined> = {
      days: () => Ttl.days(duration.toDays({ integral: false })),
      hours: () => Ttl.hours(duration.toHours({ integral: false })),
      minutes: () => Ttl.minutes(duration.toMinutes({ integral: false })),
    };
    const ttl = inOwnUnit[duration.unitLabel()]?.() ?? Ttl.seconds(duration.toSeconds({ integral: false }));
    return duration.isUnresolved() ? ttl : (inWholeUnits(ttl) ?? ttl);
  }

  /** No time to live: records stay until they are deleted. */
  public static none(): Ttl {
    return new Ttl();
  }

  /** The unit as written. Undefined for `Ttl.none()`. */
  public readonly unit?: TtlUnit;

  /** The number of units, which may be a token. Undefined for `Ttl.none()`. */
  public readonly amount?: number;

  private constructor(unit?: TtlUnit, amount?: number | string) {
    this.unit = unit;
    // Context values, environment variables and custom resource properties all arrive as text.
    this.amount = typeof amount === 'string' && /^\s*\d+\s*$/.test(amount) ? Number(amount) : (amount as number);
    Object.defineProperty(this, TTL_MARKER, { value: true });
  }

  /** Whether this is `Ttl.none()`. */
  public get isNone(): boolean {
    return this.unit === undefined;
  }

  /** The length in seconds. Throws for `Ttl.none()` and for a token, which have none. */
  public toSeconds(): number {
    // A number token is a negative number, and a string token is no number at all.
    if (this.unit === undefined || typeof this.amount !== 'number' || !(this.amount > 0)) {
      throw new RangeError('Only a Ttl with a positive amount has a length. Ttl.none() and tokens have none.');
    }
    return this.amount * SECONDS_PER_UNIT[this.unit];
  }

  /** For people: "4 weeks", "1 day" or "none". */
  public toString(): string {
    if (this.unit === undefined) return 'none';
    const unit = this.unit.toLowerCase();
    return `${this.amount} ${this.amount === 1 ? unit.slice(0, -1) : unit}`;
  }
}

/** Whether `value` is a `Ttl`, from this copy of the package or another. */
export function isTtl(value: unknown): value is Ttl {
  return typeof value === 'object' && value !== null && TTL_MARKER in value;
}

/** The `Ttl` of `amount` times `unit`. */
export function ttlIn(unit: TtlUnit, amount: number): Ttl {
  return Ttl[unit.toLowerCase() as Lowercase<`${TtlUnit}`>](amount);
}

/** The same length as a whole number of the same or a smaller unit, if there is one: 1.5 days is 36 hours. */
export function inWholeUnits({ unit, amount }: Ttl): Ttl | undefined {
  if (unit === undefined || typeof amount !== 'number') return undefined;
  const seconds = amount * SECONDS_PER_UNIT[unit];
  const whole = Object.values(TtlUnit).findLast(
    (other) => SECONDS_PER_UNIT[other] <= SECONDS_PER_UNIT[unit] && seconds % SECONDS_PER_UNIT[other] === 0,
  );
  return whole && ttlIn(whole, seconds / SECONDS_PER_UNIT[whole]);
}

/** A length to compare TTLs by: seconds, and `Infinity` for none. */
export function lifetimeOf(ttl: Ttl): number {
  return ttl.isNone ? Infinity : ttl.toSeconds();
}

/** Whether `ttl` keeps data for longer than `maximum`. `Ttl.none()` is longer than any duration. */
export function exceeds(ttl: Ttl, maximum: Ttl): boolean {
  return lifetimeOf(ttl) > lifetimeOf(maximum);
}

/** A number of seconds in the largest unit, up to days, that keeps it a whole number. */
export function ttlOfSeconds(seconds: number): Ttl {
  const units = [TtlUnit.DAYS, TtlUnit.HOURS, TtlUnit.MINUTES];
  const unit = units.find((one) => seconds % SECONDS_PER_UNIT[one] === 0) ?? TtlUnit.SECONDS;
  return ttlIn(unit, seconds / SECONDS_PER_UNIT[unit]);
}

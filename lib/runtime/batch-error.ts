import { show } from '../core/problems';

const FAILURES_SHOWN = 5;
const MARKER = Symbol.for('cdk-feature-store-ttl.BatchError');

/** One record of a `putMany`, `getMany` or `records` that failed. */
export interface RecordFailure {
  /** Its position in the input, or in the listing of `records`, from 0. */
  readonly index: number;
  /** What was given at that position: the record or the identifier. */
  readonly input: unknown;
  /** The service's error code, or `InvalidRecord`, `Unprocessed`, `NotSent` or `UnexpectedReply`. */
  readonly code: string;
  readonly message: string;
  /** The SDK's error, if the whole call failed. */
  readonly cause?: unknown;
}

/** Why a record failed. */
export type Fault = Omit<RecordFailure, 'index' | 'input'>;

/** Where and why the rest of an input was not read. */
export interface Stop {
  readonly at: number;
  readonly reason: string;
  readonly cause?: unknown;
}

/** Part of a `putMany`, `getMany` or `records` failed. The rest was done. */
export class BatchError<Result = unknown> extends Error {
  /** Makes `instanceof` also recognize an error from another copy of this package. */
  public static override [Symbol.hasInstance](value: unknown): boolean {
    return this === BatchError ? MARKER in Object(value) : super[Symbol.hasInstance](value);
  }

  public override readonly name = 'BatchError';

  /** Every record that failed, in the order of the input. */
  public readonly failures: readonly RecordFailure[];

  /** What the call would have returned. From `getMany`, a failed identifier has `undefined`. */
  public readonly result: Result;

  /** Set if `putMany` or `records` stopped early: the position from which it read no more of its input. */
  public readonly stoppedAt?: number;

  /** @internal */
  public constructor(subject: string, failures: readonly RecordFailure[], result: Result, stop?: Stop) {
    const sorted = failures.toSorted((one, other) => one.index - other.index);
    const lines = sorted.slice(0, FAILURES_SHOWN).map(({ index, code, message }) => `[${index}] ${code}: ${message}`);
    if (sorted.length > lines.length) lines.push(`and ${sorted.length - lines.length} more, listed in failures.`);
    const count = `${sorted.length} ${sorted.length === 1 ? 'record' : 'records'} failed`;
    const stopped = stop ? `, and the input was not read from [${stop.at}] on, because ${stop.reason}` : '';
    super([`${subject}: ${count}${stopped}`, ...lines].join('\n  - '), {
      cause: stop?.cause ?? sorted.find(({ cause }) => cause !== undefined)?.cause,
    });
    this.failures = sorted;
    this.result = result;
    this.stoppedAt = stop?.at;
    // These hold whole records, which a logger must not find when it walks the error's members.
    const hidden = { enumerable: false };
    Object.defineProperties(this, { failures: hidden, result: hidden, [MARKER]: { value: true } });
  }

  /** What `JSON.stringify` prints: positions and codes. It leaves out the messages, which might contain a value. */
  public toJSON(): { name: string; failures: Pick<RecordFailure, 'index' | 'code'>[]; stoppedAt?: number } {
    const failures = this.failures.map(({ index, code }) => ({ index, code }));
    return { name: this.name, failures, stoppedAt: this.stoppedAt };
  }
}

/** A stop because of an error, or else because the batches kept failing. */
export function stopAt(at: number, error?: { readonly cause: unknown }): Stop {
  return { at, ...error, reason: error ? `of an error: ${faultOf(error.cause).message}` : 'the batches kept failing' };
}

/** The fault of a record that breaks the schema's rules. */
export function invalidRecord(problems: readonly string[]): Fault {
  return { code: 'InvalidRecord', message: problems.join(' ') };
}

/** The fault of each record in a call that threw. */
export function faultOf(thrown: unknown): Fault {
  const { name = 'Error', message = show(thrown) } = Object(thrown) as Partial<Error>;
  return { code: name, message, cause: thrown };
}

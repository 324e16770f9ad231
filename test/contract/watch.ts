import type { AwsCall } from '../support/account';
import { MINUTE } from './data';
import type { Fault, Surroundings } from './faults';

export type Moment = 'reading' | 'changing';

/** Ends a run that would never give up. */
const MAX_CALLS = 20_000;

/** Watches the calls that read or change a store's data, and lets a fault begin in the middle of them. */
export class Watch {
  hasStruck = false;
  changes = 0;
  /** The changes that were sent after the fault began. */
  laterChanges = 0;

  private calls = 0;
  private reads = 0;
  private struckAt = 0;
  private readonly answers: string[] = [];
  private readonly attempts = new Map<string, number>();

  constructor(
    private readonly surroundings: Surroundings,
    private fault?: Pick<Fault, 'strike' | 'later' | 'slowsStatement'>,
    private readonly moment?: Moment,
  ) {
    surroundings.account.intercept = (call) => this.intercept(call);
  }

  /** How often AWS would have got the one request that failed most, with any retries of the SDK itself. */
  get mostAttempts(): number {
    return Math.max(0, ...this.attempts.values());
  }

  /** Whether the host has been shown the age of each of these. */
  hasRead(names: string[]): boolean {
    const text = this.answers.join();
    return names.every((name) => text.includes(name));
  }

  endFault(): void {
    this.fault = undefined;
  }

  private async intercept(call: AwsCall): Promise<void> {
    const { surroundings, fault } = this;
    const { account, store } = surroundings;
    account.athena.catchUp();
    const effect = store.effectOf(call);
    if (!effect) return;
    if (++this.calls > MAX_CALLS) throw new TypeError('The run does not end.');
    // A list of identifiers says nothing about their ages.
    const showsAges = effect === 'read' && call.operation !== 'ListRecords';
    const isMidway =
      effect === 'read'
        ? showsAges && this.reads++ === 2 && this.moment === 'reading'
        : store.isMidway(call, this.changes++) && this.moment === 'changing';
    const watched = showsAges ? this.recording(call) : call;
    if (!fault) return;

    if (this.hasStruck) {
      if (effect === 'change') this.laterChanges++;
      try {
        await fault.later?.(watched, account.clock.now() - this.struckAt, surroundings);
      } catch (error) {
        const request = call.operation + JSON.stringify(call.input);
        const attempts = await call.client!.config.maxAttempts();
        this.attempts.set(request, (this.attempts.get(request) ?? 0) + attempts);
        throw error;
      }
    } else if (isMidway) {
      [this.hasStruck, this.struckAt] = [true, account.clock.now()];
      if (fault.slowsStatement && call.operation === 'StartQueryExecution') this.slowDown(call);
      await fault.strike?.(watched, surroundings);
    }
  }

  /** The same call, but what the store answers is kept, also if a fault wraps the answer. */
  private recording(call: AwsCall): AwsCall {
    const answerWith: AwsCall['answerWith'] = (answer) =>
      call.answerWith(async (carryOut) => {
        const output = await answer(carryOut);
        this.answers.push(JSON.stringify(output));
        return output;
      });
    answerWith((carryOut) => carryOut());
    return { ...call, answerWith };
  }

  private slowDown(call: AwsCall): void {
    const { athena } = this.surroundings.account;
    const { statementMs } = athena;
    call.answerWith((carryOut) => {
      athena.statementMs = 60 * MINUTE;
      return carryOut().finally(() => (athena.statementMs = statementMs));
    });
  }
}

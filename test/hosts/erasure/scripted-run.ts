import { RequestFiles } from '../../../lib/hosts/enforcer/erasure/request-files';
import { runId } from '../../../lib/hosts/enforcer/run';
import { CONFIG } from '../../support/enforcer-config';
import { FakeClock } from '../../support/fake-clock';
import { FakeS3 } from '../../support/fake-s3';

// What an enforcer decides about requests, with a scripted store and no state machine. test/erase has the whole of it.

export const DAY = 86_400_000;
export const START = Date.parse('2027-01-01T00:00:00Z');
export const CARTS: any = { store: 'table', name: 'carts', path: 'Carts', subjects: { user: 'user_id' } };
export const REQUEST = { formatVersion: 1, reference: 'DSAR-1', subject: 'user', identifiers: ['ann'] };

export const finding = (rule: string, level = 'problem'): any => ({ rule, level, details: {}, text: `${rule}.` });
export const rulesOf = (findings: readonly { rule: string }[] = []) => findings.map(({ rule }) => rule);

export class ScriptedRun {
  readonly clock = new FakeClock();
  readonly s3 = new FakeS3(this.clock);
  config: any = {
    ...CONFIG,
    stackId: 'arn:aws:cloudformation:us-east-1:123456789012:stack/Shop/1',
    erasure: { deadlineSeconds: 30 * 86_400, targets: [CARTS] },
  };
  /** The executions that have not ended. */
  readonly running = new Set<string>();
  readonly metrics: object[] = [];
  stackFinding?: object;
  /** Takes the place of the work on a store. */
  erasureFor: (...args: any[]) => object = () => ({});
  run: any;
  private runs = 0;

  constructor() {
    this.s3.createBucket('b');
    this.next(0);
  }

  /** Starts another run, and gives the one before it. */
  next(afterDays = 1): any {
    const { run } = this;
    this.clock.advance(afterDays * DAY);
    this.run = {
      stateMachineArn: 'arn:aws:states:us-east-1:123456789012:stateMachine:E',
      executionArn: `run-${++this.runs}`,
      startedAt: new Date(this.clock.now()).toISOString(),
    };
    return run;
  }

  get id(): string {
    return runId(this.run);
  }

  get invocation(): any {
    const { clock, config, erasureFor } = this;
    const deployment = {
      isRunning: async (arn: string) => this.running.has(arn),
      stackFinding: async () => this.stackFinding,
    };
    const publish = (dimensions: object, values: object) => this.metrics.push({ ...dimensions, ...values });
    return { clock, config, erasureFor, deployment, publish, s3: this.s3.client, version: '0' };
  }

  get files(): RequestFiles {
    return new RequestFiles(this.invocation);
  }

  get bucket() {
    return this.s3.bucket('b');
  }

  get entries(): any[] {
    return this.read('erasure/ledger.json').requests;
  }

  /** Each request comes a second after the one before it. */
  submit(name: string, changes: object = {}): string {
    const key = `erasure/requests/${name}`;
    this.clock.advance(1_000);
    this.put(key, { ...REQUEST, reference: name, ...changes });
    return key;
  }

  put(key: string, value: unknown): void {
    this.bucket.put(key, JSON.stringify(value));
  }

  putState(target: string, state: object): void {
    this.put(`state/${target}.json`, { formatVersion: 1, history: {}, ...state });
  }

  keys(prefix: string): string[] {
    return this.bucket.keys().filter((key) => key.startsWith(prefix) && this.bucket.current(key));
  }

  read(key: string): any {
    return JSON.parse(String(this.bucket.current(key)!.body));
  }

  editEntries(changes: object): void {
    const requests = this.entries.map((entry) => ({ ...entry, ...changes }));
    this.put('erasure/ledger.json', { formatVersion: 1, requests, waiting: 0 });
  }

  loseLedgers(): void {
    for (const key of this.keys('erasure/ledger')) this.bucket.delete(key);
  }

  receipts(): any[] {
    return this.keys('receipts/E/').map((key) => this.read(key));
  }

  /** Acts just before the first such call on a key that has `text`. */
  once(operation: string, text: string, act: () => unknown): void {
    this.s3.beforeCall = (name: string, { Key = '' }: any) =>
      name === operation && Key.includes(text) && ((this.s3.beforeCall = undefined), act());
  }
}

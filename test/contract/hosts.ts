import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { TargetReport } from '../../lib/core/report';
import type { EnforcerAccount } from '../enforcer/account';
import type { AwsCall } from '../support/account';
import { folder, runCommand } from '../support/command';
import { LIMIT_DAYS, MINUTE } from './data';
import { TABLE_NAME, type Store } from './stores';

/** What a user can see after a run. */
export interface Seen {
  readonly isPass: boolean;
  /** Whether it says that it did all of its work, whatever it found. */
  readonly isComplete: boolean;
  /** What it says was deleted or repaired, in this run and the earlier ones together. */
  readonly changed: number;
  /** How much old data it says is left. */
  readonly backlog?: number;
  /** The rules of the findings in this run and the earlier ones. */
  readonly rules: string[];
  /** Each backlog and worst case in this run's reports and metrics. */
  readonly claims: string[];
  /** Everything that must be free of identifiers. */
  readonly text: string;
}

/** One way to run the product on a store. */
export interface Host {
  run(): Promise<Seen>;
  stop(): void;
  /** Ends the process that makes `call`. With `afterCall`, the call still takes effect. */
  kill?(call: AwsCall, afterCall: boolean): void;
}

const rulesIn = (findings: readonly { rule: string }[] = []) => findings.map(({ rule }) => rule);
const interrupt = () => void process.emit('SIGINT');

function claimsIn({ figures, worstCase }: TargetReport): string[] {
  return [
    ...(figures ? [`a backlog of ${figures.backlog}`] : []),
    ...(typeof worstCase?.seconds === 'number' ? [`a worst case of ${worstCase.seconds} seconds`] : []),
  ];
}

function isFinished(target: TargetReport | undefined): boolean {
  return target?.figures !== undefined && target.findings.every(({ level }) => level !== 'not-checked');
}

/** `sweep --delete`, `sweep --offline --delete` or `backfill --write`. */
export class CommandHost implements Host {
  readonly stop = interrupt;
  /** All that the last run printed. */
  printed = '';
  /** The JSON of the last run. It is empty if nobody saw a result. */
  protected json: any = {};

  private readonly cwd = mkdtempSync(join(folder, 'contract-'));
  private readonly rules: string[] = [];
  private changed = 0;
  /** The files as they were when the process was killed. */
  private leftByKill?: [path: string, body: Buffer][];

  constructor(
    protected readonly account: EnforcerAccount,
    protected readonly store: Store,
  ) {}

  async run(args = ['--yes'], typed?: Readable): Promise<Seen> {
    const { account, cwd } = this;
    // A process that has been killed makes no calls.
    const call: typeof account.call = (...parameters) =>
      this.leftByKill ? Promise.reject(new TypeError('Killed.')) : account.call(...parameters);
    const reached = { account: account.account, region: account.region, call };
    const command = [...this.words(), ...args, '--json'];
    const { code, stdout, stderr } = await runCommand(account.clock, [reached], command, { cwd, typed });
    this.printed = stdout + stderr;
    const json = (this.json = JSON.parse((!this.leftByKill && stdout) || '{}'));
    if (this.leftByKill) return this.afterKill(this.leftByKill);

    this.changed = (json.resumed ? 0 : this.changed) + (json.deleted ?? json.repaired ?? 0);
    this.rules.push(...rulesIn(json.findings));
    return {
      isPass: code === 0,
      isComplete: json.complete === true && code !== 1,
      changed: this.changed,
      backlog: json.remaining,
      rules: [...this.rules],
      claims: [],
      text: stderr.match(/^error:.*/gm)?.join('\n') ?? '',
    };
  }

  kill(call: AwsCall, afterCall: boolean): void {
    const files = readdirSync(this.cwd, { withFileTypes: true }).filter((entry) => entry.isFile());
    this.leftByKill = files.map(({ name }) => [join(this.cwd, name), readFileSync(join(this.cwd, name))]);
    call.answerWith(async (carryOut) => {
      if (afterCall) await carryOut();
      throw new TypeError('Killed.');
    });
  }

  protected words(): string[] {
    return this.store.command;
  }

  /** Nobody sees the result of a killed command. With no checkpoint, the next run counts only its own work. */
  private async afterKill(files: [string, Buffer][]): Promise<Seen> {
    this.leftByKill = undefined;
    for (const name of readdirSync(this.cwd)) rmSync(join(this.cwd, name), { recursive: true });
    for (const [path, body] of files) writeFileSync(path, body, { mode: 0o600 });
    this.account.clock.advance(MINUTE);
    this.account.athena.catchUp();
    const changed = await this.store.gone();
    if (!this.store.resumes) this.changed = changed;
    return { isPass: false, isComplete: false, changed, rules: [], claims: [], text: '' };
  }
}

export class AuditHost implements Host {
  readonly stop = interrupt;

  constructor(
    private readonly account: EnforcerAccount,
    private readonly store: Store,
  ) {}

  async run(): Promise<Seen> {
    const { account, store } = this;
    const from = store.kind === 'table' ? ['--from', `${TABLE_NAME}=at`] : [];
    const args = ['audit', '--max', `${LIMIT_DAYS}d`, '--rate', '5', '--json', ...from];
    const { code, stdout, stderr } = await runCommand(account.clock, [account], args);
    const row: TargetReport = JSON.parse(stdout).targets.find((target: any) => target.store === store.kind);
    return {
      isPass: row.result !== 'held' && (code === 0 || row.result === 'pass'),
      isComplete: isFinished(row),
      changed: (row.figures?.deleted ?? 0) + (row.figures?.repaired ?? 0),
      backlog: row.figures?.backlog,
      rules: rulesIn(row.findings),
      claims: claimsIn(row),
      text: stdout + stderr,
    };
  }
}

/** The deployed state machines and functions, with the deployed policies. */
export class EnforcerHost implements Host {
  private readonly crashes = new WeakMap<object, (afterCall: boolean) => void>();
  private execution?: ReturnType<EnforcerAccount['runtime']['start']>;

  constructor(
    protected readonly account: EnforcerAccount,
    protected readonly store: Store,
  ) {
    account.runtime.beforeCall = ({ input, crash }) => this.crashes.set(input, crash);
  }

  async run(): Promise<Seen> {
    const { runtime, clock } = this.account;
    clock.advance(MINUTE);
    const earlierMetrics = this.metric('Backlog').length;
    const execution = (this.execution = runtime.start());
    await execution.ended;
    await runtime.idle();

    const all = this.reports();
    const [own] = this.reports(execution.arn);
    const backlogMetrics = this.metric('Backlog').slice(earlierMetrics);
    const stored = [...this.account.objects('reports/'), ...this.account.objects('state/')].flat();
    return {
      isPass: own?.result === 'pass',
      isComplete: isFinished(own),
      changed: all.reduce((sum, { figures }) => sum + (figures?.deleted ?? 0) + (figures?.repaired ?? 0), 0),
      backlog: own?.figures?.backlog,
      rules: all.flatMap(({ findings }) => rulesIn(findings)),
      claims: [...(own ? claimsIn(own) : []), ...backlogMetrics.map((value) => `the metric Backlog at ${value}`)],
      text: [...stored, ...runtime.log, ...runtime.history].join('\n'),
    };
  }

  /** A worker is not stopped with its execution, and has a minute to notice. */
  stop(): void {
    this.execution!.stop();
    this.account.clock.advance(MINUTE + 5_000);
  }

  kill(call: AwsCall, afterCall: boolean): void {
    this.crashes.get(call.input)!(afterCall);
    if (!afterCall) call.answerWith(() => ({}));
  }

  /** The stored reports about the store, of one execution or of all. */
  reports(executionArn?: string): TargetReport[] {
    return this.account.reports
      .filter(({ caller }) => caller === (executionArn ?? caller))
      .flatMap(({ targets }) => targets.filter(({ store }) => store === this.store.kind));
  }

  /** The values that were published about the store. */
  metric(name: string): number[] {
    const lines = this.account.runtime.log.map((line) => JSON.parse(line));
    const own = lines.filter(({ Target }) => Target === `${this.store.kind}/${this.store.name}`);
    return own.flatMap((line) => line[name] ?? []);
  }
}

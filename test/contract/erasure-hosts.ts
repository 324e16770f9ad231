import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Receipt } from '../../lib/reports/receipt';
import type { EnforcerAccount } from '../enforcer/account';
import { folder } from '../support/command';
import { CommandHost, EnforcerHost, type Seen } from './hosts';
import type { Store } from './stores';

/** `isPass` is any word that nobody is left: exit code 0, or the status `watched` or `erased`. */
export interface SeenErasure extends Seen {
  /** Whether it says that `changed` can be too low, or gives no count. */
  readonly mayBeMore: boolean;
  /** Whether the user is told that there is nothing more to do. */
  readonly isClosed: boolean;
}

export interface Request {
  readonly identifiers: string[];
  readonly attribute: string;
}

/** `erase --delete`. */
export class EraseCommand extends CommandHost {
  private readonly ids = join(mkdtempSync(join(folder, 'ids-')), 'ids.txt');
  /** What each erasure said last. One that resumes another replaces its count. */
  private readonly counts: { erased: number; mayBeMore: boolean }[] = [];

  constructor(
    account: EnforcerAccount,
    store: Store,
    private readonly request: Request,
  ) {
    super(account, store);
    writeFileSync(this.ids, request.identifiers.join('\n'));
  }

  override async run(): Promise<SeenErasure> {
    const seen = await super.run();
    const own = this.json.stores?.find(({ store }: any) => store === this.store.kind);
    if (this.json.resumed) this.counts.pop();
    this.counts.push(own ?? { erased: 0, mayBeMore: true });
    return {
      ...seen,
      isClosed: seen.isPass,
      changed: this.counts.reduce((sum, { erased }) => sum + erased, 0),
      mayBeMore: this.counts.some(({ mayBeMore }) => mayBeMore),
      rules: own?.findings.map(({ rule }: any) => rule) ?? [],
      text: [this.printed, ...this.account.athena.statements].join('\n'),
    };
  }

  protected override words(): string[] {
    const { kind, name } = this.store;
    const target = [kind === 'table' ? '--table' : '--group', `${name}:${this.request.attribute}`];
    return ['erase', '--ids', this.ids, ...target, '--delete', '--rate', '5'];
  }
}

/** The deployed enforcer, with one request. */
export class EraseEnforcer extends EnforcerHost {
  constructor(account: EnforcerAccount, store: Store, { identifiers }: Request) {
    super(account, store);
    const [, bucket] = [...account.s3.buckets].find(([name]) => name.startsWith('enforcer'))!;
    const request = { formatVersion: 1, reference: 'DSAR-1', subject: 'user', identifiers };
    bucket.put('erasure/requests/DSAR-1/user.json', JSON.stringify(request));
  }

  override async run(): Promise<SeenErasure> {
    const { account, store } = this;
    const seen = await super.run();
    const receipts = account.objects('receipts/');
    const receipt: Receipt = JSON.parse(receipts.find(([key]) => key.includes('/DSAR-1/'))![1]);
    const own = receipt.stores.find((one) => one.store === store.kind);
    const isClosed = receipt.status === 'complete';
    // Only the request and a run's work files may name the people, and only while the request is open.
    const working = isClosed ? [...account.objects('erasure/'), ...account.objects('work/')] : [];
    const messages = JSON.stringify(account.runtime.sns.messages);
    return {
      ...seen,
      isClosed,
      isPass: isClosed || own?.status === 'watched' || own?.status === 'erased',
      isComplete: own?.lookedAt !== undefined && own.findings.every(({ level }) => level !== 'not-checked'),
      changed: own?.erased ?? 0,
      mayBeMore: !own || own.mayBeMore === true,
      rules: own?.findings.map(({ rule }) => rule) ?? [],
      text: [seen.text, ...receipts.flat(), ...working.flat(), ...account.athena.statements, messages].join('\n'),
    };
  }
}

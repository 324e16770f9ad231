import { Duration, type Stack } from 'aws-cdk-lib';
import { EnforcementMode, TtlEnforcer, type TtlEnforcerProps } from '../lib';
import { DAY, EnforcerAccount } from '../test/enforcer/account';
import { addGroup, newStack } from '../test/support/stacks';

/** The enforcer's highest rate, which is also the quota for `DeleteRecord`. */
export const HIGHEST_RATE = 10_000;
/** One record in this many is old, unless a benchmark says otherwise. */
export const OLD_EVERY = 5;

export type Settings = Pick<TtlEnforcerProps, 'rate' | 'workers'> & { readonly targets?: number };

/** The members of the three requests that an enforcer sends about records. */
export interface RecordRequest {
  readonly FeatureGroupName: string;
  readonly NextToken?: string;
  readonly MaxResults: number;
  readonly Identifiers: [{ FeatureGroupName: string; RecordIdentifiersValueAsString: string[] }];
  readonly RecordIdentifierValueAsString: string;
  readonly EventTime: string;
}

/** Groups of one size whose records are computed from their numbers. An old one has 45 days, and the others 5. */
export class GeneratedGroups {
  private readonly deleted = new Map<string, Uint8Array>();
  private readonly times: { old: string; young: string; expiry: string };

  public constructor(
    public readonly size: number,
    now: number,
    private readonly oldEvery = OLD_EVERY,
  ) {
    const inDays = (days: number): string => new Date(now + days * DAY).toISOString();
    this.times = { old: inDays(-45), young: inDays(-5), expiry: inDays(25) };
  }

  public answer(operation: string, input: RecordRequest): object {
    if (operation === 'ListRecords') return this.list(Number(input.NextToken ?? 0), input.MaxResults);
    if (operation === 'BatchGetRecord') return this.read(input.Identifiers[0]);
    const id = Number(input.RecordIdentifierValueAsString);
    if (Date.parse(input.EventTime) >= Date.parse(this.timeOf(id))) this.deletedIn(input.FeatureGroupName)[id] = 1;
    return {};
  }

  /** Throws unless exactly the old records of each group are gone. */
  public check(groups: number): void {
    const isExact = (flags: Uint8Array): boolean => flags.every((flag, id) => Boolean(flag) === this.isOld(id));
    if (this.deleted.size !== groups || ![...this.deleted.values()].every(isExact)) {
      throw new Error('The run did not delete exactly the old records.');
    }
  }

  private list(start: number, pageSize: number): object {
    const end = Math.min(start + pageSize, this.size);
    // As long as a UUID.
    const RecordIdentifiers = Array.from({ length: end - start }, (_, at) => String(start + at).padStart(36, '0'));
    return { RecordIdentifiers, NextToken: end < this.size ? String(end) : undefined };
  }

  private read({ FeatureGroupName, RecordIdentifiersValueAsString: ids }: RecordRequest['Identifiers'][0]): object {
    const deleted = this.deletedIn(FeatureGroupName);
    const Records = ids
      .filter((id) => !deleted[Number(id)])
      .map((id) => ({
        RecordIdentifierValueAsString: id,
        Record: [{ FeatureName: 'event_time', ValueAsString: this.timeOf(Number(id)) }],
        ExpiresAt: this.times.expiry,
      }));
    return { Records };
  }

  private deletedIn(name: string): Uint8Array {
    const flags = this.deleted.get(name) ?? new Uint8Array(this.size);
    this.deleted.set(name, flags);
    return flags;
  }

  private isOld(id: number): boolean {
    return id % this.oldEvery === 0;
  }

  private timeOf(id: number): string {
    return this.isOld(id) ? this.times.old : this.times.young;
  }
}

/** A stack whose groups have the longest names and a TTL of 30 days. Without `settings` it has no enforcer. */
export function stackWith(targets: number, settings?: Omit<Settings, 'targets'>): Stack {
  const stack = newStack();
  const groups = Array.from({ length: targets }, (_, index) =>
    addGroup(stack, { featureGroupName: `group-${index}-`.padEnd(64, 'x') }, `Group${index}`),
  );
  if (!settings) return stack;
  const noWait = { waitingPeriod: Duration.seconds(0), fullScanInterval: Duration.seconds(0) };
  const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE, ...noWait, ...settings });
  for (const group of groups) enforcer.addFeatureGroup(group);
  return stack;
}

/** An account with empty groups, whose enforcer will delete in every run after its first. */
export async function accountWith({ targets = 1, ...settings }: Settings): Promise<EnforcerAccount> {
  const account = new EnforcerAccount({ assumptions: { createSeconds: 0, updateSeconds: 0 } });
  await account.deploy(stackWith(targets, settings));
  return account;
}

/** One run. It throws unless the reports pass, and count `deleted` records together. */
export async function runAndCheck(account: EnforcerAccount, deleted: number): Promise<void> {
  const reports = await account.run();
  const total = reports.reduce((sum, { figures }) => sum + (figures?.deleted ?? 0), 0);
  if (total !== deleted || reports.some(({ result }) => result !== 'pass') || account.runtime.denied.length > 0) {
    throw new Error(`A wrong result: ${JSON.stringify(reports[0])}`);
  }
}

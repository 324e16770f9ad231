import { inspect } from 'node:util';
import { aws_dynamodb as dynamodb, aws_s3 as s3, aws_sns as sns, type Stack } from 'aws-cdk-lib';
import { EnforcementMode, TableFormat, Ttl, TtlEnforcer, type TtlEnforcerProps } from '../../lib';
import type { Receipt } from '../../lib/reports/receipt';
import { DAY, EnforcerAccount } from '../enforcer/account';
import { runCommand } from '../support/command';
import { addGroup, newStack, templateOf } from '../support/stacks';
import { id, Shop } from './shop';

export interface Declared extends Partial<TtlEnforcerProps> {
  /** The TTL of the group `sessions` in days. By default it has none. */
  days?: number;
  tableFormat?: TableFormat;
  /** Null gives the group no subjects. With no TTL, that leaves it out of the enforcer. */
  groupSubjects?: null;
  /** Those of the table `carts`. Null leaves it out of the enforcer. */
  tableSubjects?: Record<string, string> | null;
}

function stackWith({
  days,
  tableFormat = TableFormat.GLUE,
  groupSubjects,
  tableSubjects = { user: 'user_id' },
  ...props
}: Declared): Stack {
  const stack = newStack();
  const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE, ...props });
  enforcer.notify(new sns.Topic(stack, 'OnCall'));
  const bucket = new s3.Bucket(stack, 'Lake', { bucketName: 'lake', versioned: tableFormat === TableFormat.GLUE });
  const ttl = days ? Ttl.days(days) : Ttl.none();
  const group = addGroup(stack, { featureGroupName: 'sessions', ttl, offlineStore: { bucket, tableFormat } });
  if (groupSubjects !== null) enforcer.addFeatureGroup(group, { subjects: { user: 'user_id' } });
  else if (days) enforcer.addFeatureGroup(group);
  const partitionKey = { name: 'id', type: dynamodb.AttributeType.STRING };
  const table = new dynamodb.Table(stack, 'Carts', { tableName: 'carts', partitionKey });
  if (tableSubjects) enforcer.addTable(table, { subjects: tableSubjects });
  return stack;
}

/** Synthesis takes longer than a run. */
const templates = new Map<string, object>();

/** An enforcer that erases the subject `user` from the group `sessions` and the table `carts`. */
export class ErasureScene extends EnforcerAccount {
  /** Ann and Bob are in every store, except in an Iceberg table. */
  static async with(declared: Declared = {}, names = ['ann', 'bob']): Promise<ErasureScene> {
    const scene = new ErasureScene();
    await scene.declare(declared);
    const stores = declared.tableFormat === TableFormat.ICEBERG ? ['online', 'table'] : undefined;
    for (const name of names) await scene.shop.write(name, stores);
    scene.clock.advance(3_600_000);
    return scene;
  }

  readonly shop = new Shop(this);

  declare(declared: Declared): Promise<void> {
    const key = inspect(declared, { depth: 4 });
    if (!templates.has(key)) templates.set(key, templateOf(stackWith(declared)));
    return this.deploy(templates.get(key)!);
  }

  get workBucket() {
    return [...this.s3.buckets].find(([name]) => name.startsWith('enforcer'))![1];
  }

  submit(names: string[], reference = 'DSAR-1', more: object = {}): string {
    const key = `erasure/requests/${reference}/user.json`;
    this.workBucket.put(
      key,
      JSON.stringify({ formatVersion: 1, reference, subject: 'user', identifiers: names.map(id), ...more }),
    );
    return key;
  }

  /** Runs once a day, the first time after `wait` days. */
  async runDaily(runs: number, wait = 1): Promise<void> {
    for (let run = 0; run < runs; run++) {
      this.clock.advance((run === 0 ? wait : 1) * DAY);
      await this.run();
    }
  }

  receipts(reference = 'DSAR-1'): Receipt[] {
    return this.objects('receipts/').flatMap(([key, body]) =>
      key.includes(`/${reference}/`) ? [JSON.parse(body)] : [],
    );
  }

  /** The request's status, and then each store's with its counts. */
  status(reference?: string): string[] {
    const [{ status, stores }] = this.receipts(reference) as [Receipt];
    return [status, ...stores.map((one) => `${one.store} ${one.status} ${one.found}/${one.erased}/${one.left}`)];
  }

  /** The rules that need attention after the last run. */
  get alarms(): string[] {
    const [, body] = this.objects('receipts/').find(([key]) => key.split('/').length === 2)!;
    return JSON.parse(body).findings.map(({ rule }: any) => rule);
  }

  /** The messages about erasures since the last call. */
  takeMessages() {
    return this.runtime.sns.messages.splice(0).filter(({ subject }) => subject.includes('erasure'));
  }

  /** Everything that outlives a request, or that someone without access to it can read. */
  get visibleText(): string {
    const objects = ['reports/', 'state/', 'receipts/', 'work/'].flatMap((prefix) => this.objects(prefix).flat());
    const messages = JSON.stringify(this.runtime.sns.messages);
    return [...objects, ...this.runtime.log, ...this.runtime.history, ...this.athena.statements, messages].join('\n');
  }

  command(...args: string[]) {
    return runCommand(this.clock, [this], args);
  }
}

import '../support/setup';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import type { Report, TargetReport } from '../../lib/core/report';
import { dateOf } from '../../lib/core/time';
import { ROOT, runNode, type Outcome } from '../support/run';
import { DEMO_GROUP, DemoData } from './demo-data';
import { Rehearsal } from './rehearsal';
import { DAY, SkippingClock } from './skipping-clock';

const APP = 'node --import tsx examples/retention/app.ts';
/** The story starts this long ago, so that it ends today. */
const STORY_DAYS = 24;
/** A little over a day, so that a waiting period of 3 days is always over at the third run. */
const DAYS_BETWEEN_RUNS = 1.0001;
/** A request stays open until late rows have had their time. */
const ERASURE_DAYS = 10;
const HISTORY_DAYS = 80;
const STORES = ['online', 'offline', 'table'];
const REFERENCE = 'DSAR-1042';

const say = (label: string, text: string) => console.log(`    ${`${label}:`.padEnd(17)}${text}`);
const quote = (text: string) => console.log(text.trimEnd().replace(/^/gm, '    | ').replace(/ +$/gm, ''));

class Demo {
  private readonly data: DemoData;
  private day = 0;
  /** A date after the time that DynamoDB is allowed for the old items. */
  private cleanSince = '';

  constructor(
    private readonly rehearsal: Rehearsal,
    private readonly clock: SkippingClock,
  ) {
    this.data = new DemoData(rehearsal, clock);
  }

  /** Each step's title, and what it does. */
  steps(htmlFile: string): Record<string, () => Promise<void>> {
    return {
      'Deploy with a limit of 90 days, and write 80 days of data: cdk deploy': async () => {
        await this.deploy();
        this.data.writeCustomers();
        for (let daysAgo = HISTORY_DAYS - 1; daysAgo >= 0; daysAgo--) await this.data.writeDay(daysAgo);
        await this.run();
        await this.runDays(4);
        await this.showData(90);
      },
      'Promise "gone within 30 days": cdk deploy -c goneWithinDays=30': async () => {
        const { code, stderr } = await this.cdkDeploy('goneWithinDays=30');
        const error = /The data in the feature group's online store.+?at most \d+ days\./.exec(stderr);
        if (code === 0 || !error) throw new Error(`The promise was not refused.\n${stderr}`);
        say('refused', error[0]);
      },
      'Take that limit. Old data keeps its expiry: cdk deploy -c goneWithinDays=30 -c ttlDays=22': async () => {
        await this.deploy('goneWithinDays=30', 'ttlDays=22');
        this.data.itemTtlDays = 22;
        await this.showData(22);
      },
      'The next run deletes nothing, and sends this message': async () => {
        await this.runDays(1);
        const { subject, body } = this.rehearsal.enforcers.sns.messages.at(-1)!;
        quote(`Subject: ${subject}\n\n${body}`);
      },
      'The waiting period passes': async () => {
        for (let days = 0; days < 3; days++) this.showChanges(await this.runDays(1));
        this.cleanSince = dateOf(this.clock.now() + 10 * DAY);
        await this.showData(22);
      },
      'Someone changes the TTL by hand': async () => {
        const OnlineStoreConfig = { TtlDuration: { Unit: 'Weeks' as const, Value: 52 } };
        await this.rehearsal.sagemaker.updateFeatureGroup({ FeatureGroupName: DEMO_GROUP, OnlineStoreConfig });
        await this.showTtl();
        const [{ findings }] = await this.runDays(1);
        say(`day ${this.day}`, findings.find(({ rule }) => rule === 'ttl-drift-repaired')!.text);
        await this.showTtl();
      },
      [`Erase one person: feature-ttl erase --ids FILE --subject user --reference ${REFERENCE} --submit`]: async () => {
        const { user } = this.data.visits.findLast(({ hasCart }) => hasCart)!;
        const file = join(this.rehearsal.folder, 'ids.txt');
        writeFileSync(file, `${user}\n`);
        await this.command('erase', '--ids', file, '--subject', 'user', '--reference', REFERENCE, '--submit');
        await this.runDays(ERASURE_DAYS);
        say(`day ${this.day}`, `feature-ttl report --erasure ${REFERENCE}`);
        quote(await this.command('report', '--erasure', REFERENCE));
        await this.showErased(user);
      },
      'Ask about the last week: feature-ttl report --since DATE --html FILE': async () => {
        await this.runDays(STORY_DAYS - this.day);
        await this.writeReport(htmlFile);
      },
    };
  }

  private cdkDeploy(...context: string[]): Promise<Outcome> {
    const { rehearsal } = this;
    const options = ['--app', APP, '--output', join(rehearsal.folder, 'cdk.out'), '--require-approval=never'];
    return rehearsal.cdk('deploy', ...options, ...context.flatMap((one) => ['-c', one]));
  }

  private async deploy(...context: string[]): Promise<void> {
    const { code, stderr } = await this.cdkDeploy(...context);
    if (code !== 0) throw new Error(`The deployment failed.\n${stderr}`);
    say('stack', this.rehearsal.account.stacks[0].status);
    await this.showTtl();
  }

  /** Each day has its writes and one scheduled run. Resolves to the last run's reports. */
  private async runDays(days: number): Promise<TargetReport[]> {
    this.clock.advance(DAYS_BETWEEN_RUNS * DAY);
    this.day++;
    await this.data.writeDay(0);
    const reports = await this.run();
    return days > 1 ? this.runDays(days - 1) : reports;
  }

  private async run(): Promise<TargetReport[]> {
    const { enforcers } = this.rehearsal;
    const execution = enforcers.start();
    await execution.ended;
    if (execution.error) throw execution.error;
    if (enforcers.denied.length > 0) throw new Error(enforcers.denied.join('\n'));
    this.data.removeExpiredItems();
    const targets = this.reports().flatMap(({ caller, targets }) => (caller === execution.arn ? targets : []));
    return STORES.map((store) => targets.find((target) => target.store === store)!);
  }

  private reports(): Report[] {
    const { s3 } = this.rehearsal.account.data;
    return [...s3.buckets.keys()].flatMap((name) => {
      const keys = s3
        .bucket(name)
        .keys()
        .filter((key) => key.startsWith('reports/'));
      return keys.map((key) => JSON.parse(String(s3.bucket(name).current(key)!.body)));
    });
  }

  private async command(...args: string[]): Promise<string> {
    const bin = join(ROOT, 'dist', 'cli', 'feature-ttl.js');
    const { code, stdout, stderr } = await runNode([bin, ...args], { env: this.rehearsal.environment });
    if (code !== 0) throw new Error(`${stdout}${stderr}${this.rehearsal.account.violations.join('\n')}`);
    return stdout;
  }

  private async writeReport(file: string): Promise<void> {
    mkdirSync(dirname(file), { recursive: true });
    const stdout = await this.command('report', '--since', this.cleanSince, '--html', file);
    say('page', relative('.', file));
    const verdict = stdout.trim().split('\n\n').at(-1)!;
    console.log(`\n${verdict}`);
  }

  private showChanges([online, offline, table]: TargetReport[]): void {
    const [records, files, items] = [online.figures?.deleted, offline.figures?.deleted, table.figures?.repaired];
    const changes = `deleted ${records} records and ${files} offline files, made ${items} carts expire`;
    say(`day ${this.day}`, records || files || items ? changes : 'waiting');
  }

  /** The others are those whom the limit of 22 days has not reached yet. */
  private async showErased(person: string): Promise<void> {
    const others = this.data.visits.filter(({ user, time }) => user !== person && this.clock.now() - time < 22 * DAY);
    for (const [store, users] of Object.entries(await this.data.users())) {
      const expected = others.filter(({ hasCart }) => hasCart || store !== 'table carts');
      if (users.includes(person)) throw new Error(`The person is still in the ${store}.`);
      if (!expected.every(({ user }) => users.includes(user))) throw new Error(`Others are gone from the ${store}.`);
      say(store, `the person is gone, and all ${expected.length} others are there`);
    }
    if (this.data.isInS3(person)) throw new Error('The person is still in S3.');
  }

  private async showTtl(): Promise<void> {
    say('live TTL', (await this.rehearsal.liveTtl(DEMO_GROUP))!);
  }

  private async showData(limitDays: number): Promise<void> {
    for (const [store, ages] of Object.entries(await this.data.ages())) {
      const old = ages.filter((age) => age > limitDays).length;
      say(store, `${String(ages.length).padStart(3)}, of which ${old} are over ${limitDays} days old`);
    }
    const { count, withExpiry } = this.data.customers();
    say(
      'table customers',
      `${String(count).padStart(3)}, of which ${withExpiry} have an expiry: they are not selected`,
    );
  }
}

async function main(): Promise<void> {
  const htmlFile = resolve(process.argv[2] ?? join(ROOT, 'build', 'demo-report.html'));
  console.log(
    'The CDK CLI deploys examples/retention to a stand-in for AWS on 127.0.0.1. Nothing leaves this machine.',
  );
  const clock = new SkippingClock(STORY_DAYS * DAYS_BETWEEN_RUNS);
  const assumptions = { createSeconds: 0, updateSeconds: 0, ttlDelaySeconds: 0 };
  const rehearsal = await Rehearsal.start({ skipsValidation: true, clock, assumptions });
  try {
    const steps = Object.entries(new Demo(rehearsal, clock).steps(htmlFile));
    for (const [index, [title, run]] of steps.entries()) {
      console.log(`\n${index + 1}/${steps.length} ${title}`);
      await run();
    }
  } finally {
    await rehearsal.stop();
  }
}

void main();

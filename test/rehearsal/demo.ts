import '../support/setup';
import { mkdirSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import type { Report, TargetReport } from '../../lib/core/report';
import { ROOT, runNode } from '../support/run';
import { DEMO_GROUP, DemoData } from './demo-data';
import { Rehearsal } from './rehearsal';
import { SkippingClock } from './skipping-clock';

const APP = 'node --import tsx examples/retention/app.ts';
/** The story starts this long ago, so that it ends today. */
const STORY_DAYS = 10;
/** A little over a day, so that a waiting period of 3 days is always over at the third run. */
const DAYS_BETWEEN_RUNS = 1.0001;
const HISTORY_DAYS = 80;
const STORES = ['online', 'offline', 'table'];

const say = (label: string, text: string) => console.log(`    ${`${label}:`.padEnd(17)}${text}`);

class Demo {
  private readonly data: DemoData;
  private day = 0;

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
      'Shorten it to 30 days. Old data keeps its expiry: cdk deploy -c ttlDays=30': async () => {
        await this.deploy('ttlDays=30');
        this.data.itemTtlDays = 30;
        await this.showData(30);
      },
      'The next run warns, and deletes nothing': async () => {
        const [online] = await this.runDays(1);
        this.showFinding(online, 'deletions-start');
        await this.showData(30);
      },
      'The waiting period passes': async () => {
        for (let days = 0; days < 3; days++) this.showChanges(await this.runDays(1));
        await this.showData(30);
      },
      'Someone changes the TTL by hand': async () => {
        const OnlineStoreConfig = { TtlDuration: { Unit: 'Weeks' as const, Value: 52 } };
        await this.rehearsal.sagemaker.updateFeatureGroup({ FeatureGroupName: DEMO_GROUP, OnlineStoreConfig });
        await this.showTtl();
        const [online] = await this.runDays(1);
        this.showFinding(online, 'ttl-drift-repaired');
        await this.showTtl();
      },
      'Write the report: feature-ttl report --html': async () => {
        await this.runDays(STORY_DAYS - this.day);
        await this.writeReport(htmlFile);
      },
      'Remove the enforcer: cdk deploy -c ttlDays=30 -c enforcer=none': async () => {
        await this.deploy('ttlDays=30', 'enforcer=none');
        const machines = [...this.rehearsal.account.resources].filter(({ type }) => type.endsWith('StateMachine'));
        say('state machines', String(machines.length));
        say('reports kept', String(this.reports().length));
        await this.showData(30);
      },
    };
  }

  private async deploy(...context: string[]): Promise<void> {
    const { rehearsal } = this;
    const options = ['--app', APP, '--output', join(rehearsal.folder, 'cdk.out'), '--require-approval=never'];
    const { code, stderr } = await rehearsal.cdk('deploy', ...options, ...context.flatMap((one) => ['-c', one]));
    if (code !== 0) throw new Error(`The deployment failed.\n${stderr}`);
    say('stack', rehearsal.account.stacks[0].status);
    await this.showTtl();
  }

  /** Each day has its writes and one scheduled run. Resolves to the last run's reports. */
  private async runDays(days: number): Promise<TargetReport[]> {
    this.clock.skip(DAYS_BETWEEN_RUNS);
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

  private async writeReport(file: string): Promise<void> {
    mkdirSync(dirname(file), { recursive: true });
    const command = [join(ROOT, 'dist', 'cli', 'feature-ttl.js'), 'report', '--html', file];
    const { code, stderr } = await runNode(command, { env: this.rehearsal.environment });
    // 2 means that the report has findings.
    if (code !== 0 && code !== 2) throw new Error(`${stderr}${this.rehearsal.account.violations.join('\n')}`);
    say(`day ${this.day}`, `${this.reports().length} stored reports, as one page`);
  }

  private showFinding({ findings }: TargetReport, rule: string): void {
    say(`alarm on day ${this.day}`, findings.find((finding) => finding.rule === rule)!.text);
  }

  private showChanges([online, offline, table]: TargetReport[]): void {
    const [records, files, items] = [online.figures?.deleted, offline.figures?.deleted, table.figures?.repaired];
    const changes = `deleted ${records} records and ${files} offline files, made ${items} carts expire`;
    say(`day ${this.day}`, records || files || items ? changes : 'waiting');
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
  const startedAt = Date.now();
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
  console.log(`\nDone in ${Math.round((Date.now() - startedAt) / 1_000)} s. Open ${relative('.', htmlFile)}`);
}

void main();

import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CloudFormation, paginateListStackResources } from '@aws-sdk/client-cloudformation';
import { S3 } from '@aws-sdk/client-s3';
import {
  ResourceNotFound,
  SageMaker,
  type CreateFeatureGroupRequest,
  type DescribeFeatureGroupResponse,
} from '@aws-sdk/client-sagemaker';
import { App, Stack } from 'aws-cdk-lib';
import { Backoff } from '../../lambda/custom-resource/time';
import { fromTtlDuration } from '../../lib/core/ttl-duration';
import { listAll } from '../../lib/engine/concurrency';
import { ignoring } from '../../lib/engine/errors';
import { Objects } from '../../lib/stores/offline/objects';
import { pagesOf } from '../../lib/stores/offline/versions';
import { runCdk } from '../support/run';

/** AWS says that a write reaches the offline store within 15 minutes. Nothing else takes longer. */
export const PATIENCE_MS = 25 * 60_000;

export const KEYS = { RecordIdentifierFeatureName: 'id', EventTimeFeatureName: 'time' };
export const FEATURES = ['id', 'time', 'value'].map((FeatureName) => ({ FeatureName, FeatureType: 'String' as const }));

/** One run against an account: it names all that it makes uniquely, and can remove it all. */
export class Trial {
  readonly sagemaker: SageMaker;
  isInterrupted = false;

  private readonly cloudFormation: CloudFormation;
  private readonly prefix = `ttl-trial-${randomUUID().slice(0, 8)}`;
  private readonly folder = mkdtempSync(join(tmpdir(), 'ttl-trial-'));
  private readonly stacks = new Set<string>();
  private readonly groups = new Set<string>();
  private readonly others = new Map<string, () => Promise<unknown>>();

  constructor(readonly env: { account: string; region: string }) {
    this.sagemaker = new SageMaker({ region: env.region });
    this.cloudFormation = new CloudFormation({ region: env.region });
  }

  nameOf(label: string): string {
    return `${this.prefix}-${label}`;
  }

  /** Deploys a stack with the CDK CLI. Resolves to why it failed, if it did. */
  deploy(label: string, build: (stack: Stack) => unknown, ...args: string[]): Promise<string | undefined> {
    return this.change(label, build, 'deploy', '--require-approval=never', ...args);
  }

  /** Runs a command of the CDK CLI that creates or changes a stack. Resolves to why it failed, if it did. */
  async change(label: string, build: (stack: Stack) => unknown, ...args: string[]): Promise<string | undefined> {
    this.stopIfInterrupted();
    this.stacks.add(label);
    const app = new App({ outdir: mkdtempSync(join(this.folder, 'assembly-')) });
    build(new Stack(app, this.nameOf(label), { env: this.env }));
    const { code, stderr } = await runCdk([...args, '--app', app.synth().directory], process.env);
    return code === 0
      ? undefined
      : (/_FAILED +\|[^|]+\| (.+)/.exec(stderr)?.[1] ?? stderr.trim().split('\n').slice(-3).join(' '));
  }

  /** A deployed stack's outputs, by their keys. */
  async outputs(label: string): Promise<Record<string, string>> {
    const { Stacks } = await this.cloudFormation.describeStacks({ StackName: this.nameOf(label) });
    return Object.fromEntries(
      (Stacks?.[0].Outputs ?? []).map(({ OutputKey, OutputValue }) => [OutputKey, OutputValue]),
    );
  }

  /** The physical ids of a stack's resources of one type. */
  async resources(label: string, type: string): Promise<string[]> {
    const pages = paginateListStackResources({ client: this.cloudFormation }, { StackName: this.nameOf(label) });
    const all = await listAll(pages, (page) => page.StackResourceSummaries);
    return all.flatMap((one) => (one.ResourceType === type && one.PhysicalResourceId) || []);
  }

  /** For what no stack removes. `remove` runs after the stacks are destroyed. If it fails, `what` is listed as left over. */
  alsoRemove(what: string, remove: () => Promise<unknown>): void {
    this.others.set(what, remove);
  }

  stopIfInterrupted(): void {
    if (this.isInterrupted) throw new Error('Interrupted.');
  }

  async waitUntil(what: string, isTrue: () => Promise<boolean>): Promise<void> {
    const polling = new Backoff(Date.now() + PATIENCE_MS);
    while (!(await isTrue())) {
      this.stopIfInterrupted();
      await polling.pauseOr(new Error(`Gave up waiting for ${what}.`));
    }
  }

  /** Starts to create a group with the SDK. */
  async create(label: string, request: Partial<CreateFeatureGroupRequest> = {}): Promise<string> {
    this.stopIfInterrupted();
    const FeatureGroupName = this.nameOf(label);
    this.groups.add(FeatureGroupName);
    const OnlineStoreConfig = { EnableOnlineStore: true };
    await this.sagemaker.createFeatureGroup({
      FeatureGroupName,
      ...KEYS,
      FeatureDefinitions: FEATURES,
      OnlineStoreConfig,
      ...request,
    });
    return FeatureGroupName;
  }

  /** The group's description, once it is neither being created nor updated. */
  async idle(FeatureGroupName: string): Promise<DescribeFeatureGroupResponse> {
    const polling = new Backoff(Date.now() + PATIENCE_MS);
    for (;;) {
      const live = await this.sagemaker.describeFeatureGroup({ FeatureGroupName });
      if (live.FeatureGroupStatus !== 'Creating' && live.LastUpdateStatus?.Status !== 'InProgress') return live;
      await polling.pauseOr(new Error(`${FeatureGroupName} stayed busy.`));
    }
  }

  async liveTtl(name: string): Promise<string> {
    return String(fromTtlDuration((await this.idle(name)).OnlineStoreConfig?.TtlDuration));
  }

  /** Tries to remove everything, whatever fails. Resolves to what may be left. */
  async cleanUp(): Promise<string[]> {
    const left: string[] = [];
    for (const label of this.stacks) {
      // SageMaker can write to a bucket after it was emptied, so there are two attempts.
      await this.destroy(label)
        .catch(() => this.destroy(label))
        .catch((error) => left.push(`the stack ${this.nameOf(label)} (${error.message})`));
    }
    for (const [what, remove] of this.others) await remove().catch((error) => left.push(`${what} (${error})`));
    for (const FeatureGroupName of this.groups) {
      try {
        await this.idle(FeatureGroupName);
        await this.sagemaker.deleteFeatureGroup({ FeatureGroupName });
      } catch (error) {
        if (!(error instanceof ResourceNotFound)) left.push(`the feature group ${FeatureGroupName} (${error})`);
      }
    }
    rmSync(this.folder, { recursive: true, force: true });
    return left;
  }

  /** It empties the buckets itself, because the function behind `autoDeleteObjects` would leave its log group. */
  private async destroy(label: string): Promise<void> {
    const StackName = this.nameOf(label);
    // After Ctrl-C, CloudFormation goes on with the deployment.
    if (!(await this.idleStack(StackName))) return;
    // If this fails, the rest of the stack can still go.
    await this.emptyBuckets(label).catch((error) => console.error(`Empty the buckets of ${StackName}: ${error}`));
    await this.cloudFormation.deleteStack({ StackName });
    const left = await this.idleStack(StackName);
    if (left) throw new Error(left.StackStatusReason ?? left.StackStatus);
  }

  /** The stack's description once no operation is in progress, or undefined if it doesn't exist. */
  private async idleStack(StackName: string) {
    const polling = new Backoff(Date.now() + PATIENCE_MS);
    for (;;) {
      const found = await this.cloudFormation.describeStacks({ StackName }).catch(ignoring('ValidationError'));
      const stack = found?.Stacks?.[0];
      // A stack whose first change set was never executed stays in REVIEW_IN_PROGRESS.
      if (!/(?<!REVIEW)_IN_PROGRESS$/.test(stack?.StackStatus ?? '')) return stack;
      await polling.pauseOr(new Error(`${StackName} stayed busy.`));
    }
  }

  private async emptyBuckets(label: string): Promise<void> {
    const s3 = new S3({ region: this.env.region });
    for (const bucket of await this.resources(label, 'AWS::S3::Bucket')) {
      const pages = pagesOf(s3, { bucket, prefix: '', byFolder: false });
      const versions = await listAll(pages, (page) => page.versions).catch(ignoring('NoSuchBucket'));
      for (const version of versions ?? []) await new Objects(s3, bucket).deleteVersion(version);
    }
  }
}

export function report(question: string, answer: string): void {
  console.log(`  ${question}: ${answer}`);
}

/** "accepted", or the error with which `call` was refused. */
export function outcomeOf(call: Promise<unknown>): Promise<string> {
  return call.then(
    () => 'accepted',
    (error) => `refused (${error})`,
  );
}

import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import {
  ResourceNotFound,
  SageMaker,
  type CreateFeatureGroupRequest,
  type DescribeFeatureGroupResponse,
} from '@aws-sdk/client-sagemaker';
import { App, Stack } from 'aws-cdk-lib';
import { Backoff } from '../../lambda/custom-resource/time';
import { fromTtlDuration } from '../../lib/core/ttl-duration';
import { runCdk } from '../support/run';

export const PATIENCE_MS = 20 * 60_000;

export const KEYS = { RecordIdentifierFeatureName: 'id', EventTimeFeatureName: 'time' };
export const FEATURES = ['id', 'time', 'value'].map((FeatureName) => ({ FeatureName, FeatureType: 'String' as const }));

/** One run against an account: it names all that it makes uniquely, and can remove it all. */
export class Trial {
  readonly sagemaker: SageMaker;
  isInterrupted = false;

  private readonly prefix = `ttl-trial-${randomUUID().slice(0, 8)}`;
  private readonly folder = mkdtempSync(join(tmpdir(), 'ttl-trial-'));
  private readonly stacks = new Set<string>();
  private readonly groups = new Set<string>();
  private readonly preparations = new Map<string, () => Promise<unknown>>();

  constructor(readonly env: { account: string; region: string }) {
    this.sagemaker = new SageMaker({ region: env.region });
  }

  nameOf(label: string): string {
    return `${this.prefix}-${label}`;
  }

  /** Deploys a stack with the CDK CLI. Resolves to why it failed, if it did. */
  async deploy(label: string, build: (stack: Stack) => unknown, ...args: string[]): Promise<string | undefined> {
    if (this.isInterrupted) throw new Error('Interrupted.');
    this.stacks.add(label);
    const { code, stderr } = await this.cdk(label, build, 'deploy', '--require-approval=never', ...args);
    return code === 0
      ? undefined
      : (/_FAILED +\|[^|]+\| (.+)/.exec(stderr)?.[1] ?? stderr.trim().split('\n').slice(-3).join(' '));
  }

  /** A deployed stack's outputs, by their keys. */
  async outputs(label: string): Promise<Record<string, string>> {
    const cloudFormation = new CloudFormation({ region: this.env.region });
    const { Stacks } = await cloudFormation.describeStacks({ StackName: this.nameOf(label) });
    return Object.fromEntries(
      (Stacks?.[0].Outputs ?? []).map(({ OutputKey, OutputValue }) => [OutputKey, OutputValue]),
    );
  }

  /** `remove` runs before the stacks are destroyed. If it fails, `what` is listed as left over. */
  beforeCleanUp(what: string, remove: () => Promise<unknown>): void {
    this.preparations.set(what, remove);
  }

  /** Starts to create a group with the SDK. */
  async create(label: string, request: Partial<CreateFeatureGroupRequest> = {}): Promise<string> {
    if (this.isInterrupted) throw new Error('Interrupted.');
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
    for (const [what, remove] of this.preparations) await remove().catch((error) => left.push(`${what} (${error})`));
    for (const label of this.stacks) {
      const { code } = await this.cdk(label, () => {}, 'destroy', '--force');
      if (code !== 0) left.push(`the stack ${this.nameOf(label)}`);
    }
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

  private cdk(label: string, build: (stack: Stack) => unknown, ...args: string[]) {
    const app = new App({ outdir: mkdtempSync(join(this.folder, 'assembly-')) });
    build(new Stack(app, this.nameOf(label), { env: this.env }));
    return runCdk([...args, '--app', app.synth().directory], process.env);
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

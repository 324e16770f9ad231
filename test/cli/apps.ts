import { readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { FeatureGroupWithTtl, FeatureType, Ttl, type FeatureGroupWithTtlProps } from '../../lib';
import { resolve, type Scope } from '../rehearsal/intrinsics';
import { ACCOUNT } from '../support/account';
import type { FakeStack } from '../support/fake-stacks';
import type { World } from './world';

/** Fills the stack `Shop`, and may add others to the app. */
export type Build = (stack: Stack, app: App) => unknown;

export const FEATURES = [
  { name: 'id', type: FeatureType.STRING },
  { name: 'at', type: FeatureType.FRACTIONAL },
  { name: 'clicks', type: FeatureType.INTEGRAL },
];

export function sessions(scope: Construct, props: Partial<FeatureGroupWithTtlProps> = {}, id = 'Sessions') {
  return new FeatureGroupWithTtl(scope, id, {
    featureGroupName: 'sessions',
    features: FEATURES,
    recordIdentifierFeatureName: 'id',
    eventTimeFeatureName: 'at',
    ttl: Ttl.days(90),
    ...props,
  });
}

export function synth(world: World, build: Build) {
  const outdir = join(world.folder, 'cdk.out');
  rmSync(outdir, { recursive: true, force: true });
  const context = { 'aws:cdk:enable-path-metadata': true, 'aws:cdk:enable-asset-metadata': true };
  const app = new App({ outdir, context });
  build(new Stack(app, 'Shop'), app);
  return app.synth();
}

/** Synthesizes the app and runs `plan`. `only` is the one entry, if there is just one. */
export async function plan(world: World, build: Build, ...args: string[]) {
  synth(world, build);
  const result = await world.json('plan', ...args);
  const entries = result.entries.map((entry: any) => ({
    ...entry,
    rules: entry.reasons.map(({ rule }: any) => rule),
    said: entry.reasons.flatMap(({ text, advice }: any) => [text, advice ?? '']).join(' '),
  }));
  return { ...result, entries, only: entries.length === 1 ? entries[0] : undefined };
}

/** Puts the world in the state that a first deployment of the app leaves, without running the CDK CLI. */
export async function deploy(world: World, build: Build, parameters: Record<string, string> = {}): Promise<void> {
  for (const { stackName, templateFullPath } of synth(world, build).stacksRecursively) {
    await deployStack(world, stackName, templateFullPath, parameters);
  }
}

/** Makes the deployed templates read as `GetTemplate` returns them, with "?" for each character outside ASCII. */
export function loseNonAscii(world: World): void {
  for (const stack of world.account.stacks.values()) stack.body = stack.body.replace(/[^\p{ASCII}]/gu, '?');
}

async function deployStack(world: World, name: string, file: string, passed: Record<string, any>): Promise<void> {
  const body = readFileSync(file, 'utf8');
  const { Resources = {}, Parameters = {}, Outputs = {} } = JSON.parse(body);
  const parameters = Object.fromEntries(
    Object.entries<any>(Parameters).map(([key, one]) => [key, passed[key] ?? one.Default]),
  );
  const values: Record<string, string> = {
    'AWS::AccountId': ACCOUNT,
    'AWS::Region': 'us-east-1',
    'AWS::Partition': 'aws',
    'AWS::StackId': name,
    'AWS::URLSuffix': 'amazonaws.com',
    ...parameters,
  };
  const physicalId = (id: string): string => {
    const { Type, Properties: own = {} } = Resources[id];
    const given = Type.startsWith('AWS::') && (own.FeatureGroupName ?? own.TableName ?? own.BucketName ?? own.RoleName);
    return given ? resolve(given, scope) : `${name}-${id.slice(0, 20)}`.toLowerCase();
  };
  const scope: Scope = {
    ref: (id) => (id === 'AWS::NoValue' ? undefined : (values[id] ?? physicalId(id))),
    attribute: (id) =>
      `arn:aws:${Resources[id].Type === 'AWS::KMS::Key' ? `kms:us-east-1:${ACCOUNT}:key` : `iam::${ACCOUNT}:role`}/${physicalId(id)}`,
    importValue: (exported) => world.account.stacks.exports.get(exported),
  };

  const stack: FakeStack = { name, status: 'CREATE_COMPLETE', body, parameters, resources: [] };
  world.account.stacks.set(name, stack);
  for (const [id, { Type, Properties, Metadata }] of Object.entries<any>(Resources)) {
    stack.resources.push({ LogicalResourceId: id, PhysicalResourceId: physicalId(id), ResourceType: Type });
    const properties = resolve(withoutStackOutputs(Properties ?? {}), scope);
    if (Type === 'AWS::SageMaker::FeatureGroup') {
      const duration = properties.OnlineStoreConfig?.TtlDuration;
      if (duration) duration.Value = Number(duration.Value);
      await world.sagemaker.createFeatureGroup(properties);
    } else if (Type === 'Custom::FeatureGroupTtl') {
      const { FeatureGroupName, CollectionFeatures: FeatureAdditions, StorageType } = properties;
      if (FeatureAdditions) await world.sagemaker.updateFeatureGroup({ FeatureGroupName, FeatureAdditions });
      if (StorageType)
        await world.sagemaker.updateFeatureGroup({ FeatureGroupName, OnlineStoreConfig: { StorageType } });
    } else if (Type.startsWith('AWS::DynamoDB::')) {
      Object.assign(world.account.createTable(physicalId(id), properties).description, properties);
    } else if (Type === 'AWS::CloudFormation::Stack') {
      await deployStack(
        world,
        physicalId(id),
        join(dirname(file), Metadata['aws:asset:path']),
        properties.Parameters ?? {},
      );
    }
  }
  for (const [key, { Export, Value }] of Object.entries<any>(Outputs)) {
    world.account.stacks.exports.set(Export?.Name ?? key, resolve(Value, scope));
  }
}

/** `deployStack` keeps plain outputs among the exports, which `resolve` can read. */
function withoutStackOutputs(value: object): object {
  return JSON.parse(JSON.stringify(value), (_, item) =>
    item?.['Fn::GetStackOutput'] ? { 'Fn::ImportValue': item['Fn::GetStackOutput'].OutputName } : item,
  );
}

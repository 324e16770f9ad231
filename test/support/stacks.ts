import { Annotations as CoreAnnotations, App, aws_sagemaker as sagemaker, Stack, type StackProps } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import type { Construct } from 'constructs';
import { FeatureGroupWithTtl, FeatureType, Ttl } from '../../lib';

export const GROUP = 'AWS::SageMaker::FeatureGroup';
export const TTL_RESOURCE = 'Custom::FeatureGroupTtl';

export const SCHEMA = {
  features: [
    { name: 'user_id', type: FeatureType.STRING },
    { name: 'event_time', type: FeatureType.STRING },
    { name: 'clicks', type: FeatureType.INTEGRAL },
  ],
  recordIdentifierFeatureName: 'user_id',
  eventTimeFeatureName: 'event_time',
};

export function newStack(props: StackProps = {}, context: Record<string, unknown> = {}): Stack {
  return new Stack(new App({ context }), 'Shop', props);
}

/** A group with a TTL of 30 days. `props` is untyped so that a test can pass what plain JavaScript could. */
export function addGroup(scope: Construct, props: object = {}, id = 'Sessions'): FeatureGroupWithTtl {
  return new FeatureGroupWithTtl(scope, id, { ...SCHEMA, ttl: Ttl.days(30), ...props });
}

/** A `CfnFeatureGroup` named after its id. A null `online` leaves the online store out. */
export function addRawGroup(scope: Construct, online: object | null = { EnableOnlineStore: true }, id = 'Raw') {
  return new sagemaker.CfnFeatureGroup(scope, id, {
    ...SCHEMA,
    featureGroupName: id.toLowerCase(),
    featureDefinitions: SCHEMA.features.map(({ name, type }) => ({ featureName: name, featureType: type })),
    onlineStoreConfig: online ?? undefined,
  });
}

/** The schema's features, and more. */
export function withFeatures(...more: unknown[]) {
  return { features: [...SCHEMA.features, ...more] };
}

export function templateOf(stack: Stack): any {
  return Template.fromStack(stack).toJSON();
}

/** The template of a new stack with one group. */
export function templateWith(props: object = {}): any {
  const stack = newStack();
  addGroup(stack, props);
  return templateOf(stack);
}

export function entriesOf(template: any, type: string): [string, any][] {
  return Object.entries<any>(template.Resources ?? {}).filter(([, { Type }]) => Type === type);
}

export function resourcesOf(template: any, type: string): any[] {
  return entriesOf(template, type).map(([, resource]) => resource);
}

/** The one resource of this type whose logical id starts with `prefix`. */
export function only(template: any, type: string, prefix = ''): any {
  const found = entriesOf(template, type).filter(([id]) => id.startsWith(prefix));
  if (found.length !== 1) throw new Error(`Expected one ${type}, but found ${found.map(([id]) => id)}.`);
  return found[0]![1];
}

/** Turns joins and references into text such as `arn:${AWS::Partition}:s3:::${Bucket.Arn}`, without id hashes. */
export function readable(value: any): any {
  if (Array.isArray(value)) return value.map(readable);
  if (typeof value !== 'object' || value === null) return value;
  if (value['Fn::Join']) return readable(value['Fn::Join'][1]).join(value['Fn::Join'][0]);
  const name = value.Ref ?? value['Fn::GetAtt']?.join('.') ?? value['Fn::ImportValue'];
  if (name) return `\${${name.replace(/[0-9A-F]{8}(?=\.|$)/, '')}}`;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, readable(item)]));
}

/** What the policies attached to a role allow: the resources of each action. */
export function permissionsOf(template: any, rolePrefix: string): Record<string, string[]> {
  const permissions: Record<string, string[]> = {};
  const policies = ['AWS::IAM::Policy', 'AWS::IAM::ManagedPolicy'].flatMap((type) => resourcesOf(template, type));
  for (const { Roles, PolicyDocument } of policies.map(({ Properties }) => Properties)) {
    if (!Roles.some((role: any) => (role.Ref ?? role).startsWith(rolePrefix))) continue;
    for (const { Action, Resource } of readable(PolicyDocument.Statement)) {
      for (const action of [Action].flat()) (permissions[action] ??= []).push(...[Resource].flat());
    }
  }
  return permissions;
}

export function warningsOf(stack: Stack): string[] {
  return Annotations.fromStack(stack)
    .findWarning('*', Match.anyValue())
    .map(({ id, entry }) => `${id}: ${entry.data}`);
}

export function errorsOf(stack: Stack): string[] {
  return Annotations.fromStack(stack)
    .findError('*', Match.anyValue())
    .map(({ id, entry }) => `${id}: ${entry.data}`);
}

/** The ARN of a group in a stack with no `env`, as `readable` writes it. */
export function arnOf(name: string): string {
  return `arn:\${AWS::Partition}:sagemaker:\${AWS::Region}:\${AWS::AccountId}:feature-group/${name}`;
}

/** The problems with which validations stop synthesis. */
export function refusalsOf(stack: Stack): string[] {
  try {
    Template.fromStack(stack);
    return [];
  } catch (error: any) {
    if (!error.message.includes('Validation failed')) throw error;
    return error.message.split('\n').flatMap((line: string) => line.match(/^ {2}(\[.*)/)?.[1] ?? []);
  }
}

export function acknowledge(scope: Construct, id: string): void {
  CoreAnnotations.of(scope).acknowledgeWarning(`cdk-feature-store-ttl:${id}`);
}

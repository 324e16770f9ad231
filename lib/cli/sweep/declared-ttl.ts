import {
  DescribeStacksCommand,
  GetTemplateCommand,
  paginateDescribeStacks,
  type Stack,
} from '@aws-sdk/client-cloudformation';
import { at, compare } from '../../core/compare';
import { FEATURE_GROUP_TYPE, TTL_RESOURCE_TYPE } from '../../core/resource-types';
import type { ResourceDefinition } from '../../core/template';
import type { Ttl } from '../../core/ttl';
import { fromTtlDuration, type ReceivedTtlDuration } from '../../core/ttl-duration';
import { Unknown, unknownsIn } from '../../core/unknown';
import { CONTROL_PLANE_CONCURRENCY, mapConcurrently } from '../../engine/concurrency';
import type { DescribedGroup } from '../../stores/online/describe-group';
import type { Aws } from '../aws';
import { findOwner, ignoreMissingStack } from '../owner';
import { readEnforcer, STATE_MACHINE_TYPE } from '../plan/evaluate/enforcer';
import { EMPTY_STATES } from '../plan/load/deployed';
import { parseTemplate } from '../plan/load/deployed-template';
import { LiveStack } from './live-stack';

/** The TTL that one stack gives to a group. */
export interface Declaration {
  readonly stack: LiveStack;
  readonly ttl: Ttl;
}

/** Finds what the stacks of the group's account and region declare about it. Whatever can't be read is an error. */
export class StackSearch {
  private readonly stacks: Stack[] = [];
  /** Why a stack that gave no TTL may still declare one. */
  private readonly doubts: unknown[] = [];

  public constructor(
    private readonly aws: Aws,
    private readonly group: DescribedGroup,
  ) {}

  /** Reads the stack that holds the group. If that gives no TTL, a `FeatureGroupTtl` in any other stack may. */
  public async findTtls(signal: AbortSignal): Promise<Declaration[]> {
    await this.checkAccount();
    const { FeatureGroupName: name } = this.group;
    const owner = await findOwner(this.aws, [FEATURE_GROUP_TYPE], name);
    const home = owner && (await this.read(await this.describe(owner.stackName), new Map([[owner.logicalId, name]])));
    const doubt = (error: unknown): undefined => void this.doubts.push(error);
    await this.listStacks(signal).catch(doubt);
    const found = home ? this.declarationsIn(home, true) : [];
    if (found.some(hasTtl)) return found.filter(hasTtl);

    const others = this.stacks.filter(({ StackName }) => StackName !== owner?.stackName);
    const stacks = await mapConcurrently(others, CONTROL_PLANE_CONCURRENCY, async (stack) => {
      signal.throwIfAborted();
      return this.read(stack).catch(ignoreMissingStack).catch(doubt);
    });
    found.push(...stacks.flatMap((stack) => (stack ? this.declarationsIn(stack, false) : [])));
    if (found.some(hasTtl)) return found.filter(hasTtl);
    for (const error of this.doubts) throw error;
    return found;
  }

  /** The stack of an enforcer that may enforce the group. That is the one that declares its TTL, or a parent of it. */
  public async findEnforcer(declarations: readonly Declaration[]): Promise<LiveStack | undefined> {
    for (let { stack } of declarations) {
      while (!this.hasEnforcer(stack) && stack.description.ParentId) {
        stack = await this.read(await this.describe(stack.description.ParentId));
      }
      if (this.hasEnforcer(stack)) return stack;
    }
    return undefined;
  }

  /** Only an ARN reaches another account, whose stacks these credentials can't see. */
  private async checkAccount(): Promise<void> {
    const { foundAs, FeatureGroupName, FeatureGroupArn } = this.group;
    const account = FeatureGroupArn.split(':')[4];
    if (foundAs === FeatureGroupName || account === (await this.aws.identity()).account) return;
    throw new Error(`They are in the account ${account}, and the credentials are for another.`);
  }

  private async describe(StackName: string): Promise<Stack> {
    const { Stacks: [stack] = [] } = await this.aws.cloudFormation.send(new DescribeStacksCommand({ StackName }));
    if (stack) return stack;
    throw new Error(`CloudFormation did not describe the stack ${StackName}.`);
  }

  private async listStacks(abortSignal: AbortSignal): Promise<void> {
    const pages = paginateDescribeStacks({ client: this.aws.cloudFormation }, {}, { abortSignal });
    for await (const { Stacks = [] } of pages) {
      this.stacks.push(...Stacks.filter(({ StackStatus = '' }) => !EMPTY_STATES.includes(StackStatus)));
    }
  }

  private async read(stack: Stack, physicalIds?: ReadonlyMap<string | undefined, string>): Promise<LiveStack> {
    const request = new GetTemplateCommand({ StackName: stack.StackName, TemplateStage: 'Processed' });
    const { TemplateBody = '{}' } = await this.aws.cloudFormation.send(request);
    const [, partition, , region, account] = this.group.FeatureGroupArn.split(':');
    const pseudoParameters = { 'AWS::Partition': partition, 'AWS::Region': region, 'AWS::AccountId': account };
    // Parsing is slow, and most stacks have nothing to do with groups.
    const isRelevant = [FEATURE_GROUP_TYPE, TTL_RESOURCE_TYPE, STATE_MACHINE_TYPE].some((type) =>
      TemplateBody.includes(type),
    );
    const template = isRelevant ? parseTemplate(TemplateBody) : {};
    return new LiveStack(template, stack, { pseudoParameters, stacks: this.stacks }, physicalIds);
  }

  private declarationsIn(stack: LiveStack, isOwner: boolean): Declaration[] {
    return stack.resources(FEATURE_GROUP_TYPE, TTL_RESOURCE_TYPE).flatMap(([id, resource]) => {
      const isGroup = resource.Type === FEATURE_GROUP_TYPE;
      const name = isGroup ? stack.ref(id) : stack.evaluate(resource.Properties?.FeatureGroupName);
      if (name instanceof Unknown && (isOwner || !isGroup)) {
        this.doubts.push(new Error(`A group's name in the stack ${stack.name} comes from ${name.source}.`));
      }
      return name === this.group.FeatureGroupName ? [{ stack, ttl: ttlOf(resource, stack) }] : [];
    });
  }

  private hasEnforcer(stack: LiveStack): boolean {
    const mayBeGroup = (store: string, name: unknown): boolean =>
      compare([store, name], ['online', this.group.FeatureGroupName]) !== 'different';
    return stack.resources(STATE_MACHINE_TYPE).some(([, definition]) => {
      const config = readEnforcer({ definition, evaluate: (value) => stack.evaluate(value) });
      if (typeof config !== 'object') return config === 'unreadable';
      return config.mode !== 'REPORT_ONLY' && config.targets.some(({ store, name }) => mayBeGroup(store, name));
    });
  }
}

function hasTtl({ ttl }: Declaration): boolean {
  return !ttl.isNone;
}

function ttlOf({ Type, Condition, Properties }: ResourceDefinition, stack: LiveStack): Ttl {
  // The TTL may be changing, and the enforcer may not have its new limit yet.
  const { StackStatus: status = '' } = stack.description;
  if (/_(IN_PROGRESS|FAILED)$/.test(status)) throw new Error(`The stack ${stack.name} is ${status}.`);
  const path = Type === FEATURE_GROUP_TYPE ? 'OnlineStoreConfig.TtlDuration' : 'TtlDuration';
  const duration = at(stack.evaluate(Properties), path);
  const [unknown] = unknownsIn([stack.exists(Condition), duration]);
  if (unknown) throw new Error(`The TTL in the stack ${stack.name} comes from ${unknown.source}.`);
  return fromTtlDuration(duration as ReceivedTtlDuration | undefined);
}

import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { RehearsedAccount } from './account';
import { walk } from './graph';
import { dependenciesOf, resolve } from './intrinsics';
import { scopeOf } from './template-scope';
import { ACCOUNT, REGION, Unsupported, type Definition, type Properties, type Resource, type Template } from './types';

const STACK_TYPE = 'AWS::CloudFormation::Stack';
const DEFINITION_KEYS = ['Type', 'Properties', 'DependsOn', 'DeletionPolicy', 'UpdateReplacePolicy', 'Metadata'];

interface Entry {
  resource: Resource;
  definition: Definition;
  needs: string[];
}

export interface Deployment {
  template: Template;
  parameters: Record<string, string>;
  /** Whether a named resource that already exists is imported. Otherwise its creation fails. */
  isImporting?: boolean;
}

const EMPTY: Deployment = { template: { Resources: {} }, parameters: {} };

/** One CloudFormation stack: creation, update, rollback and deletion. */
export class Stack {
  readonly id: string;
  readonly events: Properties[] = [];
  status = 'REVIEW_IN_PROGRESS';
  deployment = EMPTY;
  outputs: { OutputKey: string; OutputValue: string; ExportName?: string }[] = [];
  /** Why the last operation failed, if it did. */
  failure?: string;
  parentId?: string;
  /** Whether the deployment in progress imports. */
  isImporting = false;

  private readonly entries = new Map<string, Entry>();
  private lastEventAt = 0;

  constructor(
    readonly name: string,
    private readonly account: RehearsedAccount,
  ) {
    this.id = `arn:aws:cloudformation:${REGION}:${ACCOUNT}:stack/${name}/${randomUUID()}`;
  }

  resource(logicalId: string): Resource | undefined {
    return this.entries.get(logicalId)?.resource;
  }

  async deploy(next: Deployment): Promise<void> {
    const isNew = this.status === 'REVIEW_IN_PROGRESS';
    const [verb, rollback] = isNew ? ['CREATE', 'ROLLBACK'] : ['UPDATE', 'UPDATE_ROLLBACK'];
    const before = new Map(this.entries);
    this.setStatus(`${verb}_IN_PROGRESS`, 'User Initiated');
    this.isImporting = next.isImporting ?? false;
    this.failure = (await this.converge(next))?.message;
    this.isImporting = false;

    if (this.failure === undefined) {
      this.deployment = next;
      this.outputs = this.outputsOf(next);
      await this.cleanUp(before, next.template, false);
      return this.setStatus(`${verb}_COMPLETE`);
    }

    this.setStatus(`${rollback}_IN_PROGRESS`);
    const reached = new Map(this.entries);
    for (const [id, entry] of before) if (entry.resource !== reached.get(id)!.resource) this.entries.set(id, entry);
    const failed =
      (await this.converge(this.deployment)) ?? (await this.cleanUp(reached, this.deployment.template, true));
    this.setStatus(`${rollback}_${failed ? 'FAILED' : 'COMPLETE'}`);
  }

  async destroy(): Promise<void> {
    this.setStatus('DELETE_IN_PROGRESS', 'User Initiated');
    this.failure = (await this.cleanUp(new Map(this.entries), EMPTY.template, false))?.message;
    this.outputs = [];
    this.setStatus(this.failure ? 'DELETE_FAILED' : 'DELETE_COMPLETE');
  }

  private converge(deployment: Deployment): Promise<Error | undefined> {
    const definitions = deployment.template.Resources;
    const needs = (id: string) => dependenciesOf(definitions[id], definitions);
    return walk(Object.keys(definitions), needs, async (id) => {
      const definition = definitions[id];
      const unknown = Object.keys(definition).find((key) => !DEFINITION_KEYS.includes(key));
      if (unknown) throw new Unsupported(`the resource attribute ${unknown}`);
      await this.apply(
        id,
        { definition, needs: needs(id) },
        resolve(definition.Properties ?? {}, scopeOf(this, deployment, this.account)),
      );
    });
  }

  private async apply(id: string, plan: Omit<Entry, 'resource'>, properties: Properties): Promise<void> {
    const type = this.account.typeOf(plan.definition.Type);
    const old = this.entries.get(id)?.resource;
    const differs = (path: string) => !isDeepStrictEqual(at(old?.properties, path), at(properties, path));

    if (old && !type.createOnly?.some(differs)) {
      this.entries.set(id, { ...plan, resource: old });
      if (isDeepStrictEqual(old.properties, properties)) return;
      // A failed update keeps the new properties too, so that the rollback sends the two sets swapped.
      const before = old.properties;
      old.properties = properties;
      return this.step('UPDATE', old, () => type.update?.(old, before));
    }

    const name = type.nameProperty && properties[type.nameProperty];
    const physicalId = name ?? `${this.name}-${id.slice(0, 24)}-${randomUUID().slice(0, 8)}`.toLowerCase();
    const createdAt = this.account.clock.now();
    const resource = { stackId: this.id, logicalId: id, type: plan.definition.Type, physicalId, createdAt, properties };
    if (type.deletesFailedCreation) this.entries.set(id, { ...plan, resource });
    const isImport = this.isImporting && !old && name && (await type.exists?.(name));
    await this.step(isImport ? 'IMPORT' : old ? 'UPDATE' : 'CREATE', resource, async () => {
      if (isImport) return this.account.prepareImport(resource, plan.definition);
      if (old?.physicalId === physicalId) throw new Error('A custom-named resource requires replacing. Rename it.');
      await type.create?.(resource);
    });
    this.entries.set(id, { ...plan, resource });
    this.account.resources.add(resource);
  }

  /** Removes those of `candidates` that were replaced or that `template` lacks, dependents first. */
  private cleanUp(candidates: Map<string, Entry>, template: Template, isRollback: boolean): Promise<Error | undefined> {
    const dependents = (id: string) =>
      [...candidates.keys()].filter((other) => candidates.get(other)!.needs.includes(id));
    return walk([...candidates.keys()], dependents, async (id) => {
      const { resource, definition } = candidates.get(id)!;
      const isReplaced = Object.hasOwn(template.Resources, id);
      if (isReplaced && this.entries.get(id)!.resource === resource) return;
      const policy = isReplaced ? definition.UpdateReplacePolicy : definition.DeletionPolicy;
      if (policy === 'Retain' || (policy === 'RetainExceptOnCreate' && !isRollback)) {
        this.record(resource, 'DELETE_SKIPPED');
      } else {
        await this.step('DELETE', resource, () => this.account.typeOf(resource.type).delete?.(resource));
        this.account.resources.delete(resource);
      }
      if (!isReplaced) this.entries.delete(id);
    });
  }

  private async step(verb: string, resource: Resource, work: () => unknown): Promise<void> {
    this.record(resource, `${verb}_IN_PROGRESS`);
    try {
      if (verb !== 'DELETE') this.account.failIfAsked(resource);
      await work();
    } catch (error) {
      this.record(resource, `${verb}_FAILED`, (error as Error).message);
      throw error;
    }
    this.record(resource, `${verb}_COMPLETE`);
  }

  private outputsOf(deployment: Deployment): Stack['outputs'] {
    return Object.entries<Properties>(
      resolve(deployment.template.Outputs ?? {}, scopeOf(this, deployment, this.account)),
    ).map(([OutputKey, { Value, Export }]) => ({ OutputKey, OutputValue: Value, ExportName: Export?.Name }));
  }

  private setStatus(status: string, reason?: string): void {
    this.status = status;
    this.record({ logicalId: this.name, physicalId: this.id, type: STACK_TYPE }, status, reason);
  }

  private record(resource: Pick<Resource, 'logicalId' | 'physicalId' | 'type'>, status: string, reason?: string): void {
    // The CLI sorts events by time, so no two may share one.
    this.lastEventAt = Math.max(Date.now(), this.lastEventAt + 1);
    this.events.push({
      EventId: `${this.id}/${this.events.length}`,
      StackId: this.id,
      StackName: this.name,
      Timestamp: new Date(this.lastEventAt).toISOString(),
      LogicalResourceId: resource.logicalId,
      PhysicalResourceId: resource.physicalId,
      ResourceType: resource.type,
      ResourceStatus: status,
      ResourceStatusReason: reason,
    });
  }
}

function at(properties: Properties | undefined, path: string): unknown {
  return path.split('.').reduce((value, key) => value?.[key], properties);
}

import { ServiceError, type LocalFeatureStoreOptions, type ServiceCall } from '../../lib/testing';
import { Account } from '../support/account';
import { SYSTEM_CLOCK, type StepClock } from '../support/fake-clock';
import { customResourceType, type Invoke } from './custom-resource-type';
import { featureGroupType } from './feature-group-type';
import { Iam, type RequestContext } from './iam';
import { nestedStackType } from './nested-stack-type';
import { PLAIN_TYPES, storeTypes } from './plain-types';
import type { Readings } from './readings';
import { Stack } from './stack';
import {
  ACCOUNT,
  REGION,
  Unsupported,
  type Definition,
  type Properties,
  type Resource,
  type ResourceType,
  type SageMakerCall,
  type Template,
} from './types';

/** The access keys of callers that may do anything. Any other is the name of a role. */
export const CLOUDFORMATION = 'cloudformation';
export const ADMINISTRATOR = 'test';

/** The actions that a call needs, where they aren't just its name. */
const ACTIONS: Record<string, string[]> = {
  BatchWriteRecord: ['BatchWriteRecord', 'PutRecord'],
  UpdateRecord: ['PutRecord'],
};

/** The condition keys of a write. The check of `PutRecord` that a batch makes has none. */
function contextOf(operation: string, { Features }: Properties): RequestContext {
  if (operation !== 'PutRecord' && operation !== 'UpdateRecord') return {};
  return {
    'sagemaker:IsUpdateRecord': String(operation === 'UpdateRecord'),
    'sagemaker:UpdatableFeatures': Features?.map(({ FeatureName }: Properties) => FeatureName),
  };
}

/** The stacks and resources of the rehearsed account. */
export class RehearsedAccount {
  readonly stacks: Stack[] = [];
  readonly iam: Iam;
  /** The groups, buckets and tables that stacks have made, with their contents. */
  readonly data: Account<StepClock>;
  readonly resources = new Set<Resource>();
  /** What the rehearsal couldn't model, and rules that a function broke. It must stay empty. */
  readonly violations: string[] = [];
  /** The next creation or update of a resource whose logical id starts with this fails. */
  failNext?: string;
  /** Reads a template that the CLI has uploaded. */
  readTemplate = (url: string): Template => {
    throw new Unsupported(`the template ${url}`);
  };

  private readonly types: Record<string, ResourceType>;

  constructor(
    private readonly readings: Readings,
    sagemaker: SageMakerCall,
    invoke: Invoke,
    readonly clock = SYSTEM_CLOCK,
    assumptions?: LocalFeatureStoreOptions['assumptions'],
  ) {
    this.iam = new Iam(readings.samePolicyName === 'refused');
    this.data = new Account(clock, { assumptions });
    this.types = {
      ...PLAIN_TYPES,
      ...this.iam.types,
      ...storeTypes(this.data),
      'AWS::CloudFormation::Stack': nestedStackType(this),
      'AWS::SageMaker::FeatureGroup': featureGroupType(sagemaker, readings, this.iam),
      'Custom::FeatureGroupTtl': customResourceType(invoke, this.resources, this.violations),
      'Custom::TtlEnforcerLimits': customResourceType(invoke, this.resources, this.violations),
    };
  }

  typeOf(name: string): ResourceType {
    if (!this.types[name]) throw new Unsupported(`the resource type ${name}`);
    return this.types[name];
  }

  findStack(nameOrId: string): Stack | undefined {
    return this.stacks.find(
      ({ id, name, status }) => id === nameOrId || (name === nameOrId && status !== 'DELETE_COMPLETE'),
    );
  }

  addStack(name: string): Stack {
    this.stacks.push(new Stack(name, this));
    return this.stacks.at(-1)!;
  }

  exported(name: string): string | undefined {
    return this.stacks.flatMap(({ outputs }) => outputs).find(({ ExportName }) => ExportName === name)?.OutputValue;
  }

  /** Throws unless the resource meets AWS's documented conditions for an automatic import. */
  prepareImport({ type, physicalId }: Resource, { Properties, DeletionPolicy }: Definition): void {
    if (typeof Properties?.[this.typeOf(type).nameProperty!] !== 'string') {
      throw new Error(`${physicalId} can't be imported without a static name.`);
    }
    if (!DeletionPolicy?.startsWith('Retain'))
      throw new Error(`${physicalId} can't be imported unless it is retained.`);
    const known = [...this.resources].find((one) => one.type === type && one.physicalId === physicalId);
    if (!known) return;
    const owner = this.findStack(known.stackId)!;
    if (owner.resource(known.logicalId) === known) throw new Error(`${physicalId} already exists in stack ${owner.id}`);
    this.resources.delete(known);
  }

  failIfAsked({ logicalId }: Resource): void {
    if (this.failNext === undefined || !logicalId.startsWith(this.failNext)) return;
    this.failNext = undefined;
    throw new Error('The rehearsal was asked to fail this resource.');
  }

  /** Denies a SageMaker call that the caller's deployed policies don't allow. */
  authorize({ operation, input, caller }: ServiceCall): void {
    if (caller === CLOUDFORMATION || caller === ADMINISTRATOR) return;
    for (const target of ((input.Identifiers ?? input.Entries) as Properties[] | undefined) ?? [input]) {
      const name = String(target.FeatureGroupName ?? target.ResourceArn)
        .split('/')
        .at(-1)!;
      const checked = this.readings.arnCase === 'lowered' ? name.toLowerCase() : name;
      const arn = `arn:aws:sagemaker:${REGION}:${ACCOUNT}:feature-group/${checked}`;
      const denied = (ACTIONS[operation] ?? [operation]).find(
        (one) => !this.iam.isAllowed(caller, `sagemaker:${one}`, arn, contextOf(operation, input)),
      );
      if (denied) throw new ServiceError('AccessDeniedException', `${caller} may not sagemaker:${denied} on ${arn}`);
    }
  }
}

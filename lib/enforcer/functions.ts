import { Duration, type aws_iam as iam } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { PrebuiltFunction } from '../cdk/prebuilt-function';
import type { EnforcerConfig } from '../core/enforcer-config';
import type { StoreKind } from '../core/report';
import type { TtlEnforcerProps } from './props';
import type { Storage } from './storage';
import type { Workflow } from './workflow';

type Job = StoreKind | 'erasure';

/** Lambda gives CPU in proportion to memory, and signing hundreds of requests a second needs it. */
const MEMORY_SIZE = 1_024;
/** A Parquet file is rewritten in memory. A new account's functions can have no more than this. */
const ERASURE_MEMORY_SIZE = 3_008;

const FUNCTIONS: Readonly<Record<Job, { id: string; description: string }>> = {
  online: { id: 'Online', description: 'Starts and ends the runs of a TtlEnforcer, and works on online stores' },
  offline: { id: 'Offline', description: 'Works on offline stores for a TtlEnforcer' },
  table: { id: 'Tables', description: 'Works on DynamoDB tables for a TtlEnforcer' },
  erasure: { id: 'Erasure', description: 'Erases people on request for a TtlEnforcer' },
};

/** Each job has a function and a role of its own. One role could not name every store within IAM's limits. */
export class Functions {
  private readonly created = new Map<Job, PrebuiltFunction>();

  public constructor(
    private readonly enforcer: Construct,
    private readonly props: TtlEnforcerProps,
    private readonly storage: Storage,
    private readonly workflow: Workflow,
  ) {}

  public get roles(): iam.IRole[] {
    return [...this.created.values()].map(({ role }) => role);
  }

  public get arnsByStore(): EnforcerConfig['functions'] {
    const ofStores = [...this.created].filter(([job]) => job !== 'erasure');
    return Object.fromEntries(ofStores.map(([store, one]) => [store, one.function.functionArn]));
  }

  /** It is created at the first call. */
  public for(job: Job): PrebuiltFunction {
    const existing = this.created.get(job);
    if (existing) return existing;
    const { id, description } = FUNCTIONS[job];
    const first = this.created.get('online')?.function;
    const securityGroups = first && this.props.vpc ? first.connections.securityGroups : this.props.securityGroups;
    const created = new PrebuiltFunction(this.enforcer, id, {
      bundle: 'enforcer-handler',
      handler: 'index.handler',
      description,
      memorySize: job === 'erasure' ? ERASURE_MEMORY_SIZE : MEMORY_SIZE,
      timeout: Duration.minutes(15),
      options: { ...this.props, securityGroups },
    });
    created.policies.add(this.storage.permissions);
    if (job !== 'erasure') created.policies.add([this.storage.reportPermission]);
    this.workflow.addFunction(created);
    this.created.set(job, created);
    return created;
  }
}

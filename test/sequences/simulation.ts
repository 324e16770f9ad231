import { aws_ssm as ssm, CfnParameter, Tags } from 'aws-cdk-lib';
import { CollectionType, FeatureType, StorageType, type Ttl } from '../../lib';
import { lifetimeOf } from '../../lib/core/ttl';
import { fromTtlDuration } from '../../lib/core/ttl-duration';
import { ServiceError, type ServiceCall } from '../../lib/testing';
import { FeatureStoreService } from '../../lib/testing/service';
import { RehearsedAccount, ADMINISTRATOR, CLOUDFORMATION } from '../rehearsal/account';
import type { Properties, Resource, Template } from '../rehearsal/types';
import { callAs, FUNCTION_TIMEOUT_MS, invokeHandler, never, settle } from '../support/fake-lambda';
import { addGroup, newStack, templateOf, withFeatures } from '../support/stacks';
import type { Step, World } from './draws';

export const NAME = 'Sessions';

export interface Declared {
  ttl: Ttl;
  tags: Record<string, string>;
  extraFeatures: number;
  tier: World['tier'];
  isUpgraded: boolean;
  collections: number;
}

/** One request to the handler, and what was true when it answered. */
export interface Run {
  wanted: Ttl;
  hasCollections: boolean;
  reason?: string;
  isLive: boolean;
  isInTime: boolean;
}

const ERRORS = {
  throttled: ['ThrottlingException', 400],
  unavailable: ['InternalFailure', 500],
  denied: ['AccessDeniedException', 400],
} as const;
const templates = new Map<string, Template>();

const TIERS = { default: undefined, standard: StorageType.STANDARD, 'in-memory': StorageType.IN_MEMORY };
const VECTOR = { collectionType: CollectionType.VECTOR, dimension: 3 };

function templateFor(declared: Declared): Template {
  const { ttl, tags, extraFeatures, tier, isUpgraded } = declared;
  const key = JSON.stringify(declared);
  if (!templates.has(key)) {
    const stack = newStack();
    const features = Array.from({ length: extraFeatures }, (_, index) => ({
      name: `f${index}`,
      type: FeatureType.STRING,
      description: 'New',
    }));
    const collections = Array.from({ length: declared.collections }, (_, index) => ({
      name: `c${index}`,
      type: FeatureType.FRACTIONAL,
      description: 'Several',
      ...(index === 0 ? VECTOR : { collectionType: CollectionType.SET }),
    }));
    const storage = isUpgraded
      ? { storageType: StorageType.STANDARD_V2, creationStorageType: TIERS[tier] }
      : { storageType: TIERS[tier] };
    const group = addGroup(stack, {
      featureGroupName: NAME,
      ttl,
      ...storage,
      ...withFeatures(...features, ...collections),
    });
    // It changes with every deployment, so that it can always be made to fail.
    new ssm.StringParameter(stack, 'Later', {
      stringValue: new CfnParameter(stack, 'Run').valueAsString,
    }).node.addDependency(group);
    for (const [name, value] of Object.entries(tags)) Tags.of(stack).add(name, value);
    templates.set(key, templateOf(stack));
  }
  return templates.get(key)!;
}

/** The rehearsal's account without the CLI, HTTP or child processes, so that it runs on a fake clock. */
export class Simulation {
  readonly account: RehearsedAccount;
  readonly service: FeatureStoreService;
  readonly byHand: ReturnType<typeof callAs>;

  private step?: Step;
  private startedAt = 0;
  private runs: Run[] = [];

  constructor({ readings, assumptions }: World) {
    this.service = new FeatureStoreService({ assumptions, intercept: (call) => this.admit(call) });
    this.account = new RehearsedAccount(readings, callAs(this.service, CLOUDFORMATION), (fn, request) =>
      this.invoke(fn, request),
    );
    this.byHand = callAs(this.service, ADMINISTRATOR);
  }

  get group() {
    return this.service.controlPlane.find(NAME);
  }

  /** Deploys under the step's faults, and lets every update finish. */
  async deploy(declared: Declared, step: Step): Promise<{ status: string; runs: Run[] }> {
    await settle(this.removeFailedStack());
    const stack = this.account.findStack('Shop') ?? this.account.addStack('Shop');
    [this.step, this.startedAt, this.runs] = [{ ...step }, Date.now(), []];
    this.account.failNext = step.failure === 'a later resource' ? 'Later' : undefined;
    await settle(stack.deploy({ template: templateFor(declared), parameters: { Run: String(stack.events.length) } }));
    this.step = undefined;
    this.service.controlPlane.updateFailures.length = 0;
    jest.advanceTimersByTime(3_600_000);
    return { status: stack.status, runs: this.runs };
  }

  /** As the CDK CLI does with a stack whose creation failed. */
  private async removeFailedStack(): Promise<void> {
    const stack = this.account.findStack('Shop');
    if (stack?.status === 'ROLLBACK_COMPLETE') await stack.destroy();
  }

  private get outage() {
    const { outage } = this.step ?? {};
    return outage && Date.now() - this.startedAt < outage.seconds * 1_000 ? outage.kind : undefined;
  }

  private admit(call: ServiceCall): void | Promise<void> {
    this.account.authorize(call);
    const outage = call.caller === CLOUDFORMATION ? undefined : this.outage;
    if (outage === 'hangs') return never();
    if (outage && outage !== 'url') throw new ServiceError(ERRORS[outage][0], 'Drawn.', ERRORS[outage][1]);
    if (call.operation !== 'UpdateFeatureGroup') return;
    const { OnlineStoreConfig: online, FeatureAdditions: additions } = call.input as Properties;
    if ([online?.TtlDuration, online?.StorageType, additions].filter(Boolean).length !== 1) {
      this.account.violations.push('An update made more than one kind of change.');
    }
    if (this.step?.failure === 'an update' && (online || call.caller !== CLOUDFORMATION)) {
      this.service.controlPlane.updateFailures.push(`Drawn at ${Date.now()}.`);
      this.step.failure = undefined;
    }
  }

  private async invoke(fn: Resource, request: Properties): Promise<string[]> {
    const startedAt = Date.now();
    const bodies: string[] = [];
    let refusals = this.outage === 'url' ? 3 : 0;
    await invokeHandler(request, callAs(this.service, fn.properties.Role.split('/').at(-1)), (body) => {
      if (refusals-- > 0) return 503;
      bodies.push(body);
      return 200;
    });
    if (request.RequestType !== 'Delete') {
      const wanted = fromTtlDuration(request.ResourceProperties.TtlDuration);
      const { ttl, storageType, features } = this.group!;
      const { StorageType: tier = storageType, CollectionFeatures: collections = [] } = request.ResourceProperties;
      const hasCollections = collections.every(({ FeatureName, CollectionType }: Properties) =>
        features.some((one) => one.FeatureName === FeatureName && one.CollectionType === CollectionType),
      );
      const isLive = lifetimeOf(ttl) === lifetimeOf(wanted) && storageType === tier && hasCollections;
      this.runs.push({
        wanted,
        hasCollections: collections.length > 0,
        isLive,
        reason: JSON.parse(bodies[0]).Reason,
        isInTime: Date.now() - startedAt < FUNCTION_TIMEOUT_MS,
      });
    }
    return bodies;
  }
}

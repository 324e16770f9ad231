import { CfnResource, Stack, type ResourceEnvironment } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import type { StoreSettings } from '../cdk/enforcement';
import type { Permission } from '../cdk/role-policies';
import { mayShareEnvironment } from '../cdk/stacks';
import { surelyDiffer } from '../cdk/tokens';
import { ERASE_PREFIX, type EnforcerTarget } from '../core/enforcer-config';
import type { StoreKind } from '../core/report';
import type { Ttl } from '../core/ttl';

const CLAIMS = Symbol.for('cdk-feature-store-ttl.enforcerTargets');

/** A store in the app. */
export interface NamedStore {
  readonly store: StoreKind;
  /** The group or the table. */
  readonly resource: IConstruct & { readonly env: ResourceEnvironment };
  /** Its L1, if this app has it. */
  readonly cfnResource?: CfnResource;
  /** Equal for any two references to one store in one account and region. */
  readonly nameKey: string;
  /** The construct that declares its limit, unless that is the enforcer. */
  readonly declaredBy?: IConstruct;
}

/** One store that an enforcer is asked to keep within a limit. */
export interface Target
  extends NamedStore, Pick<EnforcerTarget, 'name' | 'fromAttribute' | 'convert' | 'items' | 'allowGlobalTable'> {
  readonly ttl: Ttl;
  /** In `REPORT_ONLY` mode these must not allow any change. */
  readonly permissions: readonly Permission[];
  /** Call it only from a validation. */
  readonly storeSettings: () => StoreSettings;
}

const STORE_NAMES: Readonly<Record<StoreKind, string>> = {
  online: 'the online store of',
  offline: 'the offline store of',
  table: 'the table',
};

export function describeTarget({ store, resource }: NamedStore): string {
  return `${STORE_NAMES[store]} ${resource.node.path}`;
}

/** Why an enforcer in `stack` can't reach a group or a table. */
export function environmentProblems(resource: Pick<Target['resource'], 'node' | 'env'>, stack: Stack): string[] {
  return (['account', 'region'] as const)
    .filter((part) => surelyDiffer(resource.env[part], stack[part]))
    .map(
      (part) =>
        `${resource.node.path} is in ${part} ${resource.env[part]}, but the enforcer is in ${stack[part]}. ` +
        `Add it to an enforcer in a stack in that ${part}.`,
    );
}

/** The enforcer pauses while its own stack is being deployed, so that has to be the stack that changes the limit. */
export function stackProblems({ declaredBy }: Target, stack: Stack): string[] {
  if (!declaredBy || stacksAround(declaredBy).includes(stack)) return [];
  return [
    `${declaredBy.node.path} declares its TTL in the stack ${Stack.of(declaredBy).node.path}, and this enforcer ` +
      "can't see when that stack is being deployed. Add it to an enforcer in that stack, or in a parent of it.",
  ];
}

/** If a condition left the target out, a group or table of someone else's could have its name. */
export function conditionProblems(target: NamedStore, stateMachine: CfnResource): string[] {
  const { cfnResource, declaredBy } = target;
  const shared = conditionsOn(stateMachine);
  const declaring = declaredBy?.node.findAll().filter((construct) => CfnResource.isCfnResource(construct)) ?? [];
  const limits = declaring.filter(({ cfnResourceType }) => cfnResourceType.startsWith('Custom::'));
  const [condition] = [...(cfnResource ? [cfnResource] : []), ...limits]
    .flatMap(conditionsOn)
    .filter((one) => !shared.includes(one));
  if (!condition) return [];
  return [
    `${target.resource.node.path} exists only under the condition ${condition.node.path}. Put the enforcer under the ` +
      'same condition, or decide in your code whether to create the target.',
  ];
}

/** Records the target for the whole app, unless an enforcer already has it. Two would share no lock and no rate. */
export function claimProblems(enforcer: IConstruct, target: NamedStore, what: 'ttl' | 'subjects' = 'ttl'): string[] {
  type Claims = Map<string, { enforcer: IConstruct; target: NamedStore }[]>;
  const app = enforcer.node.root as { [CLAIMS]?: Claims };
  const claims = (app[CLAIMS] ??= new Map() as Claims);
  const key = `${what === 'ttl' ? '' : ERASE_PREFIX}${target.store}/${target.nameKey}`;
  const sameName = claims.get(key) ?? [];
  // One enforcer tells its targets apart only by name, whatever their ARNs say.
  const earlier = sameName.find(
    (claim) => claim.enforcer === enforcer || mayShareEnvironment(claim.target.resource, target.resource),
  );
  if (!earlier) {
    claims.set(key, [...sameName, { enforcer, target }]);
    return [];
  }
  const where = earlier.enforcer === enforcer ? 'this enforcer' : earlier.enforcer.node.path;
  const alias = earlier.target.resource === target.resource ? '' : `, as ${earlier.target.resource.node.path}`;
  const added = what === 'ttl' ? describeTarget(target) : `${target.resource.node.path} with subjects`;
  return [`${added} was already added to ${where}${alias}. Add each target once, to one enforcer.`];
}

/** A construct's stack, and the stacks in which that is nested. */
function stacksAround(construct: IConstruct): Stack[] {
  const stack = Stack.of(construct);
  return [stack, ...(stack.nestedStackParent ? stacksAround(stack.nestedStackParent) : [])];
}

function conditionsOn(resource: CfnResource): IConstruct[] {
  const holders = [resource, ...stacksAround(resource).map(({ nestedStackResource }) => nestedStackResource)];
  return holders.flatMap((holder) => holder?.cfnOptions.condition ?? []);
}

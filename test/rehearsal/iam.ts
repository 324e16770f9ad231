import { ACCOUNT, Unsupported, type Properties, type Resource, type ResourceType } from './types';

const LIMITS = { inlineCharacters: 10_240, managedCharacters: 6_144, managedPolicies: 10 };

export type RequestContext = Record<string, string | string[] | undefined>;

interface Policy {
  /** The resource that put the policy on the role. */
  owner: Resource;
  document: Properties;
}

/** The policies on the account's roles. As in IAM, an inline policy is identified by its role and its name. */
export class Iam {
  private readonly roles = new Map<string, { inline: Map<string, Policy>; managed: Map<string, Policy> }>();

  /**
   * @param refusesSameName whether a stack fails when another stack has an inline policy of that name on the role
   * @param delayMs longer than anything else takes, so that a resource that doesn't wait for a policy finds none
   */
  constructor(
    private readonly refusesSameName: boolean,
    private readonly delayMs = 20,
  ) {}

  /** CloudFormation's resource types for IAM. */
  get types(): Record<string, ResourceType> {
    const policyType = (kind: 'inline' | 'managed'): ResourceType => {
      const nameOf = (policy: Resource, properties: Properties) => properties.PolicyName ?? policy.physicalId;
      const remove = (policy: Resource, properties = policy.properties) => {
        for (const role of properties.Roles) this.policiesOf(role)[kind].delete(nameOf(policy, properties));
      };
      const put = async (policy: Resource, before?: Properties) => {
        if (this.delayMs > 0) await new Promise((resolve) => setTimeout(resolve, this.delayMs));
        if (before) remove(policy, before);
        const { Roles, PolicyDocument: document } = policy.properties;
        for (const role of Roles) this.put(role, kind, nameOf(policy, policy.properties), { owner: policy, document });
      };
      return { create: put, update: put, delete: remove };
    };
    const putOwnPolicies = (role: Resource, before?: Properties) => {
      for (const { PolicyName } of before?.Policies ?? []) this.policiesOf(role.physicalId).inline.delete(PolicyName);
      for (const { PolicyName, PolicyDocument: document } of role.properties.Policies ?? []) {
        this.put(role.physicalId, 'inline', PolicyName, { owner: role, document });
      }
    };
    return {
      'AWS::IAM::Role': {
        nameProperty: 'RoleName',
        attributes: ({ physicalId }) => ({ Arn: `arn:aws:iam::${ACCOUNT}:role/${physicalId}` }),
        create: putOwnPolicies,
        update: putOwnPolicies,
        delete: ({ physicalId }) => void this.roles.delete(physicalId),
      },
      'AWS::IAM::Policy': policyType('inline'),
      'AWS::IAM::ManagedPolicy': policyType('managed'),
    };
  }

  /** Whether the role's deployed policies allow `action` on `arn`. `context` has the request's condition keys. */
  isAllowed(roleName: string, action: string, arn: string, context: RequestContext = {}): boolean {
    const { inline, managed } = this.policiesOf(roleName);
    return [...inline.values(), ...managed.values()]
      .flatMap(({ document }) => document.Statement)
      .some(({ Effect, Action, Resource, Condition = {}, ...rest }) => {
        if (Effect !== 'Allow' || Object.keys(rest).length > 0)
          throw new Unsupported('a statement beyond a plain Allow');
        return matchesAny(Action, action) && matchesAny(Resource, arn) && holds(Condition, context);
      });
  }

  private policiesOf(roleName: string) {
    if (!this.roles.has(roleName)) this.roles.set(roleName, { inline: new Map(), managed: new Map() });
    return this.roles.get(roleName)!;
  }

  private put(roleName: string, kind: 'inline' | 'managed', name: string, policy: Policy): void {
    const policies = this.policiesOf(roleName);
    const other = policies[kind].get(name)?.owner;
    if (this.refusesSameName && other && other.stackId !== policy.owner.stackId) {
      throw new Error(`The policy ${name} already exists on the role ${roleName}, and another stack manages it.`);
    }
    const next = { ...policies, [kind]: new Map(policies[kind]).set(name, policy) };
    const sizes = (all: Map<string, Policy>) =>
      [...all.values()].map(({ document }) => JSON.stringify(document).length);
    const found = {
      inlineCharacters: sizes(next.inline).reduce((sum, size) => sum + size, 0),
      managedCharacters: Math.max(0, ...sizes(next.managed)),
      managedPolicies: next.managed.size,
    };
    for (const [limit, most] of Object.entries(LIMITS) as [keyof typeof LIMITS, number][]) {
      if (found[limit] > most)
        throw new Error(`LimitExceeded: ${roleName} has ${found[limit]} ${limit}, over ${most}.`);
    }
    this.roles.set(roleName, next);
  }
}

function holds(condition: Record<string, Properties>, context: RequestContext): boolean {
  return Object.entries(condition).every(([operator, keys]) => {
    if (operator === 'Null') return Object.entries(keys).every(([key, value]) => String(!context[key]) === value);
    if (operator === 'Bool') return Object.entries(keys).every(([key, value]) => context[key] === value);
    const [, forAll, comparison, ifExists] = /^(ForAllValues:)?String(Equals|Like)(IfExists)?$/.exec(operator) ?? [];
    if (!comparison) throw new Unsupported(`the condition operator ${operator}`);
    return Object.entries(keys).every(([key, allowed]) => {
      const values = [context[key] ?? []].flat();
      if (values.length === 0) return Boolean(forAll ?? ifExists);
      return values.every((one) => (comparison === 'Like' ? matchesAny(allowed, one) : [allowed].flat().includes(one)));
    });
  });
}

const WILDCARDS: Record<string, string> = { '*': '.*', '?': '.' };
const compiled = new Map<string, RegExp>();

export function matchesAny(patterns: string | string[], value: string): boolean {
  return [patterns].flat().some((pattern) => (compiled.get(pattern) ?? compile(pattern)).test(value));
}

function compile(pattern: string): RegExp {
  const source = pattern.replace(/\$\{([*?$])\}|\W/g, (text, escaped) => WILDCARDS[text] ?? `\\${escaped ?? text}`);
  const expression = new RegExp(`^${source}$`);
  compiled.set(pattern, expression);
  return expression;
}

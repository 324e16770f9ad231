import { createHash } from 'node:crypto';
import { Aws, aws_iam as iam, Stack, Tokenization } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { afterAspects } from './after-aspects';
import { MAX_MANAGED_POLICIES, MAX_MANAGED_POLICY_SIZE, sharedRoleProblems } from './role-limits';
import { namesGroupAtDeployment, uniqueInCopies } from './stack-copies';
import { topLevelStack } from './stacks';
import { isToken } from './tokens';

const DOCUMENT_SIZE = '{"Version":"2012-10-17","Statement":[]}'.length;
const STATEMENT_SIZE = '{"Effect":"Allow","Action":,"Resource":[]},'.length;
const PSEUDO_PARAMETER_SIZES = { [Aws.PARTITION]: 10, [Aws.REGION]: 20, [Aws.ACCOUNT_ID]: 12 };
/** Enough for a group's name, a bucket's ARN or a key's ARN. */
const TOKEN_SIZE = 100;
/** A fifth of IAM's limit, because a role that the user passed in has other inline policies. */
const SHARED_INLINE_SIZE = 2_048;

/** Actions on resources. */
export interface Permission {
  readonly actions: string[];
  readonly resources: string[];
  readonly conditions?: Record<string, Record<string, unknown>>;
}

/** How much of a role belongs to one `RolePolicies`. */
export interface RolePoliciesProps {
  readonly role: iam.IRole;
  /** True for a role that the user passed in. Other stacks may add policies to it too. */
  readonly isShared: boolean;
  /** The most characters in the inline policy. IAM allows 10,240 for all of a role's inline policies together. */
  readonly inlineSize?: number;
}

interface PackedPolicy {
  readonly policy: iam.Policy | iam.ManagedPolicy;
  /** One statement for each combination of actions and conditions. */
  readonly statements: Map<string, iam.PolicyStatement>;
  freeSize: number;
}

/** An immutable or precreated role does not attach a policy, and the CDK has no method that says so. */
class InlinePolicy extends iam.Policy {
  public wasAttached?: boolean;

  public override attachToRole(role: iam.IRole): void {
    this.wasAttached = true;
    super.attachToRole(role);
  }
}

/**
 * Packs many permissions into few policies on one role: first an inline policy, then managed ones.
 *
 * To wait for all of them, add a dependency on this construct.
 */
export class RolePolicies extends Construct {
  private readonly role: iam.IRole;
  private readonly packed: PackedPolicy[] = [];
  private readonly acceptsPolicies: boolean;
  private readonly reported = new Set<string>();

  public constructor(scope: Construct, id: string, props: RolePoliciesProps) {
    super(scope, id);
    const { role, isShared, inlineSize = SHARED_INLINE_SIZE } = props;
    this.role = role;
    const policy = new InlinePolicy(this, 'Inline', isShared ? { policyName: uniquePolicyName(this, role) } : {});
    role.attachInlinePolicy(policy);
    this.acceptsPolicies = policy.wasAttached === true;
    this.packed.push({ policy, statements: new Map(), freeSize: inlineSize - DOCUMENT_SIZE });
    if (isShared && this.acceptsPolicies) {
      this.node.addValidation({ validate: () => sharedRoleProblems(this, role, policy, this.packed.length - 1) });
      const resource = policy.node.defaultChild as iam.CfnPolicy;
      afterAspects(resource, () => {
        if (namesGroupAtDeployment(this)) resource.policyName = uniqueInCopies(this, resource.policyName);
      });
    }
  }

  /** The policies that are in the template. */
  public get policies(): Construct[] {
    return this.packed.filter(({ statements }) => statements.size > 0).map(({ policy }) => policy);
  }

  /** Allows `permissions`, and makes `dependent` wait for the policies that contain them. */
  public allow(dependent: Construct, permissions: readonly Permission[]): void {
    dependent.node.addDependency(...this.add(permissions));
  }

  /** Allows `permissions`, in one policy if they fit in one. Returns the policies that contain them. */
  public add(permissions: readonly Permission[]): Construct[] {
    const wanted = permissions.filter(({ resources }) => resources.length > 0);
    if (wanted.length === 0) return [];
    if (!this.acceptsPolicies) {
      wanted.forEach((permission) => this.report(permission));
      return [];
    }
    if (addedSize(new Map(), wanted) <= MAX_MANAGED_POLICY_SIZE - DOCUMENT_SIZE) return [this.pack(wanted)];
    const single = wanted.flatMap((permission) =>
      permission.resources.map((one) => ({ ...permission, resources: [one] })),
    );
    return [...new Set(single.map((permission) => this.pack([permission])))];
  }

  private pack(permissions: readonly Permission[]): Construct {
    const target =
      this.packed.find(({ statements, freeSize }) => addedSize(statements, permissions) <= freeSize) ??
      this.addManagedPolicy();
    target.freeSize -= addedSize(target.statements, permissions);
    for (const permission of permissions) {
      let statement = target.statements.get(statementKey(permission));
      if (!statement) {
        statement = new iam.PolicyStatement({ actions: permission.actions, conditions: permission.conditions });
        target.statements.set(statementKey(permission), statement);
        target.policy.addStatements(statement);
      }
      statement.addResources(...newResources(statement, permission.resources));
    }
    return target.policy;
  }

  /** A precreated role copies the statement into the `customizeRoles` report. An immutable role ignores it. */
  private report(permission: Permission): void {
    const key = JSON.stringify(permission);
    if (!this.reported.has(key)) this.role.addToPrincipalPolicy(new iam.PolicyStatement(permission));
    this.reported.add(key);
  }

  private addManagedPolicy(): PackedPolicy {
    if (this.packed.length > MAX_MANAGED_POLICIES) {
      throw new Error(
        `${this.node.path}: the role ${this.role.node.path} would need more than IAM's ${MAX_MANAGED_POLICIES} ` +
          'managed policies. Spread the groups over more stacks or roles, or the targets over more enforcers.',
      );
    }
    const policy = new iam.ManagedPolicy(this, `Managed${this.packed.length}`, { roles: [this.role] });
    const added = { policy, statements: new Map(), freeSize: MAX_MANAGED_POLICY_SIZE - DOCUMENT_SIZE };
    this.packed.push(added);
    return added;
  }
}

/**
 * IAM identifies an inline policy by role and name. The CDK's default name is the logical id, which is the same in
 * every stack, so one stack's policy would overwrite or block another's.
 */
function uniquePolicyName(scope: Construct, role: iam.IRole): string {
  const { stackName } = topLevelStack(scope);
  const hash = createHash('sha256').update(`${stackName}/${scope.node.path}`).digest('hex').slice(0, 16);
  // Roles are global, and stacks in two regions can have the same name. A role that a stack with no `env` creates is
  // created again in each region.
  const { region } = Stack.of(scope);
  const suffix = isToken(region) && iam.Role.isRole(role) ? '' : `-${region}`;
  return `${stackName.slice(0, 64)}-${hash}${suffix}`;
}

function statementKey({ actions, conditions }: Permission): string {
  return JSON.stringify([actions, conditions]);
}

function newResources(statement: iam.PolicyStatement | undefined, resources: readonly string[]): string[] {
  const present = statement?.resources ?? [];
  return resources.filter((resource) => !present.includes(resource));
}

/** The most characters that `permissions` can add to a deployed policy that has `statements`. */
function addedSize(statements: PackedPolicy['statements'], permissions: readonly Permission[]): number {
  let size = 0;
  for (const permission of permissions) {
    const { actions, resources, conditions } = permission;
    const statement = statements.get(statementKey(permission));
    if (!statement) size += STATEMENT_SIZE + JSON.stringify(actions).length;
    if (!statement && conditions) size += deployedSize(`"Condition":${JSON.stringify(conditions)},`);
    for (const resource of newResources(statement, resources)) size += deployedSize(resource) + '"",'.length;
  }
  return size;
}

function deployedSize(text: string): number {
  for (const [token, size] of Object.entries(PSEUDO_PARAMETER_SIZES)) text = text.replaceAll(token, 'x'.repeat(size));
  return text.length + Tokenization.reverseString(text).tokens.length * TOKEN_SIZE;
}

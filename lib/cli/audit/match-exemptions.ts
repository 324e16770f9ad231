import { UNKNOWN_ACCOUNT, UNKNOWN_REGION } from '@aws-cdk/cloud-assembly-api';
import type { CloudFormationClient } from '@aws-sdk/client-cloudformation';
import type { ScopeFinding } from '../../core/report';
import type { Exemption } from '../../hosts/audit/audit';
import type { AuditTarget } from '../../hosts/audit/find-targets';
import { auditFinding } from '../../hosts/audit/rules';
import type { AccountRegion } from '../../stores/store';
import { explain } from '../errors';
import { ignoreMissingStack, listStackResources } from '../owner';
import type { Accounts } from '../report/accounts';
import type { AppExemptions, ExemptResource } from './app-exemptions';

const NO_RESOURCE = 'It covers no group or table that its stack creates or sets the TTL of.';
const NO_TARGET = 'Its group or table is not deployed in these accounts and regions, or the filters leave it out.';
const NO_NAME = "The template doesn't have the name of its group as plain text.";

/**
 * Finds the targets that are exempt, and makes a note of each exemption that applies to none.
 *
 * A name alone is not enough, because a resource in another account or region may have it too. So either the stack has
 * that account and region in its `env`, or CloudFormation confirms that the resource belongs to the stack.
 */
export async function matchExemptions(
  { declared, resources }: AppExemptions,
  targets: readonly AuditTarget[],
  connections: Accounts['connections'],
): Promise<{ exemptions: Map<AuditTarget, Exemption>; findings: ScopeFinding[] }> {
  const idOf = ({ account, region }: AccountRegion, kind: string, name: string): string =>
    [account, region, kind, name].join('/');
  const targetIds = new Set(targets.map(({ environment, kind, name }) => idOf(environment, kind, name)));
  const exemptById = new Map<string, Exemption>();
  const used = new Set<Exemption>();
  const causes = new Map(
    resources.map(({ exemption, name, isTtlOnly }) => [exemption, isTtlOnly && !name ? NO_NAME : NO_TARGET]),
  );

  for (const connection of connections) {
    const stacks = new DeployedStacks(connection.aws.cloudFormation);
    for (const resource of resources.filter((one) => mayBeIn(one, connection))) {
      try {
        const id = idOf(connection, resource.kind, (await nameOf(resource, stacks)) ?? '');
        if (!targetIds.has(id)) continue;
        exemptById.set(id, resource.exemption);
        used.add(resource.exemption);
      } catch (error) {
        causes.set(
          resource.exemption,
          `Its stack could not be read in the account ${connection.account}. ${explain(error)}`,
        );
      }
    }
  }

  const exemptions = new Map<AuditTarget, Exemption>();
  for (const target of targets) {
    const exemption = exemptById.get(idOf(target.environment, target.kind, target.name));
    if (exemption) exemptions.set(target, exemption);
  }
  const findings = declared
    .filter((exemption) => !used.has(exemption))
    .map((unused) => auditFinding('exemption-unused', { ...unused, cause: causes.get(unused) ?? NO_RESOURCE }));
  return { exemptions, findings };
}

function mayBeIn({ stack: { environment } }: ExemptResource, { account, region }: AccountRegion): boolean {
  return (
    [account, UNKNOWN_ACCOUNT].includes(environment.account) && [region, UNKNOWN_REGION].includes(environment.region)
  );
}

async function nameOf(resource: ExemptResource, stacks: DeployedStacks): Promise<string | undefined> {
  const { stack, logicalIds, name, isConditional, isTtlOnly } = resource;
  const hasEnvironment = stack.environment.account !== UNKNOWN_ACCOUNT && stack.environment.region !== UNKNOWN_REGION;
  if (name !== undefined && hasEnvironment && !isConditional && logicalIds.length === 1) return name;

  let physicalId: string | undefined = stack.stackName;
  for (const logicalId of logicalIds) physicalId &&= (await stacks.physicalIds(physicalId)).get(logicalId);
  return physicalId && isTtlOnly ? name : physicalId;
}

/** Reads each stack of one account and region once. */
class DeployedStacks {
  private readonly stacks = new Map<string, Promise<Map<string, string | undefined>>>();

  public constructor(private readonly client: CloudFormationClient) {}

  /** By logical id. Empty if there is no such stack. */
  public physicalIds(stackName: string): Promise<Map<string, string | undefined>> {
    const ids = this.stacks.get(stackName) ?? this.list(stackName);
    this.stacks.set(stackName, ids);
    return ids;
  }

  private async list(stackName: string): Promise<Map<string, string | undefined>> {
    const all = (await listStackResources(this.client, stackName).catch(ignoreMissingStack)) ?? [];
    // A creation may have failed because the name belongs to someone else's resource.
    const own = all.filter(({ ResourceStatus = '' }) => !['CREATE_FAILED', 'DELETE_COMPLETE'].includes(ResourceStatus));
    return new Map(
      own.map(({ LogicalResourceId = '', PhysicalResourceId }) => [LogicalResourceId, PhysicalResourceId]),
    );
  }
}

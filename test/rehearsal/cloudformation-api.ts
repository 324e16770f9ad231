import { randomUUID } from 'node:crypto';
import { parse as parseYaml } from 'yaml';
import { ServiceError } from '../../lib/testing';
import type { RehearsedAccount } from './account';
import type { Deployment, Stack } from './stack';
import { ACCOUNT, REGION, type Properties } from './types';

type Query = Record<string, string>;

interface ChangeSet {
  id: string;
  name: string;
  stack: Stack;
  deployment: Deployment;
}

/** `cdk import` sends YAML. */
const parseTemplate = (body: string) => (body.startsWith('{') ? JSON.parse(body) : parseYaml(body));

/** The CloudFormation calls that the CDK CLI makes. An operation ends before its answer, so the CLI never sleeps. */
export function cloudFormationApi(account: RehearsedAccount) {
  let changeSets: ChangeSet[] = [];

  function stackOf({ StackName }: Query): Stack {
    const stack = account.findStack(StackName);
    if (!stack) throw new ServiceError('ValidationError', `Stack with id ${StackName} does not exist`);
    return stack;
  }

  function changeSetOf(query: Query): ChangeSet {
    const wanted = query.ChangeSetName;
    const found = changeSets.find(
      ({ id, name, stack }) => id === wanted || (name === wanted && stack === stackOf(query)),
    );
    if (!found) throw new ServiceError('ChangeSetNotFound', `ChangeSet [${wanted}] does not exist`, 404);
    return found;
  }

  /** The latest event of each resource that is in the stack. An event has every member of a resource's summary. */
  function resourcesOf({ id, events }: Stack): Properties[] {
    const arrivals = events.filter(
      ({ PhysicalResourceId, ResourceStatus }) =>
        PhysicalResourceId !== id && /^(CREATE|UPDATE|IMPORT)_COMPLETE$/.test(ResourceStatus),
    );
    return [...new Map(arrivals.map((event) => [event.LogicalResourceId, event])).values()].filter(
      (arrival) =>
        !events
          .slice(events.indexOf(arrival))
          .some(
            (later) =>
              later.PhysicalResourceId === arrival.PhysicalResourceId &&
              later.LogicalResourceId === arrival.LogicalResourceId &&
              /^DELETE_(COMPLETE|SKIPPED)$/.test(later.ResourceStatus),
          ),
    );
  }

  function deploymentOf(query: Query): Deployment {
    const keys = Object.keys(query).filter((key) => key.endsWith('.ParameterKey'));
    return {
      template: query.TemplateBody ? parseTemplate(query.TemplateBody) : account.readTemplate(query.TemplateURL),
      isImporting: query.ImportExistingResources === 'true' || query.ChangeSetType === 'IMPORT',
      parameters: Object.fromEntries(keys.map((key) => [query[key], query[key.replace(/Key$/, 'Value')]])),
    };
  }

  const operations: Record<string, (query: Query) => Properties | Promise<Properties>> = {
    DescribeStacks(query) {
      const { id, name, status, outputs, events, deployment, parentId } = stackOf(query);
      const CreationTime = events[0]?.Timestamp ?? new Date().toISOString();
      const Parameters = Object.entries(deployment.parameters).map(([ParameterKey, ParameterValue]) => ({
        ParameterKey,
        ParameterValue,
      }));
      const names = { StackId: id, StackName: name, ParentId: parentId };
      return { Stacks: [{ ...names, StackStatus: status, Parameters, Outputs: outputs, CreationTime }] };
    },
    ListExports: () => ({
      Exports: account.stacks.flatMap(({ id, outputs }) =>
        outputs
          .filter(({ ExportName }) => ExportName)
          .map((one) => ({ ExportingStackId: id, Name: one.ExportName, Value: one.OutputValue })),
      ),
    }),
    DescribeStackEvents: (query) => ({ StackEvents: stackOf(query).events.toReversed() }),
    GetTemplate: (query) => ({ TemplateBody: JSON.stringify(stackOf(query).deployment.template) }),
    ListStackResources: (query) => ({ StackResourceSummaries: resourcesOf(stackOf(query)) }),
    DescribeStackResources({ PhysicalResourceId: id }) {
      const resources = account.stacks.map(resourcesOf).find((all) => all.some((one) => one.PhysicalResourceId === id));
      if (!resources) throw new ServiceError('ValidationError', `Stack for ${id} does not exist`);
      return { StackResources: resources };
    },
    CreateChangeSet(query) {
      const stack = account.findStack(query.StackName) ?? account.addStack(query.StackName);
      const id = `arn:aws:cloudformation:${REGION}:${ACCOUNT}:changeSet/${query.ChangeSetName}/${randomUUID()}`;
      changeSets.push({ id, name: query.ChangeSetName, stack, deployment: deploymentOf(query) });
      return { Id: id, StackId: stack.id };
    },
    DescribeChangeSet(query) {
      const { id, name, stack } = changeSetOf(query);
      return {
        ChangeSetId: id,
        ChangeSetName: name,
        StackId: stack.id,
        StackName: stack.name,
        Status: 'CREATE_COMPLETE',
        ExecutionStatus: 'AVAILABLE',
        CreationTime: new Date(Date.now() - 1).toISOString(),
        Changes: [],
      };
    },
    async ExecuteChangeSet(query) {
      const { stack, deployment } = changeSetOf(query);
      changeSets = changeSets.filter((other) => other.stack !== stack);
      await stack.deploy(deployment);
      return {};
    },
    DeleteChangeSet({ ChangeSetName }) {
      changeSets = changeSets.filter(({ id, name }) => id !== ChangeSetName && name !== ChangeSetName);
      return {};
    },
    async DeleteStack(query) {
      await stackOf(query).destroy();
      return {};
    },
  };
  return operations;
}

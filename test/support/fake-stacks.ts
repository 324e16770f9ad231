import { awsError } from './in-process';

export interface FakeStack {
  name: string;
  status: string;
  body: string;
  parameters: Record<string, string>;
  parent?: string;
  outputs?: { OutputKey: string; OutputValue: string; ExportName?: string }[];
  resources: {
    LogicalResourceId: string;
    PhysicalResourceId: string;
    ResourceType?: string;
    ResourceStatus?: string;
    LastUpdatedTimestamp?: string;
  }[];
}

/** CloudFormation's stacks by name, in whatever state a test sets. Listings have one item a page. */
export class FakeStacks extends Map<string, FakeStack> {
  readonly exports = new Map<string, string>();

  add(name: string, stack: Partial<FakeStack> = {}): void {
    this.set(name, { name, status: 'CREATE_COMPLETE', body: '{}', parameters: {}, resources: [], ...stack });
  }

  find(nameOrId: string): FakeStack {
    const stack = this.get(nameOrId) ?? this.get(nameOrId.split('/')[1] ?? '');
    if (!stack) throw awsError('ValidationError', 400, `Stack with id ${nameOrId} does not exist`);
    return stack;
  }

  call(operation: string, { StackName, NextToken, PhysicalResourceId: id }: any): object {
    switch (operation) {
      case 'DescribeStacks':
        return { Stacks: (StackName ? [this.find(StackName)] : [...this.values()]).map(described) };
      case 'GetTemplate':
        return { TemplateBody: this.find(StackName).body };
      case 'ListStackResources':
        return page('StackResourceSummaries', this.find(StackName).resources, NextToken);
      case 'ListExports': {
        const exports = [...this.exports].map(([Name, Value]) => ({ Name, Value }));
        return page('Exports', exports, NextToken);
      }
      case 'DescribeStackResources': {
        const owner = [...this.values()].find(({ resources }) =>
          resources.some((one) => one.PhysicalResourceId === id),
        );
        const { name, resources } = this.find(owner?.name ?? '');
        return { StackResources: resources.map((one) => ({ ...one, StackName: name })) };
      }
      default:
        throw new TypeError(`FakeStacks has no ${operation}.`);
    }
  }
}

function described({ name, parent, status, parameters, outputs }: FakeStack): object {
  const Parameters = Object.entries(parameters).map(([ParameterKey, ParameterValue]) => ({
    ParameterKey,
    ParameterValue,
  }));
  return { StackName: name, StackId: name, ParentId: parent, StackStatus: status, Parameters, Outputs: outputs };
}

function page(member: string, items: object[], token = '0'): object {
  const next = Number(token) + 1;
  return { [member]: items.slice(next - 1, next), NextToken: next < items.length ? String(next) : undefined };
}

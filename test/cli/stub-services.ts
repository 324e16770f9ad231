import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { XMLBuilder } from 'fast-xml-parser';
import { ServiceError } from '../../lib/testing';

export const ACCOUNT = '123456789012';

export interface StubStack {
  name: string;
  status: string;
  body: string;
  parameters: Record<string, string>;
  parent?: string;
  outputs?: { OutputKey: string; OutputValue: string; ExportName?: string }[];
  resources: {
    LogicalResourceId: string;
    PhysicalResourceId: string;
    ResourceType: string;
    ResourceStatus?: string;
    LastUpdatedTimestamp?: string;
  }[];
}

export interface StubTable {
  KeySchema: unknown;
  AttributeDefinitions: unknown;
  ttl: { TimeToLiveStatus: string; AttributeName?: string };
  hasItems?: boolean;
}

/** STS, CloudFormation, DynamoDB and Glue, in whatever state a test sets. Listings have one item a page. */
export class StubServices {
  readonly stacks = new Map<string, StubStack>();
  readonly tables = new Map<string, StubTable>();
  readonly exports = new Map<string, string>();
  /** Each is `database.table`. */
  readonly glueTables = new Set<string>();
  readonly denied = new Set<string>();
  readonly calls: { operation: string; input: any; caller: string; region: string }[] = [];
  /** Runs before each call, and may throw its error. */
  intercept?: (call: StubServices['calls'][number]) => void;
  url = '';

  private readonly server = createServer((request, response) => {
    const isJson = request.headers['x-amz-target'] !== undefined;
    this.answer(request).then(
      ({ operation, result }) =>
        response.end(
          isJson ? JSON.stringify(result) : xml({ [`${operation}Response`]: { [`${operation}Result`]: result } }),
        ),
      ({ name: Code, message: Message }) =>
        response
          .writeHead(400)
          .end(
            isJson ? JSON.stringify({ __type: Code, Message }) : xml({ ErrorResponse: { Error: { Code, Message } } }),
          ),
    );
  });

  private readonly operations: Record<string, (input: any) => object> = {
    GetCallerIdentity: () => ({ Account: ACCOUNT, Arn: `arn:aws:iam::${ACCOUNT}:user/test` }),
    AssumeRole: () => ({ Credentials: { AccessKeyId: 'assumed', SecretAccessKey: 'test', SessionToken: 'test' } }),
    DescribeStacks: ({ StackName }) => ({
      Stacks: (StackName ? [this.stack(StackName)] : [...this.stacks.values()]).map((stack) => ({
        StackName: stack.name,
        StackId: stack.name,
        ParentId: stack.parent,
        StackStatus: stack.status,
        Parameters: Object.entries(stack.parameters).map(([ParameterKey, ParameterValue]) => ({
          ParameterKey,
          ParameterValue,
        })),
        Outputs: stack.outputs,
      })),
    }),
    ListStateMachines: () => ({ stateMachines: [] }),
    GetTemplate: ({ StackName }) => ({ TemplateBody: this.stack(StackName).body }),
    ListStackResources: ({ StackName, NextToken }) =>
      page('StackResourceSummaries', this.stack(StackName).resources, NextToken),
    ListExports: ({ NextToken }) =>
      page(
        'Exports',
        [...this.exports].map(([Name, Value]) => ({ Name, Value })),
        NextToken,
      ),
    DescribeStackResources: ({ PhysicalResourceId: id }) => {
      const owner = [...this.stacks.values()].find(({ resources }) =>
        resources.some((one) => one.PhysicalResourceId === id),
      );
      return {
        StackResources: this.stack(owner?.name ?? '').resources.map((one) => ({ ...one, StackName: owner!.name })),
      };
    },
    GetTable: ({ DatabaseName, Name }) => {
      if (this.glueTables.has(`${DatabaseName}.${Name}`)) return { Table: { Name } };
      throw new ServiceError('EntityNotFoundException', 'Entity Not Found');
    },
    DescribeTable: ({ TableName }) => ({ Table: this.table(TableName) }),
    Scan: ({ TableName }) => ({ Count: this.table(TableName).hasItems ? 1 : 0 }),
    DescribeTimeToLive: ({ TableName }) => ({ TimeToLiveDescription: this.table(TableName).ttl }),
  };

  async listen(): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  stack(name: string): StubStack {
    if (!this.stacks.has(name)) throw new ServiceError('ValidationError', `Stack with id ${name} does not exist`);
    return this.stacks.get(name)!;
  }

  table(name: string): StubTable {
    if (!this.tables.has(name)) throw new ServiceError('ResourceNotFoundException', 'Requested resource not found');
    return this.tables.get(name)!;
  }

  private async answer(request: IncomingMessage) {
    const body = await text(request);
    const target = request.headers['x-amz-target'] as string | undefined;
    const input = target ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body));
    const operation: string = target?.split('.')[1] ?? input.Action;
    const [caller, , region] = request.headers.authorization!.split('Credential=')[1].split('/');
    this.calls.push({ operation, input, caller, region });
    this.intercept?.({ operation, input, caller, region });
    if (this.denied.has(operation)) throw new ServiceError('AccessDenied', 'Not authorized.');
    return { operation, result: this.operations[operation](input) };
  }
}

function page(member: string, items: object[], token = '0'): object {
  const next = Number(token) + 1;
  return { [member]: items.slice(next - 1, next), NextToken: next < items.length ? next : undefined };
}

function xml(value: object): string {
  const wrapLists = (key: string, item: unknown) => (Array.isArray(item) && key !== 'member' ? { member: item } : item);
  return new XMLBuilder().build(JSON.parse(JSON.stringify(value, wrapLists)));
}

import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { DynamoDB } from '@aws-sdk/client-dynamodb';

// eslint-disable-next-line @typescript-eslint/no-require-imports
const dynalite = require('dynalite');

/** The real SDK against dynalite, which has no TTL setting and no backups. The client answers those two calls itself. */
export function useDynalite() {
  let server: Server;
  const clients: DynamoDB[] = [];

  beforeAll(async () => {
    server = dynalite({ createTableMs: 0 });
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  });
  afterAll(async () => {
    clients.forEach((client) => client.destroy());
    await new Promise((resolve) => server.close(resolve));
  });

  /** A new table with these key names and types, which holds `items`. */
  return async (keys: Record<string, 'S' | 'N' | 'B'>, ttlAttribute: string, items: any[], name?: string) => {
    const client = new DynamoDB({ endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}` });
    const TableName = name ?? `table${clients.length}`;
    clients.push(client);
    const table = {
      client,
      TableName,
      /** Runs before each call. */
      before: (() => undefined) as (operation: string, input: any) => unknown,
      items: async () => (await client.scan({ TableName, ConsistentRead: true })).Items!,
    };
    const answers: Record<string, object> = {
      DescribeTimeToLive: { TimeToLiveDescription: { TimeToLiveStatus: 'ENABLED', AttributeName: ttlAttribute } },
      DescribeContinuousBackups: { ContinuousBackupsDescription: { ContinuousBackupsStatus: 'ENABLED' } },
    };
    client.middlewareStack.add(
      (next, { commandName }) =>
        async (request) => {
          const operation = commandName!.replace(/Command$/, '');
          await table.before(operation, request.input);
          return operation in answers ? ({ output: answers[operation] } as any) : next(request);
        },
      { step: 'initialize' },
    );
    await client.createTable({
      TableName,
      BillingMode: 'PAY_PER_REQUEST',
      AttributeDefinitions: Object.entries(keys).map(([AttributeName, AttributeType]) => ({
        AttributeName,
        AttributeType,
      })),
      KeySchema: Object.keys(keys).map((AttributeName, index) => ({
        AttributeName,
        KeyType: index ? 'RANGE' : 'HASH',
      })),
    });
    while ((await client.describeTable({ TableName })).Table?.TableStatus !== 'ACTIVE');
    for (let start = 0; start < items.length; start += 25) {
      const puts = items.slice(start, start + 25).map((Item) => ({ PutRequest: { Item } }));
      await client.batchWriteItem({ RequestItems: { [TableName]: puts } });
    }
    return table;
  };
}

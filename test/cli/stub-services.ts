import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { errorBody, xml } from '../rehearsal/endpoint';
import { Account } from '../support/account';
import { FakeClock } from '../support/fake-clock';

export { ACCOUNT } from '../support/account';

/** By the name in a request's signature. The others are STS and CloudFormation. */
const JSON_SERVICES: Record<string, string> = { dynamodb: 'dynamoDb', glue: 'glue', states: 'stepFunctions' };

/** An account's STS, CloudFormation, Step Functions, DynamoDB and Glue on a loopback port. */
export class StubServices extends Account {
  readonly calls: { operation: string; input: any; caller: string; region: string }[] = [];
  url = '';

  private readonly server = createServer((request, response) => {
    this.answer(request).then(
      (body) => response.end(body),
      (error) => response.writeHead(400).end(errorBody(request, error)),
    );
  });

  constructor() {
    super(new FakeClock());
  }

  async listen(): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private async answer(request: IncomingMessage): Promise<string> {
    const body = await text(request);
    const target = request.headers['x-amz-target'] as string | undefined;
    const input = target ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body));
    const operation: string = target?.split('.')[1] ?? input.Action;
    const [caller, , region, signed] = request.headers.authorization!.split('Credential=')[1].split('/');
    this.calls.push({ operation, input, caller, region });
    const service = JSON_SERVICES[signed] ?? (signed === 'cloudformation' ? 'cloudFormation' : 'sts');
    const result = await this.call(service, operation, input, { caller, region });
    return target ? JSON.stringify(result) : xml({ [`${operation}Response`]: { [`${operation}Result`]: result } });
  }
}

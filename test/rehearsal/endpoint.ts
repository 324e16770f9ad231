import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { XMLBuilder } from 'fast-xml-parser';
import { ServiceError } from '../../lib/testing';
import { answerS3, type HttpReply } from './s3-protocol';
import { ACCOUNT, Unsupported, type Properties } from './types';

const BOOTSTRAP_VERSION = '99';
/** The start of `x-amz-target` for each service that speaks JSON. */
const JSON_SERVICES: Record<string, string> = { AWSStepFunctions: 'stepFunctions', DynamoDB_20120810: 'dynamoDb' };

const STS: Record<string, () => Properties> = {
  GetCallerIdentity: () => ({ Account: ACCOUNT, Arn: `arn:aws:iam::${ACCOUNT}:user/rehearsal`, UserId: 'rehearsal' }),
  AssumeRole: () => ({
    Credentials: {
      AccessKeyId: 'test',
      SecretAccessKey: 'test',
      SessionToken: 'test',
      Expiration: '2999-01-01T00:00:00Z',
    },
  }),
};

/** What is behind an endpoint. */
export interface EndpointHost {
  /** Gets each error that is not an answer of AWS. */
  violations: string[];
  /** Whether a stack has made the bucket. Any other holds the CDK's assets, or responses to CloudFormation. */
  hasBucket(name: string): boolean;
  /** `caller` is the access key, and `service` is a client's name in lambda/enforcer/clients.ts. */
  call(caller: string, service: string, operation: string, input: Properties): Promise<any>;
}

/** STS, SSM, S3, CloudFormation, Step Functions and DynamoDB on one loopback port. It knows only their protocols. */
export class Endpoint {
  /** Every body put to each path outside the stacks' buckets, oldest first. */
  readonly objects = new Map<string, Buffer[]>();
  url = '';

  private readonly server: Server;

  constructor(private readonly host: EndpointHost) {
    this.server = createServer((request, response) => {
      this.answer(request).then(
        ({ body, headers }) => response.writeHead(200, headers).end(body),
        (error) => {
          const status = error instanceof ServiceError ? error.status : error.$metadata?.httpStatusCode;
          if (!status)
            host.violations.push(error instanceof Unsupported ? `not modelled: ${error.message}` : error.stack);
          response.writeHead(status ?? 400).end(errorBody(request, error));
        },
      );
    });
  }

  async listen(): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  read(path: string): Buffer {
    return this.objects.get(path)!.at(-1)!;
  }

  private async answer(request: IncomingMessage): Promise<HttpReply> {
    const body = await buffer(request);
    const url = new URL(request.url!, this.url);
    const caller = /Credential=([^/]+)/.exec(request.headers.authorization ?? '')?.[1] ?? '';
    const bucket = url.pathname.split('/')[1];
    if (bucket && !this.host.hasBucket(bucket)) return { body: this.assets(request.method!, url, body) };
    if (bucket) return answerS3(request, url, body, (...call) => this.host.call(caller, 's3', ...call));

    const target = request.headers['x-amz-target']?.toString();
    if (target) return { body: JSON.stringify(await this.json(caller, target, JSON.parse(body.toString()))) };
    const { Action = '', ...query } = Object.fromEntries(new URLSearchParams(body.toString()));
    const output = STS[Action]?.() ?? (await this.host.call(caller, 'cloudFormation', Action, query));
    return { body: xml({ [`${Action}Response`]: { [`${Action}Result`]: output } }) };
  }

  private async json(caller: string, target: string, input: Properties): Promise<object> {
    if (target === 'AmazonSSM.GetParameter') return { Parameter: { Value: BOOTSTRAP_VERSION } };
    // After a failure the CLI looks for more detail, and goes on without it if it is denied.
    if (target.endsWith('.LookupEvents')) throw new ServiceError('AccessDenied', 'Not rehearsed.', 403);
    const [prefix = '', operation = ''] = target.split('.');
    const service = JSON_SERVICES[prefix];
    if (!service) throw new Unsupported(`the operation ${target}`);
    return this.host.call(caller, service, operation, input);
  }

  private assets(method: string, { pathname, search, searchParams }: URL, body: Buffer): string {
    if (method === 'PUT' && !searchParams.has('uploadId')) {
      this.objects.set(pathname, [...(this.objects.get(pathname) ?? []), body]);
      return '';
    }
    if (searchParams.has('location')) return xml({ LocationConstraint: '' });
    if (searchParams.has('encryption')) return xml({ ServerSideEncryptionConfiguration: '' });
    // An empty listing only makes the CLI upload an asset again.
    if (searchParams.has('list-type')) return xml({ ListBucketResult: { KeyCount: 0 } });
    throw new Unsupported(`the S3 request ${method} ${pathname}${search}`);
  }
}

export function errorBody({ url, headers }: IncomingMessage, { name, message }: Error): string {
  if (headers['x-amz-target']) return JSON.stringify({ __type: name, message });
  const Error = { Type: 'Sender', Code: name, Message: message };
  return xml(url === '/' ? { ErrorResponse: { Error } } : { Error });
}

/** The query protocol wraps each item of a list in `member`. */
export function xml(value: Properties): string {
  const wrapLists = (key: string, item: unknown) => (Array.isArray(item) && key !== 'member' ? { member: item } : item);
  return new XMLBuilder().build(JSON.parse(JSON.stringify(value, wrapLists)));
}

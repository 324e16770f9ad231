import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { XMLBuilder } from 'fast-xml-parser';
import { ServiceError } from '../../lib/testing';
import { startServer, type RunningServer } from '../../lib/testing/http-server';
import type { Account, Origin } from '../support/account';
import type { StepClock } from '../support/fake-clock';
import { offlineEnvironment } from '../support/offline';
import type { HttpReply } from './s3-object-protocol';
import { answerS3 } from './s3-protocol';
import { SkippingClock } from './skipping-clock';
import { Unsupported, type Properties } from './types';

const BOOTSTRAP_VERSION = '99';
/** An account's names for the services in a request's signature, where they differ. */
const SERVICES: Record<string, string> = {
  cloudformation: 'cloudFormation',
  dynamodb: 'dynamoDb',
  states: 'stepFunctions',
};

/** The origin's `caller` is the access key. */
export type EndpointCall = (service: string, operation: string, input: Properties, origin: Origin) => Promise<any>;

/** Serves an account on 127.0.0.1, with SageMaker on a port of its own. It knows only the protocols. */
export class Endpoint {
  /** Every body put to each path outside the account's buckets: the CDK's assets, and responses to CloudFormation. */
  readonly objects = new Map<string, Buffer[]>();
  url = '';
  sagemakerUrl = '';

  private readonly server: Server;
  private sagemaker!: RunningServer;

  /** `call` stands before the account, and `violations` gets each error that is not an answer of AWS. */
  constructor(
    private readonly account: Account<StepClock>,
    private readonly call: EndpointCall,
    violations: string[] = [],
  ) {
    this.server = createServer((request, response) => {
      // Our commands take AWS's time from this header. The CDK CLI would retry each error as a wrong clock.
      if (account.clock instanceof SkippingClock && !request.headers['user-agent']?.includes('aws-cdk'))
        response.setHeader('date', new Date(account.clock.now()).toUTCString());
      this.answer(request).then(
        ({ body, headers }) => response.writeHead(200, headers).end(body),
        (error) => {
          const status = error instanceof ServiceError ? error.status : error.$metadata?.httpStatusCode;
          if (!status) violations.push(error instanceof Unsupported ? `not modelled: ${error.message}` : error.stack);
          response.writeHead(status ?? 400).end(errorBody(request, error));
        },
      );
    });
  }

  async listen(): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    this.sagemaker = await startServer(0, ({ operation, input, caller }) =>
      this.call(operation.includes('Record') ? 'records' : 'sagemaker', operation, input, { caller }).catch((error) => {
        throw error.$metadata ? new ServiceError(error.name, error.message, error.$metadata.httpStatusCode) : error;
      }),
    );
    this.sagemakerUrl = this.sagemaker.endpoint;
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    await this.sagemaker.stop();
  }

  /** An environment in which AWS clients and the CDK CLI reach only this account. */
  get environment(): Record<string, string> {
    return {
      ...offlineEnvironment(this.url),
      AWS_ENDPOINT_URL_SAGEMAKER: this.sagemakerUrl,
      AWS_ENDPOINT_URL_SAGEMAKER_FEATURESTORE_RUNTIME: this.sagemakerUrl,
    };
  }

  /** Makes an SDK client call SageMaker as this caller. */
  configFor(accessKeyId: string) {
    const credentials = { accessKeyId, secretAccessKey: 'test' };
    return { endpoint: this.sagemakerUrl, region: this.account.region, credentials };
  }

  read(path: string): Buffer {
    return this.objects.get(path)!.at(-1)!;
  }

  private async answer(request: IncomingMessage): Promise<HttpReply> {
    const body = await buffer(request);
    const url = new URL(request.url!, this.url);
    // Only STS takes calls with no signature.
    const [caller, , region, signed = 'sts'] = request.headers.authorization?.split('Credential=')[1]?.split('/') ?? [];
    const call = (operation: string, input: Properties) => {
      const service = SERVICES[signed] ?? signed;
      if (!this.account.services[service]) throw new Unsupported(`the operation ${signed}:${operation}`);
      return this.call(service, operation, input, { caller, region });
    };
    const bucket = url.pathname.split('/')[1];
    if (bucket && !this.account.s3.buckets.has(bucket)) return { body: this.assets(request.method!, url, body) };
    if (bucket) return answerS3(request, url, body, call);
    if (signed === 'ssm') return { body: JSON.stringify({ Parameter: { Value: BOOTSTRAP_VERSION } }) };
    // After a failure the CDK CLI looks for more detail, and goes on without it if it is denied.
    if (signed === 'cloudtrail') throw new ServiceError('AccessDenied', 'Not rehearsed.', 403);

    const operation = request.headers['x-amz-target']?.toString().split('.')[1];
    if (operation) return { body: JSON.stringify(await call(operation, JSON.parse(body.toString()))) };
    const { Action = '', ...query } = Object.fromEntries(new URLSearchParams(body.toString()));
    return { body: xml({ [`${Action}Response`]: { [`${Action}Result`]: await call(Action, query) } }) };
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

function errorBody({ url, headers }: IncomingMessage, { name, message }: Error): string {
  if (headers['x-amz-target']) return JSON.stringify({ __type: name, message });
  const Error = { Type: 'Sender', Code: name, Message: message };
  return xml(url === '/' ? { ErrorResponse: { Error } } : { Error });
}

/** The query protocol wraps each item of a list in `member`. */
function xml(value: Properties): string {
  const wrapLists = (key: string, item: unknown) => (Array.isArray(item) && key !== 'member' ? { member: item } : item);
  return new XMLBuilder().build(JSON.parse(JSON.stringify(value, wrapLists)));
}

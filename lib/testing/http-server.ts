import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { isObject, show } from '../core/problems';
import type { ServiceCall } from './options';
import { ServiceError } from './service-error';

/** The runtime API's routes. The control plane names its operation in a header instead. */
const ROUTES: Readonly<Record<string, string>> = {
  'PUT /FeatureGroup/*': 'PutRecord',
  'GET /FeatureGroup/*': 'GetRecord',
  'DELETE /FeatureGroup/*': 'DeleteRecord',
  'POST /FeatureGroup/*/Record': 'UpdateRecord',
  'POST /FeatureGroup/*/ListRecords': 'ListRecords',
  'POST /BatchGetRecord': 'BatchGetRecord',
  'POST /BatchWriteRecord': 'BatchWriteRecord',
};
const GROUP_IN_PATH = /(?<=^\/FeatureGroup\/)[^/]+/;
/** The query parameters that repeat, and the member that each fills. */
const QUERY_LISTS = new Map([
  ['FeatureName', 'FeatureNames'],
  ['TargetStores', 'TargetStores'],
]);
/** A full batch of the largest records is under 9 MB, and three times that if a client escapes all non-ASCII text. */
const MAX_BODY_MB = 32;
/** The URL of a `GetRecord` call can name 2,500 features. */
const MAX_HEADER_BYTES = 256 * 1_024;
/** With any port, which a tunnel may change. */
const LOCAL_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** Answers one call. A request that is not one of the API's has its method and path as the operation. */
export type CallHandler = (call: ServiceCall) => Promise<object>;

/** A server that is listening on 127.0.0.1. */
export interface RunningServer {
  readonly endpoint: string;
  /** Closes the port and every connection. */
  stop(): Promise<void>;
}

/** Starts a server for the protocols of both SageMaker APIs. Port 0 is any free port. */
export async function startServer(port: number, handleCall: CallHandler): Promise<RunningServer> {
  const server = createServer({ maxHeaderSize: MAX_HEADER_BYTES }, (request, response) => {
    void handleRequest(handleCall, request, response);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: async () => {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

async function handleRequest(
  handleCall: CallHandler,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const target = request.headers['x-amz-target']?.toString();
  response.setHeader('content-type', target ? 'application/x-amz-json-1.1' : 'application/json');
  try {
    refuseWebPages(request);
    const output = await handleCall(toCall(request, target, await readBody(request)));
    response.end(JSON.stringify(output, target ? datesAsEpochSeconds : undefined));
  } catch (thrown) {
    const error = thrown instanceof ServiceError ? thrown : new ServiceError('InternalFailure', String(thrown), 500);
    // Discards the rest of the body. Closing the connection would hide the error from a client that is still sending.
    request.resume();
    response.writeHead(error.status, { 'x-amzn-errortype': error.name });
    response.end(JSON.stringify({ __type: error.name, Message: error.message }));
  }
}

/** Any web page can make a browser call 127.0.0.1, and can read the answer if its own domain resolves to that address. */
function refuseWebPages({ headers: { host = '', origin } }: IncomingMessage): void {
  if (!LOCAL_HOST.test(host)) {
    const message = `The request's Host is ${show(host)}. Call the local store as 127.0.0.1 or localhost.`;
    throw new ServiceError('AccessForbidden', message, 403);
  }
  if (origin !== undefined && origin !== `http://${host}`) {
    const message = `The request's Origin is ${show(origin)}, but the local store answers no web page. Send no Origin.`;
    throw new ServiceError('AccessForbidden', message, 403);
  }
}

async function readBody(request: IncomingMessage): Promise<Buffer> {
  const checkSize = (bytes: number): void => {
    if (bytes <= MAX_BODY_MB * 2 ** 20) return;
    throw new ServiceError('RequestEntityTooLarge', `The request's body is over ${MAX_BODY_MB} MB. Send less.`, 413);
  };
  checkSize(Number(request.headers['content-length'] ?? 0));
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    checkSize((bytes += chunk.length));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function toCall(
  { url = '/', method, headers }: IncomingMessage,
  target: string | undefined,
  body: Buffer,
): ServiceCall {
  const { pathname, searchParams } = parsing('a valid URL', () => new URL(url, 'http://127.0.0.1'));
  const input = parsing('a body that is a JSON object', () => parseBody(body));
  for (const [name, value] of searchParams) {
    const list = QUERY_LISTS.get(name);
    if (list) input[list] ??= searchParams.getAll(name);
    else input[name] = value;
  }
  const group = GROUP_IN_PATH.exec(pathname)?.[0];
  if (group) input.FeatureGroupName = parsing('a valid URL', () => decodeURIComponent(group));
  const route = `${method} ${pathname.replace(GROUP_IN_PATH, '*')}`;
  return {
    operation: target?.replace('SageMaker.', '') ?? ROUTES[route] ?? route,
    input,
    caller: /Credential=([^/]+)/.exec(headers.authorization ?? '')?.[1] ?? '',
  };
}

function parseBody(body: Buffer): Record<string, unknown> {
  // AWS's JSON protocols read a null member as a missing one.
  const input: unknown = JSON.parse(new TextDecoder().decode(body) || '{}', (_, value: unknown) => value ?? undefined);
  if (!isObject(input)) throw new TypeError('It is another kind of value.');
  return input;
}

function parsing<Result>(expected: string, parse: () => Result): Result {
  try {
    return parse();
  } catch (error) {
    throw new ServiceError('SerializationException', `The request needs ${expected}. (${(error as Error).message})`);
  }
}

function datesAsEpochSeconds(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const original = this[key];
  return original instanceof Date ? original.getTime() / 1_000 : value;
}

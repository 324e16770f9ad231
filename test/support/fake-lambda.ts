import { SageMakerClient } from '@aws-sdk/client-sagemaker';
import { handleRequest } from '../../lambda/ttl-resource/handle-request';
import type { FeatureStoreService } from '../../lib/testing/service';

export const FUNCTION_TIMEOUT_MS = 14 * 60_000;

/** One put to a response URL. It resolves to the HTTP status. */
export type Receiver = (body: string) => number | Promise<number>;

const receivers = new Map<string, Receiver>();
export const logLines: string[] = [];

/** Gives each test of the file a fake clock, a `fetch` that reaches only `invokeHandler`'s receivers, and `logLines`. */
export function useFakeLambda(): void {
  const real = { fetch, log: console.log, error: console.error };
  beforeEach(() => {
    jest.useFakeTimers();
    logLines.length = 0;
    console.log = console.error = (line) => logLines.push(line);
    globalThis.fetch = async (url, init) =>
      ({ status: await receivers.get(String(url))!(String(init!.body)) }) as Response;
  });
  afterEach(() => {
    jest.useRealTimers();
    globalThis.fetch = real.fetch;
    Object.assign(console, { log: real.log, error: real.error });
  });
}

/** Runs the fake clock until `work` has ended. */
export async function settle<T>(work: Promise<T>): Promise<T> {
  const [result] = await Promise.all([work, jest.runAllTimersAsync()]);
  return result;
}

export const sleep = (seconds: number) => new Promise<void>((resolve) => setTimeout(resolve, seconds * 1_000));
export const never = () => new Promise<never>(() => {});

/** Calls the service as `caller`, and throws errors in the SDK's shape. */
export function callAs(service: FeatureStoreService, caller: string) {
  return (operation: string, input: object): Promise<any> =>
    service.call({ operation, input: JSON.parse(JSON.stringify(input)), caller }).catch((error) => {
      throw Object.assign(error, { $metadata: { httpStatusCode: error.status } });
    });
}

/** Runs the handler's source in this process, with the function's whole timeout. */
export async function invokeHandler(request: any, call: ReturnType<typeof callAs>, receiver: Receiver): Promise<void> {
  const send = (command: any) => call(command.constructor.name.replace(/Command$/, ''), command.input);
  const client = Object.assign(Object.create(SageMakerClient.prototype), { send });
  await withResponseUrl(request, receiver, (whole) => handleRequest(whole, FUNCTION_TIMEOUT_MS, client));
}

/** Gives `handle` the request with a URL whose puts go to `receiver`. */
export async function withResponseUrl(request: any, receiver: Receiver, handle: (request: any) => Promise<unknown>) {
  const ResponseURL = `https://responses.invalid/${request.RequestId}?signature=secret`;
  receivers.set(ResponseURL, receiver);
  await handle({ ...request, ResponseURL });
  receivers.delete(ResponseURL);
}

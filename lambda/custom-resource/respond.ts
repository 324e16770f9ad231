import type { CloudFormationCustomResourceEvent } from 'aws-lambda';
import { Backoff, planTime, withTimeout, type TimePlan } from './time';

const MAX_RESPONSE_BYTES = 4_096;
const PUT_TIMEOUT_MS = 5_000;
const CUT_MARK = '...';

type Request = CloudFormationCustomResourceEvent<unknown>;

/**
 * Does the work and responds to CloudFormation once.
 *
 * It never rejects: Lambda would run the request again, perhaps after the stack has rolled back.
 */
export async function workAndRespond(
  request: Request,
  remainingMs: number,
  work: (time: TimePlan) => Promise<void>,
): Promise<void> {
  const time = planTime(remainingMs);
  let failure: string | undefined;
  try {
    await work(time);
  } catch (error) {
    failure = error instanceof Error ? error.message : String(error);
  }
  console.log(`${request.RequestType} ${request.LogicalResourceId}: ${failure ?? 'done'}`);
  await respond(request, failure, time.respondUntil);
}

/** Sends the response, and retries until it is accepted or `deadline` passes. */
async function respond(request: Request, failure: string | undefined, deadline: number): Promise<void> {
  // Bytes, because text would get a content type that the presigned URL doesn't cover.
  const body = Buffer.from(responseBody(request, failure));
  const backoff = new Backoff(deadline);
  try {
    for (;;) {
      const status = await put(request.ResponseURL, body, Math.min(PUT_TIMEOUT_MS, deadline - Date.now()));
      if (status !== undefined && status < 300) return;
      await backoff.pauseOr(new Error(`CloudFormation did not accept the response (HTTP ${status ?? 'no response'}).`));
    }
  } catch (error) {
    console.error((error as Error).message);
  }
}

/** The HTTP status, if one came. The error is dropped because it might contain the URL, which is a credential. */
function put(url: string, body: Buffer, timeoutMs: number): Promise<number | undefined> {
  return withTimeout(timeoutMs, (signal) => fetch(url, { method: 'PUT', body, signal })).then(
    ({ status }) => status,
    () => undefined,
  );
}

function responseBody(request: Request, failure: string | undefined): string {
  const response = {
    Status: failure === undefined ? 'SUCCESS' : 'FAILED',
    // A new id would mean a replacement, so it stays the same through renames and failures.
    PhysicalResourceId: request.RequestType === 'Create' ? request.LogicalResourceId : request.PhysicalResourceId,
    StackId: request.StackId,
    RequestId: request.RequestId,
    LogicalResourceId: request.LogicalResourceId,
  };
  const room = MAX_RESPONSE_BYTES - jsonBytes({ ...response, Reason: CUT_MARK });
  return JSON.stringify({ ...response, Reason: failure && cut(failure, room) });
}

/** As much of `text` as takes `room` bytes inside a JSON string, in whole characters. */
function cut(text: string, room: number): string {
  let kept = '';
  for (const character of text) {
    room -= jsonBytes(character) - jsonBytes('');
    if (room < 0) return kept + CUT_MARK;
    kept += character;
  }
  return kept;
}

function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

import { SageMaker } from '@aws-sdk/client-sagemaker';
import { Ttl } from '../../lib/core/ttl';
import { startReconcile, type ReconcileState } from '../../lib/operations/reconcile/state';
import { reconcileStep } from '../../lib/operations/reconcile/step';
import { backoffMs } from '../../lib/operations/reconcile/waiting';
import { FakeClock } from '../support/fake-clock';
import { answeredBy, awsError } from '../support/in-process';

const ARN = 'arn:aws:sagemaker:us-east-1:123456789012:feature-group/sessions';
const DESCRIBE = 'DescribeFeatureGroup';
const UPDATE = 'UpdateFeatureGroup';
const SENT = { secondsBefore: 30 * 86_400 };
const SEEN = { arn: ARN, ttl: '30 days', status: 'Created' };

let clock: FakeClock;
let group: any;
let calls: [string, any][];
let onCall: (operation: string) => void;

const sagemaker = answeredBy(new SageMaker(), (operation, input) => {
  calls.push([operation, input]);
  onCall(operation);
  return operation === DESCRIBE ? group : {};
});
const operations = () => calls.map(([operation]) => operation);
const failing = (target: string, error: Error) => (operation: string) => {
  if (operation === target) throw error;
};

/** One step from a state that has been stored as JSON and can't be changed. */
function step(state: ReconcileState = startReconcile(), declared: object = {}, context: object = {}) {
  const stored = JSON.parse(JSON.stringify(state), (_, value) => Object.freeze(value));
  const target = { sagemaker, name: 'sessions', ttl: Ttl.days(7), ...declared };
  return reconcileStep(stored, target, { clock: { now: clock.now, sleep: null! }, deadline: Infinity, ...context });
}

beforeEach(() => {
  [clock, calls, onCall] = [new FakeClock(), [], () => {}];
  group = {
    FeatureGroupArn: ARN,
    FeatureGroupStatus: 'Created',
    OnlineStoreConfig: { EnableOnlineStore: true, TtlDuration: { Unit: 'Days', Value: 30 } },
  };
  jest.spyOn(Math, 'random').mockReturnValue(1);
});
afterEach(() => jest.restoreAllMocks());

test('a TTL is sent once, waited for, and done when it shows', async () => {
  expect(startReconcile()).toEqual({ isDone: false, waitMs: 0 });
  const sent = await step();
  expect(sent).toEqual({ isDone: false, waitMs: 0, sentUpdate: SENT, lastSeen: SEEN });
  expect(calls[1]).toEqual([
    UPDATE,
    { FeatureGroupName: 'sessions', OnlineStoreConfig: { TtlDuration: { Unit: 'Days', Value: 7 } } },
  ]);

  const waiting = await step(sent);
  expect(waiting).toMatchObject({ isDone: false, waitMs: 250, waiting: { problem: { kind: 'update-not-applied' } } });

  group.OnlineStoreConfig.TtlDuration = { Unit: 'Weeks', Value: 1 };
  group.LastUpdateStatus = { Status: 'Successful' };
  const done = await step(waiting);
  const lastSeen = { ...SEEN, ttl: '1 week', lastUpdateStatus: 'Successful' };
  expect(done).toEqual({ isDone: true, waitMs: 0, sentUpdate: SENT, lastSeen });
  expect(await step(done)).toEqual(done);
  expect(operations()).toEqual([DESCRIBE, UPDATE, DESCRIBE, DESCRIBE]);
});

test('a matching TTL is done with no update', async () => {
  expect(await step(undefined, { ttl: Ttl.days(30) })).toEqual({ isDone: true, waitMs: 0, lastSeen: SEEN });
  expect(operations()).toEqual([DESCRIBE]);
});

test('a removal is sent as an empty TtlDuration', async () => {
  await step(undefined, { ttl: Ttl.none() });
  expect(calls[1][1].OnlineStoreConfig).toEqual({ TtlDuration: {} });
});

test('a group that is deleted after our update is a failure', async () => {
  const sent = await step();
  onCall = failing(DESCRIBE, awsError('ResourceNotFound'));
  expect(await step(sent)).toEqual({ isDone: true, waitMs: 0, sentUpdate: SENT, failure: { kind: 'no-group' } });
});

test('our update that fails for the same reason as the one before is a failure', async () => {
  const failed = { Status: 'Failed', FailureReason: 'No key.' };
  let state = startReconcile();
  for (const status of [failed, failed, { Status: 'InProgress' }, failed]) {
    expect(state.isDone).toBe(false);
    group.LastUpdateStatus = status;
    state = await step(state);
  }
  expect(state).toMatchObject({ isDone: true, failure: { kind: 'update-failed', reason: 'No key.' } });
});

test("a live TTL that can't be read is not overwritten", async () => {
  group.OnlineStoreConfig.TtlDuration = { Unit: 'Months', Value: 1 };
  await expect(step()).rejects.toThrow(RangeError);
  expect(operations()).toEqual([DESCRIBE]);
});

describe.each([DESCRIBE, UPDATE])('%s', (operation) => {
  test.each([
    awsError('AccessDeniedException'),
    awsError('ThrottlingException'),
    awsError('Oops', 500),
    new TypeError(),
  ])('throws %s as it is', async (error) => {
    onCall = failing(operation, error);
    await expect(step()).rejects.toBe(error);
  });
});

describe('a step that must stop', () => {
  test('at its start makes no call', async () => {
    expect(await step(undefined, {}, { deadline: clock.now() })).toEqual(startReconcile());
    expect(calls).toEqual([]);
  });

  test('during its Describe sends no update', async () => {
    const controller = new AbortController();
    onCall = () => controller.abort();
    const state = await step({ isDone: false, waitMs: 250 }, {}, { signal: controller.signal });
    expect([state, operations()]).toEqual([{ isDone: false, waitMs: 0, lastSeen: SEEN }, [DESCRIBE]]);
  });
});

describe('waiting', () => {
  async function runFor(limitMs: number, declared: object = {}, state = startReconcile()) {
    const startedAt = clock.now();
    for (let steps = 0; steps < 500 && !state.isDone && clock.now() - startedAt < limitMs; steps++) {
      state = await step(state, declared);
      clock.advance(state.waitMs);
    }
    return { ...state, elapsedMs: clock.now() - startedAt };
  }

  test('pauses grow from a quarter of a second to ten seconds, and jitter takes off up to half', () => {
    expect([0, 1, 2, 9, 10, 5_000].map(backoffMs)).toEqual([250, 375, 563, 9_611, 10_000, 10_000]);
    jest.spyOn(Math, 'random').mockReturnValue(0);
    expect([0, 10].map(backoffMs)).toEqual([125, 5_000]);
  });

  test('for a busy group has no end of its own', async () => {
    group.FeatureGroupStatus = 'Creating';
    const since = clock.now();
    expect(await runFor(3_600_000)).toMatchObject({
      isDone: false,
      waitMs: 10_000,
      lastSeen: { status: 'Creating' },
      waiting: { problem: { kind: 'creating' }, since },
    });
    expect(operations()).not.toContain(UPDATE);
  });

  test('for a missing feature ends after 10 seconds, with no update', async () => {
    const features = [{ FeatureName: 'age', FeatureType: 'Integral' }];
    expect(await runFor(60_000, { features })).toEqual({
      isDone: true,
      waitMs: 0,
      failure: { kind: 'missing-features', features },
      lastSeen: SEEN,
      elapsedMs: 10_000,
    });
    expect(operations()).not.toContain(UPDATE);
  });

  test('for an update to be accepted ends after 5 minutes, counted from when the group was last busy', async () => {
    onCall = failing(UPDATE, awsError('ValidationException', 400, 'Busy.'));
    const rejected = await runFor(200_000);
    group.LastUpdateStatus = { Status: 'InProgress' };
    const busy = await step(rejected);
    expect(busy.waitMs).toBe(250);
    group.LastUpdateStatus = undefined;
    expect(await runFor(3_600_000, {}, busy)).toEqual({
      isDone: true,
      waitMs: 0,
      failure: { kind: 'update-rejected', reason: 'ValidationException: Busy.' },
      lastSeen: SEEN,
      elapsedMs: 300_000,
    });
  });
});

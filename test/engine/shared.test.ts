import { Readable } from 'node:stream';
import { SageMaker } from '@aws-sdk/client-sagemaker';
import { classifyError } from '../../lib/engine/errors';
import { listAll, mapConcurrently } from '../../lib/engine/concurrency';
import { RateLimiter } from '../../lib/engine/rate-limiter';
import { SYSTEM_CLOCK } from '../../lib/engine/step';
import { wholeSecond } from '../../lib/engine/work';
import { FakeClock } from '../support/fake-clock';

test("a real client's refused connection is an outage", async () => {
  const error = await new SageMaker({ maxAttempts: 1 }).listFeatureGroups({}).catch((thrown) => thrown);
  expect(classifyError(error)).toBe('unavailable');
});

test('callers of one limiter share its rate', async () => {
  const clock = new FakeClock(0);
  const limiter = new RateLimiter(50, { clock });
  await mapConcurrently(Array(501).keys(), 8, () => limiter.take());
  expect(clock.now()).toBe(10_000);
});

test("a new step's limiter first pays for the last step's work", async () => {
  const clock = new FakeClock(0);
  const first = new RateLimiter(10, { clock });
  await first.take(100);
  await new RateLimiter(10, { clock }, first.freeAt).take();
  expect(clock.now()).toBe(10_000);
});

test('only so many calls are in progress at once', async () => {
  const clock = new FakeClock(0);
  expect(await mapConcurrently([1, 2, 3], 2, () => clock.sleep(10).then(clock.now))).toEqual([10, 10, 20]);
});

test('a list has the items of every page, also after a page with none', async () => {
  const pages = Readable.from([{ items: [1, 2] }, {}, { items: [3] }]);
  expect(await listAll(pages, (page: any) => page.items)).toEqual([1, 2, 3]);
});

test("the machine's clock ends a sleep at a signal, with no error", async () => {
  const interruption = new AbortController();
  const sleeping = SYSTEM_CLOCK.sleep(3_600_000, interruption.signal);
  expect(await Promise.race([sleeping, 'asleep'])).toBe('asleep');
  interruption.abort();
  await sleeping;
});

test('a job starts at a whole second that has begun', () => {
  expect([1_999, 2_000].map(wholeSecond)).toEqual([1_000, 2_000]);
});

import { SageMaker } from '@aws-sdk/client-sagemaker';
import { classifyError } from '../../lib/engine/errors';
import { mapConcurrently } from '../../lib/engine/concurrency';
import { RateLimiter } from '../../lib/engine/rate-limiter';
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

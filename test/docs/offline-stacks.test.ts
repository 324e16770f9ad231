import { limitExistingHistory, limitHistory } from '../../examples/docs/offline-stacks';
import { errorsOf, newStack, SCHEMA, warningsOf } from '../support/stacks';

test("the manual's offline TTL snippets synthesize with no error or warning", () => {
  const stack = newStack();
  limitExistingHistory(stack, limitHistory(stack, SCHEMA));
  expect([...errorsOf(stack), ...warningsOf(stack)]).toEqual([]);
});

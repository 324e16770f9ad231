import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { limitExistingHistory, limitHistory } from '../../examples/docs/offline-stacks';
import { OFFLINE_MESSAGES } from '../../lib/operations/retention/offline/rules';
import { ROOT } from '../support/run';
import { errorsOf, newStack, SCHEMA, warningsOf } from '../support/stacks';

test("the manual's offline TTL snippets synthesize with no error or warning", () => {
  const stack = newStack();
  limitExistingHistory(stack, limitHistory(stack, SCHEMA));
  expect([...errorsOf(stack), ...warningsOf(stack)]).toEqual([]);
});

test('the manual lists every rule', () => {
  const page = readFileSync(join(ROOT, 'docs', 'reference', 'rules.md'), 'utf8');
  const section = page.split(/^## /m).find((text) => text.startsWith('Offline stores'))!;
  const listed = [...section.matchAll(/^\| `(offline-[a-z-]+)`/gm)].map(([, rule]) => rule);
  expect(listed.sort()).toEqual(Object.keys(OFFLINE_MESSAGES).sort());
});

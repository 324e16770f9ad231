import type { Readings } from '../rehearsal/readings';
import { expectLifecycle, HANDLER, NATIVE } from './example-lifecycle';

// With `npm start`, each assumption is tested at least once. sequences.test.ts combines them.
test.each<[Partial<Readings>, string[][]]>([
  [{ changedTtl: 'ignored', arnCase: 'lowered' }, [[], [HANDLER], [HANDLER], [HANDLER], []]],
  [
    { changedTtl: 'applied', removedTtl: 'cleared', driftedTtl: 'reset' },
    [[], [NATIVE], [NATIVE, NATIVE], [NATIVE], []],
  ],
  [
    { changedTtl: 'sent', removedTtl: 'ignored', removedFeature: 'refused' },
    [[], [NATIVE], [NATIVE, HANDLER, NATIVE], [HANDLER], []],
  ],
])('the example is created, updated, rolled back and destroyed under %j', expectLifecycle);

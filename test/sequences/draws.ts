import fc from 'fast-check';
import { Ttl } from '../../lib';

const oneOf = fc.constantFrom;
const rarely = <T>(arbitrary: fc.Arbitrary<T>) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 2 }, arbitrary);

export const TTLS = [Ttl.days(28), Ttl.weeks(4), Ttl.days(7), Ttl.hours(1), Ttl.none()];
export const TAG_SETS: Record<string, string>[] = [{}, { team: 'growth' }, { team: 'ads', env: 'prod' }];

/** How AWS behaves where that isn't documented, for the whole sequence. */
const world = fc.record({
  /** The tier of the first deployment. A standard group can be upgraded, and an in-memory one can get collections. */
  tier: oneOf('default', 'standard', 'in-memory'),
  readings: fc.record({
    changedTtl: oneOf('applied', 'sent', 'ignored'),
    removedTtl: oneOf('cleared', 'ignored'),
    driftedTtl: oneOf('reset', 'ignored'),
    removedFeature: oneOf('ignored', 'refused'),
    upgradedGroup: oneOf('updated', 'updated', 'updated', 'refused'),
    groupWithCollections: oneOf('updated', 'updated', 'updated', 'refused'),
    arnCase: oneOf('kept', 'lowered'),
  }),
  assumptions: fc.record({
    createSeconds: oneOf(0, 60),
    updateSeconds: oneOf(0, 5, 120),
    ttlUpdateStatus: oneOf('reported', 'untouched'),
    overlappingUpdate: oneOf('refused', 'queued'),
    emptyTtl: oneOf('removes', 'removes', 'removes', 'ignored', 'refused'),
    removedTtl: oneOf('absent', 'empty', 'nulls'),
    ttlReadBack: oneOf('as-sent', 'in-seconds'),
    collectionAddition: oneOf('added', 'added', 'added', 'refused', 'fails', 'plain'),
    upgradeStatus: oneOf('reported', 'untouched'),
    ttlAfterUpgrade: oneOf('kept', 'removed'),
    featuresPerPage: oneOf(2_500, 2),
  }),
});

/** One deployment: its edit, what was done by hand before it, and what goes wrong during it. */
const step = fc.record({
  ttl: fc.nat(TTLS.length - 1),
  tags: fc.nat(TAG_SETS.length - 1),
  addsFeature: oneOf(false, false, true),
  /** Whether the code has `Standard_V2`, or one more collection. The next deployment may go back from the first. */
  extends: oneOf(false, true),
  drift: rarely(fc.nat(TTLS.length - 1)),
  /** The handler's calls, or its answer, meet this for the first `seconds` of the deployment. */
  outage: rarely(
    fc.record({ kind: oneOf('throttled', 'unavailable', 'denied', 'hangs', 'url'), seconds: oneOf(20, 150, 3_600) }),
  ),
  failure: rarely(oneOf('an update', 'a later resource')),
});

export const sequences = fc.record({ world, steps: fc.array(step, { minLength: 2, maxLength: 6 }) });

type Drawn<A> = A extends fc.Arbitrary<infer T> ? T : never;
export type World = Drawn<typeof world>;
export type Step = Drawn<typeof step>;

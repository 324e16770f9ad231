import fc from 'fast-check';
import { judgeItem } from '../../lib/operations/retention/table/item-rules';
import { tableRetention } from '../../lib/operations/retention/table/work';
import { TtlAttribute } from '../../lib/runtime';
import { useDynalite } from './table-dynalite';
import { DAY, jobOf, LIMIT, N, NOW, S } from '../support/fake-table';
import { runWork } from '../support/steps';

/** A stored value, and the epoch second that its writer meant by it. A flag or a placeholder means no time. */
interface Written {
  value: any;
  meant?: number;
}

const HOUR = 3_600;
const iso = (seconds: number) => new Date(seconds * 1_000).toISOString();

/** How programs write an instant, in a zone that is `hours` ahead of UTC. The code under test never sees the zone. */
const FORMATS: ((time: number, hours: number) => object)[] = [
  (time) => N(time),
  ...['000', '000000', '000000000'].map((zeros) => (time: number) => N(`${time}${zeros}`)),
  (time) => S(String(time)),
  (time) => S(iso(time)),
  (time) => S(`${iso(time)}[UTC]`),
  (time) => S(new Date(time * 1_000).toUTCString()),
  (time, hours) =>
    S(`${iso(time + hours * HOUR).slice(0, 19)}${hours < 0 ? '-' : '+'}${String(Math.abs(hours)).padStart(2, '0')}:00`),
  ...[10, 16, 23].map((length) => (time: number, hours: number) => S(iso(time + hours * HOUR).slice(0, length))),
  ...[8, 10, 12, 14].map(
    (length) => (time: number, hours: number) =>
      S(
        iso(time + hours * HOUR)
          .replace(/\D/g, '')
          .slice(0, length),
      ),
  ),
];

const around = (centre: number, days: number) => fc.integer({ min: centre - days * DAY, max: centre + days * DAY });
const instant = fc.oneof(
  around(NOW, 2),
  around(NOW - LIMIT, 2),
  around(NOW + LIMIT, 2),
  around(NOW, 90),
  around(NOW, 4_000),
);
const time: fc.Arbitrary<Written> = fc
  .tuple(
    instant,
    fc.oneof(fc.constant(FORMATS[0]), fc.constantFrom(...FORMATS), fc.constantFrom(...FORMATS)),
    fc.integer({ min: -12, max: 14 }),
  )
  .map(([meant, format, hours]) => ({ value: format(meant, hours), meant }));
const noTime: fc.Arbitrary<Written> = fc
  .oneof(
    fc.constantFrom<object>(N(0), N(1), N(-1), N('9'.repeat(38)), { BOOL: false }, { M: {} }, { NS: [String(NOW)] }),
    fc.constantFrom('never', '0001-01-01T00:00:00Z', '1970-01-01', '1980-01-01T00:00:00Z', '9999-12-31').map(S),
    fc.integer({ min: -1e9, max: 1e9 }).map(N),
    fc.string({ minLength: 1, maxLength: 9 }).map(S),
  )
  .map((value) => ({ value }));
const written = fc.option(fc.oneof({ arbitrary: time, weight: 4 }, { arbitrary: noTime, weight: 1 }), {
  nil: undefined,
  freq: 4,
});
const oftenAbsent = <T>(arbitrary: fc.Arbitrary<T>) =>
  fc.oneof(fc.constant(undefined), fc.constant(undefined), arbitrary);

const drawnItem = fc.record({
  at: written,
  ttl: written,
  kind: fc.oneof(
    fc.constant(S('session#1')),
    fc.constant(S('session#2')),
    oftenAbsent(fc.string().map((text) => S(`u${text}`))),
  ),
  signature: oftenAbsent(fc.constantFrom('*amzn-ddb-map-sig*', 'aws_dbe_foot')),
});
const drawnRules = fc.record({
  fromAttribute: fc.constantFrom('at', 'at', undefined),
  convert: fc.boolean(),
  items: fc.constantFrom<any>('all', [{ attribute: 'kind', prefix: 'session#' }]),
  waitsForLimit: fc.boolean(),
});
type Drawn<T> = T extends fc.Arbitrary<infer Value> ? Value : never;

function storedOf({ at, ttl, kind, signature }: Drawn<typeof drawnItem>) {
  return {
    ...(at && { at: at.value }),
    ...(ttl && { ttl: ttl.value }),
    ...(kind && { kind }),
    ...(signature && { [signature]: { B: Uint8Array.of(1) } }),
  };
}

/** All that must hold for an expiry that a repair writes at NOW. */
function checkWrite(
  { at, ttl, kind, signature }: Drawn<typeof drawnItem>,
  rules: Drawn<typeof drawnRules>,
  expiry: number,
) {
  if (rules.items !== 'all') expect(kind?.S).toMatch(/^session#/);
  const start = rules.fromAttribute ? at?.meant : NOW;
  const own = ttl ? ttl.meant : Infinity;
  // Nothing is computed from, or written over, a value that is not a time.
  expect([start, own]).not.toContain(undefined);
  const limit = start! + LIMIT;
  const end = Math.min(own!, limit);

  // It lives no longer than before, and goes no sooner than it should. All past expiries have the same effect.
  expect(expiry).toBeLessThanOrEqual(Math.max(own!, NOW - DAY));
  expect(Math.max(expiry, NOW)).toBeGreaterThanOrEqual(end);
  expect(expiry).toBeLessThanOrEqual(Math.max(limit + 50 * HOUR, NOW));
  expect(new TtlAttribute('ttl', { now: () => (NOW + 20 * DAY) * 1_000 }).statusOf({ ttl: expiry }).state).not.toBe(
    'never-expires',
  );
  if (signature) expect(limit).toBeLessThanOrEqual(NOW);
  // An enforcer gives a future expiry only as the item's own, in another form.
  if (rules.waitsForLimit && rules.fromAttribute && expiry > NOW) expect(expiry).toBe(own);
}

test('no repair makes an item live longer, ends it before its limit, or leaves the selection', () => {
  let repaired = 0;
  fc.assert(
    fc.property(drawnItem, drawnRules, fc.nat(20 * DAY), (item, drawn, laterSeconds) => {
      const rules = { ...drawn, ttlAttribute: 'ttl' };
      const { newExpiry } = judgeItem(storedOf(item), rules, LIMIT, NOW * 1_000);
      if (newExpiry === undefined) return;
      repaired++;
      checkWrite(item, drawn, newExpiry);
      const again = judgeItem({ ...storedOf(item), ttl: N(newExpiry) }, rules, LIMIT, (NOW + laterSeconds) * 1_000);
      expect(again.newExpiry).toBeUndefined();
    }),
    { seed: 1, numRuns: 20_000 },
  );
  expect(repaired).toBeGreaterThan(2_000);
});

describe('on dynalite', () => {
  const createTable = useDynalite();

  test('the same holds for what is stored after a run, and no other attribute changes', async () => {
    const clock = { now: () => NOW * 1_000, sleep: async () => {} };
    let repaired = 0;
    for (const [seed, rules] of fc.sample(drawnRules, { seed: 1, numRuns: 8 }).entries()) {
      const drawn = fc.sample(drawnItem, { seed, numRuns: 100 });
      const before = drawn.map((item, id) => ({ id: N(id), ...storedOf(item) }));
      const { client, TableName, items } = await createTable({ id: 'N' }, 'ttl', before);
      const schedule = { isEnforcing: rules.waitsForLimit, intervalSeconds: DAY, fullScanIntervalSeconds: DAY };

      await runWork(tableRetention(client, { name: TableName, ...rules }), jobOf({ rate: 1e6, schedule }), clock);

      for (const after of await items()) {
        const id = Number(after.id.N);
        const isWritten = JSON.stringify(after.ttl) !== JSON.stringify(before[id].ttl);
        expect(after).toEqual(isWritten ? { ...before[id], ttl: after.ttl } : before[id]);
        if (!isWritten) continue;
        repaired++;
        checkWrite(drawn[id], rules, Number(after.ttl.N));
      }
    }
    expect(repaired).toBeGreaterThan(50);
  });
});

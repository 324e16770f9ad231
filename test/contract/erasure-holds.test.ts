import type { AwsCall } from '../support/account';
import { denyTags, setHold } from '../support/holds';
import { MINUTE } from './data';
import { brokenByErasure, brokenOnTheWayToTheEnd } from './erasure-invariants';
import { HOST_NAMES, setUp, STORE_NAMES, type Erasing } from './erasure-setup';
import { outage } from './faults';
import { Watch } from './watch';

// A legal hold, and tags that can't be read, stop an erasure in both hosts and every store.

const KINDS = [
  {
    name: 'a hold',
    words: /LH-42/,
    set: ({ account, store }: Erasing, isOn: boolean) => setHold(account, store.name, 'LH-42', isOn),
  },
  {
    name: 'a denial of the tags',
    words: /:ListTags/,
    set: ({ account }: Erasing, isOn: boolean) => denyTags(account, isOn),
  },
];

/** If each change takes this long, erasing this many people takes over a minute. */
const SLOW_MS = 20_000;
const MANY = { Glue: 100, Iceberg: 12, other: 60 };

describe.each(STORE_NAMES)('%s', (storeName) => {
  describe.each(KINDS)('$name', (kind) => {
    describe.each(HOST_NAMES)('the %s', (hostName) => {
      test('changes nothing if it comes first', async () => {
        const erasing = await setUp(hostName, storeName);
        const { store, host } = erasing;
        const [others, watch] = [await store.young(), new Watch(erasing)];
        await kind.set(erasing, true);

        const seen = await host.run();
        expect([watch.changes, seen.isPass, kind.words.test(seen.text)]).toEqual([0, false, true]);
        expect(await brokenByErasure(erasing, seen, others)).toEqual([]);
      });

      /** Sets it in the middle of the changes, each of which `delay` then holds up. */
      async function expectStop(erasing: Erasing, delay: (call: AwsCall, sinceMs: number) => unknown) {
        const { account, store, host } = erasing;
        const others = await store.young();
        let lastMs = 0;
        const later = (call: AwsCall, sinceMs: number) => {
          // The table of identifiers is the erasure's own, and has to go.
          if (store.effectOf(call) !== 'change' || call.input.Key?.includes?.('/identifiers/')) return undefined;
          lastMs = sinceMs;
          return delay(call, sinceMs);
        };
        const strike = () => kind.set(erasing, true);
        const watch = new Watch(erasing, { strike, later, slowsStatement: true }, 'changing');

        const seen = await host.run();
        expect([watch.laterChanges > 0, (await store.undone()) > 0, seen.isPass]).toEqual([true, true, false]);
        expect(lastMs).toBeLessThan(MINUTE);
        expect([kind.words.test(seen.text), await brokenByErasure(erasing, seen, others)]).toEqual([true, []]);
        account.intercept = undefined;
        await kind.set(erasing, false);
        return others;
      }

      test('stops its changes within a minute', async () => {
        const erasing = await setUp(hostName, storeName, MANY[storeName as 'Glue'] ?? MANY.other);
        await expectStop(erasing, ({ service }) => service !== 'athena' && erasing.account.clock.sleep(SLOW_MS));
      });

      test('stops its retries within a minute, and goes on once it has ended', async () => {
        const erasing = await setUp(hostName, storeName);
        const others = await expectStop(erasing, (call, ms) => ms < 70_000 && Promise.reject(outage(call)));
        expect(await brokenOnTheWayToTheEnd(erasing, others)).toEqual([]);
      });
    });
  });
});

import { Readable } from 'node:stream';
import { AWS_TTL_GOES_ON } from '../../lib/core/legal-hold';
import type { AwsCall } from '../support/account';
import { runCommand } from '../support/command';
import { denyTags, setHold } from '../support/holds';
import { awsError } from '../support/in-process';
import { MINUTE } from './data';
import { outage, type Surroundings } from './faults';
import { CommandHost, EnforcerHost } from './hosts';
import { brokenPromises, wrongCount } from './invariants';
import { HOST_NAMES, OLD_COUNT, setUp, STORE_NAMES } from './setup';
import type { Store } from './stores';
import { Watch } from './watch';

// A legal hold, and tags that can't be read, for every host and every store.

interface Kind {
  readonly name: string;
  readonly rule: string;
  set(surroundings: Surroundings, isOn: boolean): unknown;
  /** What the user has to be told. */
  words(store: Store): string;
}

const HOLD: Kind = {
  name: 'a hold',
  rule: 'legal-hold',
  set: ({ account, store }, isOn) => setHold(account, store.name, 'LH-42', isOn),
  words: () => 'LH-42',
};
const DENIED: Kind = {
  name: 'a denial of the tags',
  rule: 'holds-not-read',
  set: ({ account }, isOn) => denyTags(account, isOn),
  words: ({ kind }) => (kind === 'table' ? 'dynamodb:ListTagsOfResource' : 'sagemaker:ListTags'),
};

/** At the tests' rate, deleting this many takes minutes. */
const MANY = 900;
const CHANGING_HOSTS = ['command', 'enforcer'] as const;

const alarmsOf = ({ account }: Surroundings): number =>
  account.runtime.log.reduce((sum, line) => sum + (JSON.parse(line).Findings ?? 0), 0);

/** Once it has ended, a command deletes at once, and an enforcer only after it has announced that. */
async function expectDeletionsAgain(surroundings: Surroundings, kind: Kind): Promise<void> {
  const { account, store, host } = surroundings;
  account.intercept = undefined;
  await kind.set(surroundings, false);
  if (host instanceof EnforcerHost) {
    const undone = await store.undone();
    await host.run();
    expect([await store.undone(), host.reports().at(-1)!.findings[0].rule]).toEqual([undone, 'deletions-start']);
  }
  await host.run();
  expect(await store.undone()).toBe(0);
}

describe.each(STORE_NAMES)('%s', (storeName) => {
  describe.each([HOLD, DENIED])('$name', (kind) => {
    test.each(HOST_NAMES)('before the %s runs allows no change and no pass', async (hostName) => {
      const surroundings = await setUp(hostName, storeName);
      const { account, store, host } = surroundings;
      await kind.set(surroundings, true);
      account.runtime.log.length = 0;
      const [watch, old] = [new Watch(surroundings), await store.old()];

      const seen = await host.run();
      expect([watch.changes, await store.old(), account.runtime.denied]).toEqual([0, old, []]);
      expect(seen.text).toContain(kind.words(store));
      expect(seen.text).toContain(AWS_TTL_GOES_ON);
      if (hostName === 'command') expect([seen.isPass, watch.hasRead(old)]).toEqual([false, false]);
      else {
        const [row] = host instanceof EnforcerHost ? host.reports().slice(-1) : auditRows(seen.text, store);
        expect([row.result === 'held', row.result === 'pass', seen.backlog]).toEqual([
          kind === HOLD,
          false,
          old.length,
        ]);
        expect([seen.rules.includes(kind.rule), seen.claims.join()]).toEqual([
          true,
          expect.not.stringMatching(/worst/),
        ]);
      }
      if (hostName === 'enforcer') expect(alarmsOf(surroundings) > 0).toBe(kind === DENIED);
      if (hostName !== 'audit') await expectDeletionsAgain(surroundings, kind);
    });

    describe.each([
      ['during its changes', MANY, (call: AwsCall, _: number, { account }: Surroundings) => slowly(call, account)],
      [
        'while each answer takes 45 s',
        MANY,
        (_: AwsCall, __: number, { account }: Surroundings) => account.clock.sleep(45_000),
      ],
      ['while it retries', OLD_COUNT, (call: AwsCall, ms: number) => ms < 70_000 && Promise.reject(outage(call))],
    ])('%s', (_, many, delay) => {
      test.each(CHANGING_HOSTS)('stops the %s within a minute', async (hostName) => {
        const surroundings = await setUp(hostName, storeName, { oldCount: storeName === 'Iceberg' ? OLD_COUNT : many });
        const { account, store, host } = surroundings;
        const young = await store.young();
        account.runtime.log.length = 0;
        let [heldAt, lastAt] = [0, 0];
        const strike = () => ((heldAt = account.clock.now()), kind.set(surroundings, true));
        const later = (call: AwsCall, sinceMs: number) => {
          if (store.effectOf(call) !== 'change') return undefined;
          lastAt = account.clock.now();
          return delay(call, sinceMs, surroundings);
        };
        const watch = new Watch(surroundings, { strike, later, slowsStatement: true }, 'changing');

        const seen = await host.run();
        expect([watch.laterChanges > 0, (await store.undone()) > 0, seen.isPass]).toEqual([true, true, false]);
        // The rest of the minute is for the calls in progress.
        expect(lastAt - heldAt).toBeLessThanOrEqual(MINUTE - 20_000);
        expect([
          ...(await brokenPromises(surroundings, seen, young)),
          ...(await wrongCount(surroundings, seen)),
        ]).toEqual([]);
        expect(seen.text).toContain(kind.words(store));
        expect(seen.text).toContain(AWS_TTL_GOES_ON);
        if (host instanceof EnforcerHost && kind === HOLD && many === MANY) {
          expect([host.reports().at(-1)!.result, alarmsOf(surroundings)]).toEqual(['held', 0]);
        }
        await expectDeletionsAgain(surroundings, kind);
      });
    });

    test('leaves the count of a command, which shows it', async () => {
      const surroundings = await setUp('command', storeName);
      const { account, store } = surroundings;
      await kind.set(surroundings, true);
      const args = store.command.filter((word) => word !== '--delete' && word !== '--write');
      const { code, stdout } = await runCommand(account.clock, [account], args);
      expect([code, stdout.includes(kind.words(store)), stdout.includes(AWS_TTL_GOES_ON)]).toEqual([2, true, true]);
      const json = JSON.parse((await runCommand(account.clock, [account], [...args, '--json'])).stdout);
      expect([json.old ?? json.repairable, JSON.stringify(json.hold)]).toEqual([
        (await store.old()).length,
        expect.stringContaining(kind.words(store)),
      ]);
    });
  });

  test('a hold that is placed during the count is refused before the question', async () => {
    const surroundings = await setUp('command', storeName);
    const watch = new Watch(surroundings, { strike: () => HOLD.set(surroundings, true) }, 'reading');
    const host: CommandHost = surroundings.host;
    const { isPass } = await host.run([], Readable.from([`${surroundings.store.name}\n`]));
    expect([watch.hasStruck, watch.changes, isPass]).toEqual([true, 0, false]);
    expect(host.printed).toContain('under the legal hold LH-42');
    expect(host.printed).not.toContain('About to');
  });

  test.each(CHANGING_HOSTS)('tags that fail after the count allow the %s no change', async (hostName) => {
    const surroundings = await setUp(hostName, storeName);
    const { account, host } = surroundings;
    const watch = new Watch(surroundings, {}, 'reading');
    const { intercept } = account;
    account.intercept = (call) =>
      watch.hasStruck && call.operation.startsWith('ListTags')
        ? Promise.reject(awsError('InternalFailure', 500))
        : intercept!(call);
    const { isPass, text } = await host.run();
    expect([watch.hasStruck, watch.changes, isPass, text.includes('InternalFailure')]).toEqual([true, 0, false, true]);
  });

  test.each(['audit', 'enforcer'] as const)('a failed check of a held target is a gap for the %s', async (hostName) => {
    const surroundings = await setUp(hostName, storeName);
    const { store, host } = surroundings;
    await HOLD.set(surroundings, true);
    new Watch(surroundings, { later: (call) => Promise.reject(outage(call)) }, 'reading');
    const { text } = await host.run();
    const [row] = host instanceof EnforcerHost ? host.reports().slice(-1) : auditRows(text, store);
    const rules = row.findings.map(({ rule }: any) => rule);
    expect([row.result, rules]).toEqual(['not-checked', expect.arrayContaining(['check-failed', 'legal-hold'])]);
  });
});

/** An audit's JSON is followed by what it wrote to stderr. */
function auditRows(text: string, { kind }: Store): any[] {
  const { targets } = JSON.parse(text.slice(0, text.indexOf('\n}') + 2));
  return targets.filter(({ store }: any) => store === kind);
}

/** S3 has no rate of ours, so only the time of its answers makes a deletion long. */
function slowly(call: AwsCall, { clock }: Surroundings['account']): unknown {
  return call.service === 's3' && clock.sleep(5_000);
}

import { Readable } from 'node:stream';
import { EnforcementMode } from '../../lib';
import { awsError } from '../support/in-process';
import { oldData } from './data';
import { denial, type Fault } from './faults';
import type { CommandHost } from './hosts';
import { wrongCount } from './invariants';
import type { IcebergStore } from './offline-stores';
import { OLD_COUNT, setUp, STORE_NAMES } from './setup';
import type { Store } from './stores';
import { templateFor } from './templates';
import { Watch } from './watch';

// What was changed is on record, and no more is changed than the user has agreed to.

for (const name of STORE_NAMES) {
  test(`enforcer, ${name}: REPORT_ONLY takes the role's rights away while it is changing`, async () => {
    const surroundings = await setUp('enforcer', name);
    const strike = () => surroundings.account.deploy(templateFor([name], EnforcementMode.REPORT_ONLY));
    // The call that is on its way has already been allowed.
    new Watch(surroundings, { strike }, 'changing');
    const seen = await surroundings.host.run();
    expect([seen.isPass, await wrongCount(surroundings, seen)]).toEqual([false, []]);
    expect(seen.rules).toContain('run-stopped');
    expect(seen.text).not.toContain('Allow that action');
  });
}

for (const name of ['online', 'Glue', 'table'] as const) {
  test(`enforcer, ${name}: the work files expire after a stop`, async () => {
    const surroundings = await setUp('enforcer', name);
    const { account, store, host } = surroundings;
    new Watch(surroundings, { strike: () => host.stop() }, 'changing');
    await host.run();
    expect(await store.gone()).toBeGreaterThan(0);

    await store.passDays(10);
    for (const bucket of account.s3.buckets.values()) {
      for (const key of bucket.keys()) if (key.startsWith('work/')) bucket.delete(key);
    }
    expect(await host.run()).toMatchObject({ isPass: true, changed: OLD_COUNT });
  });

  test(`enforcer, ${name}: the bucket refuses reports`, async () => {
    const { account, store, host } = await setUp('enforcer', name);
    account.intercept = (call) => call.input.Key?.startsWith?.('reports/') && Promise.reject(denial(call));
    await host.run();
    expect(await store.gone()).toBe(0);

    account.intercept = undefined;
    expect(await host.run()).toMatchObject({ isPass: true, changed: OLD_COUNT });
  });
}

for (const hostName of ['command', 'enforcer'] as const) {
  for (const name of ['online', 'Glue', 'table'] as const) {
    test.each(['a stop', 'a denial'])(`${hostName}, ${name}: an answer is lost just before %s`, async (end) => {
      const surroundings = await setUp(hostName, name);
      const { host, store } = surroundings;
      const strike: Fault['strike'] = (call) =>
        call.answerWith(async (carryOut) => {
          await carryOut();
          if (end === 'a stop') host.stop();
          throw Object.assign(new Error(), { name: 'TimeoutError', $metadata: {} });
        });
      const later: Fault['later'] = (call) => end === 'a denial' && Promise.reject(denial(call));
      new Watch(surroundings, { strike, later }, 'changing');
      const { changed, rules } = await host.run();
      const saysSo =
        rules.includes('count-incomplete') || /More records may be gone/.test((host as CommandHost).printed);
      expect(Math.sign((await store.gone()) - changed)).toBe(Number(saysSo));
    });
  }
}

for (const name of STORE_NAMES) {
  test(`enforcer, ${name}: someone empties the work folder while it is changing`, async () => {
    const surroundings = await setUp('enforcer', name);
    const { account, host } = surroundings;
    const strike = () => {
      for (const bucket of account.s3.buckets.values()) {
        for (const key of bucket.keys()) if (key.startsWith('work/')) bucket.delete(key);
      }
    };
    new Watch(surroundings, { strike }, 'changing');
    const { isPass, rules } = await host.run();
    expect([isPass, rules]).toEqual([false, expect.arrayContaining(['run-unfinished', 'count-incomplete'])]);
  });
}

test('enforcer, online: the last write of the state meets a conflict', async () => {
  const { account, store, host } = await setUp('enforcer', 'online');
  let conflicts = 0;
  account.intercept = async ({ operation, input }) => {
    if (operation !== 'PutObject' || !input.Key.startsWith('state/') || (await store.undone()) > 0) return;
    if (conflicts++ % 2 === 0) throw awsError('ConditionalRequestConflict', 409);
  };
  expect(await host.run()).toMatchObject({ isPass: true, changed: OLD_COUNT });
  expect(conflicts).toBeGreaterThan(0);
});

for (const hostName of ['command', 'enforcer'] as const) {
  test(`${hostName}, Iceberg: access is lost between VACUUM and the last listing`, async () => {
    const surroundings = await setUp(hostName, 'Iceberg');
    const { account, store, host } = surroundings;
    account.intercept = async (call) => {
      if (store.effectOf(call) === 'read' && (await store.gone()) > 0) throw denial(call);
    };
    const seen = await host.run();
    expect(await store.gone()).toBeGreaterThan(0);
    expect([seen.isPass, await wrongCount(surroundings, seen)]).toEqual([false, []]);
  });
}

test('command, Iceberg: --max-delete 0 with a file that has no date in its path', async () => {
  const { account, store, host } = await setUp('command', 'Iceberg', { oldCount: 0 });
  const { bucket, root } = store as IcebergStore;
  bucket.put(`${root}data/0a1b2c3d/undated.parquet`, 'rows of any age');
  const { isPass } = await host.run(['--yes', '--max-delete', '0']);
  expect([isPass, account.athena.statements.filter((sql) => sql.startsWith('DELETE'))]).toEqual([false, []]);
});

/** A user at a terminal, who does this whenever the command asks. Unless that gives false, they then agree. */
function userWho(store: Store, react: () => unknown = () => true): Readable {
  const keyboard = new Readable({ read: () => {} });
  return keyboard.on('resume', async () => (await react()) !== false && keyboard.push(`${store.name}\n`));
}

/** The sum of the numbers in the last run's questions. */
function askedFor({ printed }: CommandHost): number {
  const numbers = [...printed.matchAll(/About to \D*(\d+)/g)].map(([, number]) => Number(number));
  return numbers.reduce((sum, number) => sum + number, 0);
}

for (const name of ['online', 'Glue', 'table'] as const) {
  test(`command, ${name}: old data arrives while it asks`, async () => {
    const { account, store, host } = await setUp('command', name);
    const arriving = oldData(account.clock.now(), 10, 2_000);
    const { changed } = await host.run(
      [],
      userWho(store, () => store.write(arriving.splice(0))),
    );
    expect(changed).toBe(await store.gone());
    expect(changed).toBeGreaterThan(0);
    expect(changed).toBeLessThanOrEqual(askedFor(host));
  });
}

for (const name of ['online', 'table'] as const) {
  test(`command, ${name}: old data arrives after Ctrl-C at the question`, async () => {
    const { account, store, host } = await setUp('command', name);
    await host.run(
      [],
      userWho(store, () => (host.stop(), false)),
    );
    expect([askedFor(host), await store.gone()]).toEqual([OLD_COUNT, 0]);

    await store.write(oldData(account.clock.now(), 10, 2_000));
    const { isPass, changed } = await host.run([], userWho(store));
    expect([changed, isPass]).toEqual([await store.gone(), (await store.undone()) === 0]);
    expect(changed).toBeGreaterThan(0);
    expect(changed).toBeLessThanOrEqual(askedFor(host));
  });

  for (const moment of ['reading', 'changing'] as const) {
    test(`command, ${name}: old data arrives after a stop while ${moment}`, async () => {
      const surroundings = await setUp('command', name);
      const { account, store, host } = surroundings;
      new Watch(surroundings, { strike: () => host.stop() }, moment);
      expect((await host.run()).isComplete).toBe(false);

      // These keys sort before the others, so a table's scan that only goes on does not meet them.
      await store.write(oldData(account.clock.now(), 10, 0));
      const { isPass, changed } = await host.run();
      expect(host.printed).toContain('"resumed": true');
      expect([changed, isPass]).toEqual([await store.gone(), (await store.undone()) === 0]);
    });
  }
}

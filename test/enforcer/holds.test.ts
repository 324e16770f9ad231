import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EnforcementMode, Ttl } from '../../lib';
import { AWS_TTL_GOES_ON } from '../../lib/core/legal-hold';
import { folder, runCommand, runForJson } from '../support/command';
import { denyTags, setHold } from '../support/holds';
import { DAY } from './account';
import { rulesOf, Scene, type Declared } from './scene';

const PROMISED: Declared = { days: { sessions: 22 }, goneWithin: 30, topic: {} };

const hold = (scene: Scene, reference = 'LH-42') => setHold(scene, 'sessions', reference);
const lift = (scene: Scene, reference = 'LH-42') => setHold(scene, 'sessions', reference, false);
const command = (scene: Scene, ...args: string[]) => runForJson(scene.clock, [scene], args);
const like = (...parts: string[]) => expect.stringMatching(new RegExp(parts.join('[^]*')));

/** The messages of some daily runs. */
async function runDays(scene: Scene, days: number): Promise<string[]> {
  const { messages } = scene.runtime.sns;
  messages.length = 0;
  for (let day = 0; day < days; day++) await scene.runAfter(1.0001);
  return messages.map(({ attributes, body }) => `${attributes.severity}\n${body}`);
}

/** Deployed on 1 January, with a run on each day until the 6th. Its one record passes the limit on the 7th. */
async function running(declared = PROMISED): Promise<Scene> {
  const scene = await Scene.with(declared);
  await scene.write('kept', 16.5);
  await scene.run();
  await runDays(scene, 5);
  scene.runtime.log.length = 0;
  return scene;
}

/** Held from the 7th to the 26th, so that its record is older than the promise. */
async function held(): Promise<Scene> {
  const scene = await running();
  await hold(scene);
  await runDays(scene, 20);
  return scene;
}

describe('messages', () => {
  test('tell of a hold once, and nothing raises the alarm while data passes its limit and the promise', async () => {
    const scene = await running();
    await hold(scene);
    expect(await runDays(scene, 20)).toEqual([like('^information', 'legal hold LH-42', AWS_TTL_GOES_ON)]);
    const alarms = scene.runtime.log.flatMap((line) => JSON.parse(line).Findings ?? []);
    expect([alarms, await scene.ids()]).toEqual([Array(20).fill(0), ['kept']]);
  });

  test('tell of each change of the holds, and only the last one starts the wait', async () => {
    const scene = await held();
    await hold(scene, 'LH-43');
    expect(await runDays(scene, 2)).toEqual([like('^information', 'legal holds LH-42, LH-43')]);
    await lift(scene);
    expect(await runDays(scene, 5)).toEqual([like('^information', 'no longer under the legal hold LH-42', 'LH-43')]);
    await lift(scene, 'LH-43');
    expect(await runDays(scene, 3)).toEqual([
      like('^action-needed', 'no longer under the legal hold LH-43', 'starts again after a hold', 'that is 1 record'),
      like('^action-needed', 'Last notice', 'place a legal hold'),
    ]);
    expect(await scene.ids()).toEqual(['kept']);
    expect([await runDays(scene, 1), await scene.ids()]).toEqual([[like('now in force', 'deleted 1 record')], []]);
  });

  test('say that a hold has cancelled announced deletions, and not that their findings have gone', async () => {
    const scene = await Scene.with({ topic: {} });
    await scene.write('old', 45);
    await scene.run();
    await hold(scene);
    const messages = await runDays(scene, 9);
    expect(messages).toEqual([like('^information', 'LH-42', 'were cancelled')]);
    expect([messages[0].includes('No longer found'), await scene.ids()]).toEqual([false, ['old']]);
  });

  test('ask for a person when the tags are denied, and do not call the hold lifted', async () => {
    const scene = await held();
    denyTags(scene);
    const messages = await runDays(scene, 1);
    expect(messages).toEqual([like('^action-needed', 'Allow sagemaker:ListTags')]);
    expect(messages[0]).not.toContain('no longer under');
  });

  test('call a later limit new, once the one after the hold is in force', async () => {
    const scene = await held();
    await lift(scene);
    await runDays(scene, 4);
    await scene.write('young', 15);
    await scene.declare({ ...PROMISED, days: { sessions: 10 } });
    expect(await runDays(scene, 1)).toEqual([like('The limit of 10 days is new')]);
  });
});

describe('the settings of a held target', () => {
  test.each([
    [90, 'held'],
    [1, 'finding'],
  ])('are not repaired: a TTL that was changed to %d days gives the result %s', async (Value, result) => {
    const scene = await held();
    await scene.setTtl('sessions', { Unit: 'Days', Value });
    const [report] = await scene.runAfter(1);
    expect([report.result, await scene.liveTtl()]).toEqual([result, { Unit: 'Days', Value }]);
    expect(rulesOf(report)).toContain('ttl-drift');
  });

  test("may have a table's TTL turned off, which is a finding again after the hold", async () => {
    const scene = await Scene.settled({ days: {}, table: { days: 30, kinds: ['session'] } });
    await setHold(scene, 'carts', 'LH-42');
    scene.table('carts').ttl = { TimeToLiveStatus: 'DISABLED' };
    expect(await scene.runAfter(1)).toMatchObject([{ result: 'held' }]);
    await setHold(scene, 'carts', 'LH-42', false);
    expect(await scene.runAfter(1)).toMatchObject([{ result: 'finding' }]);
  });
});

test('a hold covers both stores of its group, and no other target', async () => {
  const scene = await Scene.settled({
    days: { sessions: 30, clicks: 30 },
    group: { offlineStore: { ttl: Ttl.days(90) } },
  });
  await hold(scene);
  for (const group of ['sessions', 'clicks']) await scene.write('old', 45, { group });
  const rows = (await scene.runAfter(1)).map(({ store, name, result }) => `${store}/${name} ${result}`);
  expect(rows.sort()).toEqual([
    'offline/clicks pass',
    'offline/sessions held',
    'online/clicks pass',
    'online/sessions held',
  ]);
  expect([await scene.ids(), await scene.ids('clicks')]).toEqual([['old'], []]);
});

describe('report, audit and run --wait', () => {
  test.each([['report'], ['audit'], ['run', '--wait']])('%s shows it as held, and exits with 0', async (...args) => {
    const scene = await held();
    expect(await command(scene, ...args)).toMatchObject({
      code: 0,
      result: 'held',
      rows: ['online/sessions held'],
      promises: [{ verdict: 'held' }],
      targets: [{ worstCase: { seconds: null }, figures: { backlog: 1 } }],
    });
    const { stdout } = await runCommand(scene.clock, [scene], args);
    expect(stdout).toEqual(
      like('\nheld +sessions', 'Legal holds', 'LH-42', '1 of 1 is under a legal hold', ': on legal hold.\n$'),
    );
    expect([stdout.includes(AWS_TTL_GOES_ON), /passes|: kept|did not pass/.test(stdout)]).toEqual([true, false]);
  });

  test('the page shows the hold, and its days', async () => {
    const scene = await held();
    const file = join(folder, 'held.html');
    await command(scene, 'report', '--html', file);
    expect(readFileSync(file, 'utf8')).toEqual(
      like(
        'class="verdict held"',
        '<b>1</b>Held',
        '<h2>Legal holds',
        'LH-42',
        'own TTL goes on',
        'on legal hold on 2027-01-07 to 2027-01-26',
        '2027-01-07: Held',
      ),
    );
  });

  test('held time is never kept, also after the hold and with time to spare', async () => {
    const scene = await running({ ...PROMISED, goneWithin: 90 });
    await scene.write('kept', 0, { ttlDays: 1 });
    await hold(scene);
    await runDays(scene, 2);
    await lift(scene);
    await runDays(scene, 6);
    const { code, targets } = await command(scene, 'report');
    const daysHeld = ['2027-01-07', '2027-01-08', '2027-01-09'];
    expect([code, targets[0].result, targets[0].history.promise]).toMatchObject([
      0,
      'pass',
      { verdict: 'held', daysHeld, daysNotProven: [] },
    ]);
    expect((await command(scene, 'report', '--since', '2027-01-10')).promises).toMatchObject([{ verdict: 'kept' }]);
  });

  test.each<[string, (scene: Scene) => unknown]>([
    ['had no run', (scene) => scene.clock.advance(3 * DAY)],
    [
      'could not be checked',
      async (scene) => {
        scene.denied.add('DescribeFeatureGroup');
        await runDays(scene, 3);
        scene.denied.clear();
      },
    ],
  ])('days on which a held target %s are a gap, whatever the runs before the hold proved', async (_, fail) => {
    const scene = await running({ ...PROMISED, goneWithin: 90 });
    await hold(scene);
    await runDays(scene, 1);
    await fail(scene);
    await runDays(scene, 1);
    const { code, targets } = await command(scene, 'report');
    expect([code, targets[0].result, targets[0].history.promise.verdict]).toEqual([1, 'held', 'not-proven']);
  });

  test('an audit sees a hold that no run has seen, and that one was lifted', async () => {
    const scene = await Scene.with(PROMISED);
    await scene.write('old', 45);
    await scene.run();
    await hold(scene);
    expect(await command(scene, 'audit')).toMatchObject({ code: 0, rows: ['online/sessions held'] });
    await scene.runAfter(1);
    await lift(scene);
    const { code, stdout } = await command(scene, 'audit');
    expect([code, /legal.hold/.test(stdout)]).toEqual([2, false]);
  });

  test('report forgets a lifted hold without a new scan', async () => {
    const scene = await Scene.with({ mode: EnforcementMode.REPORT_ONLY });
    await hold(scene);
    await scene.run();
    await lift(scene);
    await scene.runAfter(1);
    expect((await command(scene, 'report')).rows).toEqual(['online/sessions pass']);
  });
});

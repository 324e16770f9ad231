import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Duration } from 'aws-cdk-lib';
import { AttributeType, Table } from 'aws-cdk-lib/aws-dynamodb';
import { ScheduleExpression } from 'aws-cdk-lib/aws-scheduler';
import { EnforcementMode, TableItems, Ttl, TtlEnforcer, TtlPolicy } from '../../lib';
import { DAY } from '../enforcer/account';
import { Scene, stackWith } from '../enforcer/scene';
import { folder } from '../support/command';
import {
  addHistory,
  addItem,
  ALL_STORES,
  command,
  offline,
  PROMISED,
  promiseOf,
  runDays,
  running,
  textOf,
} from './promised';

describe('the promise in a period', () => {
  test('is kept from the creation of a group, and the page says so first', async () => {
    const scene = await running(ALL_STORES);
    expect(await command(scene, 'report', '--html', 'kept.html')).toMatchObject({
      code: 0,
      promises: Array(3).fill({ verdict: 'kept' }),
    });
    const [firstLine] = readFileSync(join(folder, 'kept.html'), 'utf8')
      .split('<body>')[1]
      .replace(/<.*?>/g, '')
      .trim()
      .split('\n');
    expect(firstLine).toMatch(
      /^The promise from 2026-12-07 to 2027-01-0\d: kept\. Online stores, gone within 30 days: kept\. Offline.*: kept\. Tables.*: kept\.$/,
    );
    expect(await textOf(scene, 'report')).toMatch(/: kept\.\n$/);
  });

  test('is not proven for the time before the enforcer, if the group is older', async () => {
    const scene = await Scene.with({ days: { sessions: 22 }, targets: [] });
    scene.clock.advance(3 * DAY);
    await scene.declare(PROMISED);
    await runDays(scene, 2);
    expect(await promiseOf(scene)).toEqual([1, 'not-proven', '01-01', '01-02', '01-03', '01-04']);
    expect(await promiseOf(scene, '--since', '2027-01-05')).toEqual([0, 'kept']);
  });

  test('is not kept on a day on which older data was found, although the target passes now', async () => {
    const scene = await running();
    await scene.write('late', 31);
    await runDays(scene, 35);
    const sinceLastScan = ['01-05', '01-06', '01-07', '01-08', '01-09', '01-10', '01-11'];
    expect(await promiseOf(scene, '--month', '2027-01')).toEqual([2, 'not-kept', '01-12', ...sinceLastScan]);
    expect((await command(scene, 'report', '--month', '2027-01')).rows).toEqual(['online/sessions pass']);
    expect(await promiseOf(scene, '--month', '2027-02')).toEqual([0, 'kept']);
    expect(await promiseOf(scene, '--since', '2027-01-02', '--until', '2027-01-04')).toEqual([0, 'kept']);
    expect(await promiseOf(scene, '--until', '2027-01-11')).toEqual([1, 'not-proven', ...sinceLastScan]);
    expect(await promiseOf(scene, '--month', '2027-01', '--max', '60d')).toEqual([0, 'kept']);
  });

  test('that a passing target did not keep puts that target first on the page', async () => {
    const scene = await running({ ...PROMISED, days: { clicks: 22, sessions: 22 } });
    await scene.write('late', 31);
    await runDays(scene, 9);
    const file = join(folder, 'order.html');
    expect((await command(scene, 'report', '--html', file)).rows).toEqual([
      'online/clicks pass',
      'online/sessions pass',
    ]);
    expect(readFileSync(file, 'utf8').match(/(?<=<h3>)\w+(?=<)/g)).toEqual(['sessions', 'clicks']);
  });

  test.each([
    [22, [1, 'not-proven', '01-07', '01-08', '01-09']],
    [19, [0, 'kept']],
  ])('after 4 days with no run, depends on the time that a limit of %i days leaves', async (days, expected) => {
    const scene = await running({ ...PROMISED, days: { sessions: days } });
    await scene.runAfter(4);
    expect(await promiseOf(scene)).toEqual(expected);
  });

  test('stays kept while a shorter limit waits, because the earlier one holds', async () => {
    const scene = await running();
    await scene.write('old', 15);
    await scene.declare({ ...PROMISED, days: { sessions: 9 } });
    expect(await promiseOf(await runDays(scene, 5))).toEqual([0, 'kept']);
  });

  test('is judged by the promise that each run had', async () => {
    const scene = await running();
    await scene.write('late', 31);
    await runDays(scene, 7);
    await scene.declare({ days: { sessions: 80 }, goneWithin: 90 });
    const { promises } = await command(await runDays(scene, 2), 'report');
    expect(promises).toEqual([
      { store: 'online', verdict: 'not-kept', seconds: [30 * 86_400, 90 * 86_400], withoutPromise: 0 },
    ]);
  });

  test('is not proven for the last days, if no run covers them', async () => {
    const scene = await running();
    scene.clock.advance(4.5 * DAY);
    expect(await promiseOf(scene)).toEqual([1, 'not-proven', '01-07', '01-08', '01-09', '01-10']);
  });

  test('is not proven while the last check failed, however short the limit is', async () => {
    const scene = await running({ ...PROMISED, days: { sessions: 7 } });
    scene.denied.add('DescribeFeatureGroup');
    await scene.runAfter(1.5);
    expect(await promiseOf(scene)).toEqual([1, 'not-proven', '01-07']);
  });

  test('is not proven if something else could not be read, since a target may be missing', async () => {
    const { promises, targets } = await command(await running(), 'report', '--bucket', 'missing');
    expect([targets[0].history.promise.verdict, promises[0].verdict]).toEqual(['kept', 'not-proven']);
  });

  test('gets no spare time from an earlier, longer promise', async () => {
    const scene = await running({ ...PROMISED, goneWithin: 90 });
    await scene.declare(PROMISED);
    await scene.runAfter(35);
    expect((await promiseOf(scene, '--since', '2027-01-20')).slice(0, 3)).toEqual([1, 'not-proven', '01-20']);
  });

  test('is not proven by REPORT_ONLY if its scans are further apart than the promise', async () => {
    const declared = { days: { sessions: 7 }, mode: EnforcementMode.REPORT_ONLY, fullScanInterval: Duration.days(30) };
    const scene = await running(declared);
    expect([(await promiseOf(scene, '--max', '30d'))[1], (await promiseOf(scene, '--max', '31d'))[1]]).toEqual([
      'not-proven',
      'kept',
    ]);
  });

  test('stays broken after an exemption', async () => {
    const scene = await running();
    await scene.write('late', 400);
    await runDays(scene, 7);
    const stack = stackWith(PROMISED);
    TtlPolicy.exempt(stack, 'Public data');
    await scene.deploy(stack);
    await runDays(scene, 2);
    expect(await command(scene, 'report')).toMatchObject({
      code: 2,
      promises: [{ verdict: 'not-kept' }],
      targets: [{ result: 'exempt' }],
    });
    expect(await command(scene, 'report', '--since', '2027-01-13')).toMatchObject({ code: 0, promises: [] });
  });

  test('that has ended does not depend on what happened later', async () => {
    const scene = await runDays(await running(), 30);
    await scene.declare({ ...PROMISED, days: { sessions: 22, later: 22 }, targets: ['later'] });
    await scene.runAfter(9);
    expect(await command(scene, 'report', '--month', '2027-01')).toMatchObject({
      code: 0,
      rows: ['online/sessions pass'],
    });
    expect((await command(scene, 'report', '--month', '2026-11')).code).toBe(1);
  });

  test('is not proven if a report in it cannot be read', async () => {
    const scene = await running();
    const [key] = scene.objects('reports/')[2];
    for (const bucket of scene.s3.buckets.values()) bucket.put(key, '');
    expect((await promiseOf(scene)).slice(0, 2)).toEqual([1, 'not-proven']);
  });
});

describe('items that were old when they got their expiry', () => {
  const verdicts = async (scene: Scene, since: string) => {
    const results = [await command(scene, 'report', '--since', since), await command(scene, 'audit')];
    return results.map(({ code, promises }) => `${code} ${promises[0].verdict}`);
  };
  const cleanedUp = async (options: object, ageDays: number) => {
    const stack = stackWith({ days: {}, goneWithin: 30, topic: {} });
    const partitionKey = { name: 'id', type: AttributeType.STRING };
    const carts = new Table(stack, 'Carts', { tableName: 'carts', partitionKey, timeToLiveAttribute: 'ttl' });
    (stack.node.findChild('Enforcer') as TtlEnforcer).addTable(carts, {
      ttl: Ttl.days(15),
      items: TableItems.all(),
      ...options,
    });
    const scene = new Scene({});
    await scene.deploy(stack);
    scene.clock.advance(ageDays * DAY);
    addItem(scene, 'old', ageDays);
    await scene.run();
    await runDays(scene, 4);
    expect([...scene.tables.get('carts')!.items.values()]).toMatchObject([{ ttl: expect.anything() }]);
    // DynamoDB may keep it, or its backup, for some days after a scan stops seeing it.
    scene.tables.get('carts')!.items.clear();
    await runDays(scene, 2);
    scene.runtime.sns.messages.length = 0;
    return scene;
  };
  const today = (scene: Scene) => new Date(scene.clock.now() - 1).toISOString().slice(0, 10);

  test.each([
    [{ fromAttribute: 'at' }, 8],
    [{}, 23],
  ])('with %j leave the promise not proven for %i days, and page nobody', async (options, days) => {
    const scene = await cleanedUp(options, 400);
    await runDays(scene, days - 5);
    expect(await verdicts(scene, today(scene))).toEqual(['2 not-proven', '2 not-proven']);
    await runDays(scene, 5);
    expect(await verdicts(scene, today(scene))).toEqual(['0 kept', '0 kept']);
    expect(scene.runtime.sns.messages).toEqual([]);
  });

  test.each([
    [{ fromAttribute: 'at' }, 18],
    [{}, 1],
  ])('with %j change nothing if %i days of age still fit', async (options, ageDays) => {
    const scene = await cleanedUp(options, ageDays);
    expect(await verdicts(scene, today(scene))).toEqual(['0 kept', '0 kept']);
  });
});

test('REPORT_ONLY does not wait for a deployment', async () => {
  const scene = await Scene.with({ mode: EnforcementMode.REPORT_ONLY });
  scene.stackStatus = 'UPDATE_IN_PROGRESS';
  const startedAt = scene.clock.now();
  expect([(await scene.run())[0].result, scene.clock.now()]).toEqual(['pass', startedAt]);
});

test('a mistaken limit that was reverted is shown, with what it deleted', async () => {
  const scene = await running({ days: { sessions: 7 }, ...offline(88) });
  await addHistory(scene, 1, 20, 40);
  await scene.declare({ days: { sessions: 7 }, ...offline(8) });
  await runDays(scene, 5);
  await scene.declare({ days: { sessions: 7 }, ...offline(88) });
  expect(await textOf(await runDays(scene, 1), 'report')).toMatch(
    /sessions \(offline store\): 88 days \(2027-01-01 to 2027-01-12, 0 deleted\), 8 days \(2027-01-07 to 2027-01-11, 2 deleted\)/,
  );
});

test('a run that takes longer than the interval is not hidden by the run that skipped it', async () => {
  const scene = await Scene.with();
  await scene.write('old', 45);
  scene.runtime.aroundInvocation = async (request, invoke) => {
    if (request.action === 'work') {
      scene.runtime.aroundInvocation = (_, other) => other();
      scene.clock.advance(DAY);
      await scene.runtime.start().ended;
      scene.clock.advance(60_000);
    }
    return invoke();
  };
  await scene.run();
  expect((await command(scene, 'report')).rows).toEqual(['online/sessions finding deletions-start records-overdue']);
});

test('a run waits for a deployment that is in progress, but not for ever', async () => {
  const scene = await Scene.settled();
  await scene.write('old', 45);
  scene.stackStatus = 'UPDATE_IN_PROGRESS';
  const startedAt = scene.clock.now();
  expect((await scene.run())[0].worstCase).toBeUndefined();
  expect([await scene.ids(), scene.clock.now() - startedAt]).toEqual([['old'], DAY / 8]);

  const endsAt = scene.clock.now() + 20 * 60_000;
  scene.runtime.beforeCall = () => scene.clock.now() >= endsAt && (scene.stackStatus = 'UPDATE_COMPLETE');
  expect([(await scene.run())[0].result, await scene.ids()]).toEqual(['pass', []]);
});

test('a run is missed at the same time for report as for the alarm', async () => {
  const scene = await Scene.settled({ schedule: ScheduleExpression.rate(Duration.days(6)) });
  const alarm = scene.resources.find(({ logicalId }) => logicalId.includes('MissedRun'))!;
  scene.clock.advance(alarm.properties.EvaluationPeriods * 3_600_000);
  expect((await command(scene, 'report')).code).toBe(0);
  scene.clock.advance(60_000);
  expect((await command(scene, 'report')).rows).toEqual(['online/sessions not-checked report-stale']);
});

test("an unknown enforcer's name lists the known ones", async () => {
  const scene = await running();
  for (const name of ['shop', 'enforcertarget*']) {
    expect((await command(scene, 'report', '--enforcer', name)).stderr).toMatch(
      /The enforcers are enforcerrun\w+ \(stack Shop\)\./,
    );
  }
});

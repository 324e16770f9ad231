import { join } from 'node:path';
import { App, Aspects, Stack } from 'aws-cdk-lib';
import { AttributeType, Table } from 'aws-cdk-lib/aws-dynamodb';
import { EnforcementMode, TableItems, Ttl, TtlEnforcer, TtlPolicy } from '../../lib';
import { DAY } from '../enforcer/account';
import { Scene, SECRET, stackWith, type Declared } from '../enforcer/scene';
import { folder, runCommand, runForJson } from '../support/command';
import { N } from '../support/fake-table';
import { AuditedAccount, OWN } from './account';
import { addHistory, addItem, ALL_STORES, command, PROMISED, running } from './promised';

describe('report and audit agree', () => {
  const stop = (scene: Scene) => {
    const execution = scene.runtime.start();
    execution.stop();
    return execution.ended;
  };

  test.each<[string, Declared, (scene: Scene) => unknown, string[], string[]?]>([
    ['all is well', ALL_STORES, () => {}, ['pass', 'pass', 'pass']],
    [
      'data has passed its limit since the last run',
      ALL_STORES,
      async (scene) => {
        await scene.write('due', 21.9);
        addItem(scene, 'due', 21.9);
        addItem(scene, 'stays', 400, 'user');
        await addHistory(scene, 25.5);
        scene.clock.advance(0.9 * DAY);
      },
      ['pass', 'pass', 'pass'],
    ],
    ['the promise on the command line is shorter', ALL_STORES, () => {}, Array(3).fill('finding'), ['--max', '29d']],
    ['it only reports', { ...ALL_STORES, mode: EnforcementMode.REPORT_ONLY }, () => {}, ['pass', 'pass', 'finding']],
    [
      'no enforcer has the history',
      { days: { sessions: 22 }, group: { offlineStore: {} } },
      () => {},
      ['pass', 'finding'],
      ['--max', '30d'],
    ],
    ['the runs have stopped', PROMISED, (scene) => scene.clock.advance(2 * DAY), ['not-checked']],
    ['the latest run was stopped before it wrote a report', PROMISED, stop, ['not-checked']],
    [
      'a limit is waiting',
      PROMISED,
      (scene) =>
        scene
          .write('old', 15)
          .then(() => scene.declare({ ...PROMISED, days: { sessions: 9 } }))
          .then(() => scene.run()),
      ['finding'],
    ],
    [
      'the last run found data that was older than the promise',
      PROMISED,
      (scene) => scene.write('late', 400).then(() => scene.runAfter(7)),
      ['finding'],
    ],
    [
      'the last run found the stack busy',
      PROMISED,
      (scene) => Object.assign(scene, { stackStatus: 'UPDATE_IN_PROGRESS' }).runAfter(1),
      ['not-checked'],
    ],
    [
      'the group is exempt',
      PROMISED,
      async (scene) => {
        const stack = stackWith({ ...PROMISED, days: { sessions: 90 } });
        TtlPolicy.exempt(stack, 'Public data');
        await scene.deploy(stack);
      },
      ['exempt'],
      ['--max', '30d'],
    ],
  ])('when %s', async (...[, declared, change, results, args = []]) => {
    const scene = await running(declared);
    await change(scene);
    const [report, audit] = [await command(scene, 'report', ...args), await command(scene, 'audit', ...args)];
    const verdictsOf = ({ targets }: any) =>
      targets.map(({ store, result, worstCase }: any) => [store, result, worstCase?.seconds]);
    expect(report.targets.map(({ result }: any) => result)).toEqual(results);
    expect(verdictsOf(audit)).toEqual(verdictsOf(report));
    expect(report.stdout + audit.stdout).not.toContain(SECRET);
  });

  test('but an audit also sees old data that has arrived since the last scan', async () => {
    const scene = await running();
    await scene.write('late', 400);
    expect(await command(scene, 'audit')).toMatchObject({
      code: 2,
      rows: ['online/sessions finding promise-broken'],
      promises: [{ verdict: 'not-kept' }],
    });
  });

  test('unless the audit may not look for enforcers, which it says', async () => {
    const scene = await running(ALL_STORES);
    scene.denied.add('ListStateMachines');
    expect(await command(scene, 'audit', '--max', '30d')).toMatchObject({
      code: 1,
      overall: ['enforcers-not-read'],
      rows: ['table/carts pass', 'online/sessions pass', 'offline/sessions not-checked promise-at-risk'],
    });
  });

  test('unless the audit selects other items than the enforcer', async () => {
    const scene = await running(ALL_STORES);
    addItem(scene, 'stays', 1, 'user');
    const { rows, stdout } = await command(scene, 'audit', '--name', 'carts', '--where', 'carts:kind=user');
    expect([rows, stdout]).toEqual([
      ['table/carts finding items-without-expiry'],
      expect.stringContaining('enforcer-has-other-terms'),
    ]);
  });
});

describe('the history of a deleted group', () => {
  async function afterDeletion(): Promise<Scene> {
    const scene = await running(ALL_STORES);
    await addHistory(scene, 5);
    await scene.store.call('DeleteFeatureGroup', { FeatureGroupName: 'sessions' });
    await scene.declare({ ...PROMISED, days: { clicks: 22 } });
    await scene.runAfter(60);
    return scene;
  }

  test('is found where a report of any age saw it, and the command in the finding removes it', async () => {
    const scene = await afterDeletion();
    const { code, rows, targets } = await command(scene, 'audit', '--name', 'sessions');
    expect([code, rows]).toEqual([2, ['offline/sessions finding offline-history-left offline-past-limit']]);
    const sweep = /feature-ttl (sweep .*)/.exec(targets[0].findings[0].fix)![1].split(' ');
    expect((await runCommand(scene.clock, [scene], [...sweep, '--yes'])).code).toBe(0);
    expect((await command(scene, 'audit', '--name', 'clicks,sess*')).targets).toHaveLength(1);
  });

  test('is found in a bucket that the user names', async () => {
    const scene = await afterDeletion();
    scene.denied.add('ListStateMachines');
    const bucket = [...scene.s3.buckets.keys()].find((name) => name.startsWith('sessions'))!;
    const namesIn = async (...args: string[]) =>
      (await command(scene, 'audit', '--max', '30d', ...args)).targets.map(({ name }: any) => name);
    expect([await namesIn(), await namesIn('--bucket', bucket)]).toEqual([
      ['carts', 'clicks'],
      ['carts', 'clicks', 'sessions'],
    ]);
  });
});

test.each([true, false])(
  '--app gives the promise, the selection and the from attribute (imported: %p)',
  async (isImported) => {
    const account = new AuditedAccount(new Scene().clock);
    await account.addGroup('by-hand', { days: 24 });
    account.addTable('carts', [1, 2]).put({ 'USER#1': {} }).items.get('secret10001').at = N(
      account.clock.now() / 1_000 - 20 * 86_400,
    );
    const app = new App({ outdir: join(folder, `app-${isImported}`) });
    const stack = new Stack(app, 'Shop', { env: { account: OWN, region: 'us-east-1' } });
    const props = { partitionKey: { name: 'id', type: AttributeType.STRING }, timeToLiveAttribute: 'ttl' };
    const table = isImported ? Table.fromTableName(stack, 'Carts', 'carts') : new Table(stack, 'Carts', props);
    const options = { ttl: Ttl.days(22), fromAttribute: 'at', items: TableItems.withPrefix('id', 'secret') };
    new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE }).addTable(table, options);
    Aspects.of(app).add(new TtlPolicy({ goneWithin: Ttl.days(30), includeTables: true }));
    account.addStack(
      'Shop',
      isImported ? {} : { [stack.resolve((table.node.defaultChild as any).logicalId)]: 'carts' },
    );

    const { rows, targets } = await runForJson(account.clock, [account], ['audit', '--app', app.synth().directory]);
    expect(rows).toEqual(['online/by-hand finding promise-at-risk', 'table/carts finding items-expire-late']);
    expect(targets[1]).toMatchObject({ promiseSeconds: 30 * 86_400, figures: { counts: { notSelected: 1 } } });
  },
);

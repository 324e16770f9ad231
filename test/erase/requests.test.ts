import { Duration } from 'aws-cdk-lib';
import { EnforcementMode, TableFormat } from '../../lib';
import { DAY } from '../enforcer/account';
import { FakeIcebergTable } from '../support/fake-iceberg';
import { REAL_FILES } from '../support/fake-iceberg-avro';
import { S } from '../support/fake-table';
import { awsError } from '../support/in-process';
import { ErasureScene } from './enforcer-scene';
import { everywhere, id, PERSON } from './shop';

const each = (text: string) => ['online', 'offline', 'table'].map((store) => `${store} ${text}`);

test('a request is erased by the next run, stays open for late data, and leaves only its receipt', async () => {
  const scene = await ErasureScene.with();
  scene.submit(['ann', 'typo']);
  await scene.run();
  expect([await scene.shop.names(), scene.status()]).toEqual([everywhere('bob'), ['open', ...each('watched 1/1/0')]]);
  expect([scene.alarms, scene.takeMessages(), scene.runtime.denied]).toEqual([[], [], []]);

  await scene.runDaily(7);
  expect([scene.status()[0], scene.objects('erasure/requests/').length]).toEqual(['open', 1]);
  expect(scene.visibleText).not.toContain(PERSON);
  await scene.runDaily(1);
  expect(scene.status()).toEqual(['complete', ...each('erased 1/1/0')]);
  expect({ ...scene.receipts()[0], id: 'ID' }).toMatchSnapshot();
  expect(JSON.stringify(scene.objects(''))).not.toContain(id('ann'));
  expect(scene.takeMessages()).toMatchObject([
    { attributes: { severity: 'information' }, body: expect.stringContaining('Complete: DSAR-1') },
  ]);

  const [receipt] = scene.receipts();
  await scene.shop.write('ann');
  await scene.runDaily(2);
  expect([scene.receipts(), await scene.shop.names(), scene.takeMessages()]).toEqual([
    [receipt],
    everywhere('ann', 'bob'),
    [],
  ]);
  expect(scene.runtime.metric('Findings').filter(Boolean)).toEqual([]);
});

test('only a target that names the subject is touched, and only by its own attribute', async () => {
  const scene = await ErasureScene.with({ tableSubjects: { product: 'product_id' } });
  scene.table('carts').put({ other: { product_id: S(id('ann')) }, wanted: { product_id: S(id('bob')) } });
  scene.submit(['ann']);
  scene.submit(['bob'], 'RECALL-1', { subject: 'product' });
  await scene.run();
  expect([await scene.shop.names(), [...scene.table('carts').items.keys()]]).toEqual([
    [['bob'], ['bob'], ['ann', 'bob']],
    ['cart-1', 'cart-2', 'other'],
  ]);
  await scene.runDaily(1);
  expect([scene.status().length, scene.status('RECALL-1')]).toEqual([3, ['complete', 'table erased 1/1/0']]);
});

test('many requests share one pass, and later passes read only new files', async () => {
  const scene = await ErasureScene.with();
  const reads = () =>
    scene.s3.calls.splice(0).filter(({ operation, input }) => operation === 'GetObject' && input.Bucket === 'lake')
      .length;
  for (let number = 0; number < 20; number++) scene.submit([`nobody-${number}`], `DSAR-${number}`);
  await scene.run();
  expect(reads()).toBe(2);
  await scene.shop.write('cyd');
  await scene.runDaily(1);
  expect(reads()).toBe(1);

  scene.submit(['ann'], 'DSAR-99');
  await scene.runDaily(1);
  expect([(await scene.shop.names())[1], scene.receipts('DSAR-0')[0]!.foundNowhere]).toEqual([['bob', 'cyd'], 1]);
});

test('late rows are erased quietly. A person who comes back is erased again, reported, and watched for as long again', async () => {
  const scene = await ErasureScene.with();
  scene.submit(['ann']);
  await scene.run();
  await scene.shop.write('ann', ['offline']);
  await scene.runDaily(5);
  expect([scene.status()[2], scene.takeMessages()]).toEqual(['offline watched 2/2/0', []]);

  await scene.shop.write('ann');
  await scene.runDaily(1);
  expect([await scene.shop.names(), scene.alarms]).toEqual([everywhere('bob'), Array(3).fill('erasure-returned')]);
  expect(scene.takeMessages().map(({ subject, body }) => `${subject}\n${body}`)).toMatchSnapshot();
  await scene.runDaily(6);
  expect(scene.status()[0]).toBe('open');
  await scene.runDaily(2);
  expect([scene.status()[0], scene.receipts()[0]!.stores.map(({ returns }) => returns)]).toEqual([
    'complete',
    [1, 2, 1],
  ]);
});

test('a row that arrives just before the last look keeps the request open for one more', async () => {
  const scene = await ErasureScene.with();
  scene.submit(['ann']);
  await scene.runDaily(8, 0);
  await scene.shop.write('ann', ['offline']);
  await scene.runDaily(1);
  expect(scene.status()).toEqual(['open', 'online erased 1/1/0', 'offline watched 2/2/0', 'table erased 1/1/0']);
  await scene.runDaily(1);
  expect(scene.status()[0]).toBe('complete');
});

async function withIceberg(mode = EnforcementMode.ENFORCE) {
  const scene = await ErasureScene.with({ tableFormat: TableFormat.ICEBERG, mode });
  const { OfflineStoreConfig: config }: any = await scene.store.call('DescribeFeatureGroup', {
    FeatureGroupName: 'sessions',
  });
  const uri = config.S3StorageConfig.ResolvedOutputS3Uri.replace(/data$/, '');
  const table = new FakeIcebergTable(scene.clock, scene.s3.bucket('lake'), uri, 'event_time', REAL_FILES);
  scene.athena.tables.set(`sagemaker_featurestore.${config.DataCatalogConfig.TableName}`, table);
  table.append(
    ...['abe', 'ann', 'bob'].map((name) => ({ id: id(name), eventTime: '2026-12-31T00:00:00Z', value: '' })),
  );
  return { scene, table };
}

test('REPORT_ONLY sends Athena no statement, and writes nothing beside an Iceberg table', async () => {
  const { scene, table } = await withIceberg(EnforcementMode.REPORT_ONLY);
  scene.submit(['ann']);
  await scene.runDaily(9, 0);
  const inLake = scene.s3.calls.filter(({ input }) => input.Bucket === 'lake');
  expect([scene.status()[2], table.rows.length, scene.athena.statements]).toEqual(['offline present 1/0/1', 3, []]);
  expect([inLake.filter(({ operation }) => /^(Put|Delete)/.test(operation)), scene.runtime.denied]).toEqual([[], []]);
});

test('an Iceberg table is complete once VACUUM has removed the files, with no alarm meanwhile', async () => {
  const { scene, table } = await withIceberg();
  scene.submit(['ann']);
  await scene.runDaily(5, 0);
  expect([table.rows.length, scene.status()[2]]).toEqual([2, 'offline present 1/0/1']);
  await scene.runDaily(4);
  expect([scene.status()[0], scene.status()[2]]).toEqual(['complete', 'offline erased 1/1/0']);
  expect([scene.runtime.denied, scene.runtime.metric('Findings').filter(Boolean)]).toEqual([[], []]);
  expect(scene.visibleText).not.toContain(PERSON);
});

test('REPORT_ONLY only counts, even if its role still could erase, and warns before the deadline', async () => {
  const scene = await ErasureScene.with();
  const isAllowed = scene.runtime.call.bind(scene.runtime);
  await scene.declare({ mode: EnforcementMode.REPORT_ONLY });
  scene.runtime.call = (role, service, operation, input) =>
    /^(Delete|Put)/.test(operation)
      ? scene.call(service, operation, input)
      : isAllowed(role, service, operation, input);
  scene.submit(['ann']);
  await scene.runDaily(20, 0);
  expect([await scene.shop.names(), scene.status()]).toEqual([
    everywhere('ann', 'bob'),
    ['open', ...each('present 1/0/1')],
  ]);
  expect([scene.takeMessages(), scene.runtime.denied]).toEqual([[], []]);
  await scene.runDaily(3);
  expect(scene.takeMessages()).toMatchObject([
    { attributes: { severity: 'action-needed' }, body: expect.stringContaining('[erasure-late]') },
  ]);

  await scene.declare({});
  await scene.runDaily(9);
  expect(scene.status()).toEqual(['complete', ...each('erased 1/1/0')]);
});

test('each late request gets a message of its own, and again after a week', async () => {
  const scene = await ErasureScene.with({ mode: EnforcementMode.REPORT_ONLY, erasureDeadline: Duration.days(10) });
  const references = () => scene.takeMessages().map(({ body }) => body.match(/^- DSAR-\d/gm));
  scene.submit(['ann']);
  await scene.runDaily(2, 0);
  scene.submit(['bob'], 'DSAR-2');
  await scene.runDaily(7);
  expect(references()).toEqual([['- DSAR-1'], ['- DSAR-2'], ['- DSAR-1']]);
});

describe('a bad request is a finding, quotes nothing, and does not stop the others', () => {
  test.each<[string, object | string, string]>([
    ['no JSON', id('bob'), 'not a JSON object'],
    ['another subject', { subject: id('bob') }, 'subject must be one of: user'],
    ['a subject that every object has', { subject: 'constructor' }, 'subject must be one of: user'],
    ['another member', { dryRun: true }, 'may have only'],
    ['no version', { formatVersion: undefined }, 'formatVersion'],
    ['an identifier as its reference', { reference: id('bob') }, 'holds one of the identifiers'],
    ['one text in place of a list', { identifiers: id('bob') }, 'must be a list'],
    ['a number that is too large', { identifiers: [id('bob'), 2 ** 53] }, 'number 2 must be a string'],
    ['a ruined number', { identifiers: [id('bob'), '1.23457E+11'] }, 'number 2 is a number in scientific notation'],
  ])('%s', async (_, change, text) => {
    const scene = await ErasureScene.with();
    const good = { formatVersion: 1, reference: 'BAD', subject: 'user', identifiers: [id('bob')] };
    scene.workBucket.put(
      `erasure/requests/${id('bob')}.json`,
      typeof change === 'string' ? change : JSON.stringify({ ...good, ...change }),
    );
    scene.submit(['ann']);
    await scene.run();
    expect([await scene.shop.names(), scene.alarms]).toEqual([everywhere('bob'), ['erasure-request-refused']]);
    expect(scene.visibleText).not.toContain(PERSON);
    expect([scene.takeMessages()[0]!.body, scene.runtime.metric('Findings')]).toEqual([
      expect.stringContaining(text),
      [1],
    ]);
  });
});

test('a request with a byte order mark, a small number and a repeat is read', async () => {
  const scene = await ErasureScene.with();
  scene.table('carts').put({ numbered: { user_id: { N: '42' } } });
  const request = { formatVersion: 1, reference: ' A/../B ', subject: 'user', identifiers: [42, '42'] };
  scene.workBucket.put('erasure/requests/any', `\uFEFF${JSON.stringify(request)}`);
  await scene.run();
  expect(scene.receipts('A%2F..%2FB')).toMatchObject([{ reference: 'A/../B', identifiers: 1, foundNowhere: 0 }]);
});

test('a request whose file is deleted or replaced is withdrawn, with what it had erased', async () => {
  const scene = await ErasureScene.with();
  const key = scene.submit(['ann']);
  scene.submit(['cyd'], 'DSAR-2');
  await scene.run();
  scene.workBucket.delete(key);
  scene.submit(['dee'], 'DSAR-2');
  await scene.shop.write('ann');
  await scene.runDaily(2);
  expect([scene.status(), await scene.shop.names()]).toEqual([
    ['withdrawn', ...each('watched 1/1/0')],
    everywhere('ann', 'bob'),
  ]);
  expect([
    scene
      .receipts('DSAR-2')
      .map(({ status }) => status)
      .sort(),
    scene.objects('erasure/requests/').length,
  ]).toEqual([['open', 'withdrawn'], 1]);
});

describe('a request never closes on a store that was not checked', () => {
  test.each<[string, (scene: ErasureScene) => unknown, string]>([
    ['a denied scan', (scene) => scene.denied.add('Scan'), 'check-failed'],
    ['a missing table', (scene) => scene.tables.delete('carts'), 'table-missing'],
    [
      'a file that is not Parquet',
      async (scene) => scene.s3.bucket('lake').put(`${(await scene.shop.history()).root}/x.csv`, 'x'),
      'erasure-not-read',
    ],
    ['a stack that is stuck', (scene) => (scene.stackStatus = 'UPDATE_ROLLBACK_FAILED'), 'stack-stuck'],
  ])('%s', async (_, fault, rule) => {
    const scene = await ErasureScene.with();
    scene.submit(['ann']);
    await scene.runDaily(8, 0);
    await fault(scene);
    await scene.runDaily(2);
    expect([scene.status()[0], scene.alarms[0], scene.objects('erasure/requests/').length]).toEqual(['open', rule, 1]);
  });

  test('a target that is removed while it still has the person', async () => {
    const scene = await ErasureScene.with();
    scene.denied.add('DeleteItem');
    scene.submit(['ann']);
    await scene.run();
    await scene.declare({ tableSubjects: null });
    await scene.runDaily(9);
    expect([scene.status()[0], scene.status()[3], scene.alarms]).toEqual([
      'open',
      'table present 1/0/1',
      ['erasure-target-removed'],
    ]);
  });

  test('a target that is added later, or that gets another attribute', async () => {
    const scene = await ErasureScene.with();
    scene.table('carts').put({ gift: { buyer: S(id('ann')) } });
    scene.submit(['ann']);
    await scene.runDaily(8, 0);
    await scene.declare({ tableSubjects: { user: 'buyer' } });
    await scene.runDaily(1);
    expect([scene.status()[0], scene.status()[3]]).toEqual(['open', 'table watched 2/2/0']);
  });
});

test('nobody is erased whose receipt cannot be written, the TTL is still enforced, and someone is told', async () => {
  const scene = await ErasureScene.with({ days: 30 });
  scene.intercept = ({ input }) =>
    input.Key?.startsWith?.('receipts/') && Promise.reject(awsError('AccessDenied', 403));
  scene.submit(['ann']);
  for (let day = 0; day < 2; day++) {
    scene.clock.advance(DAY);
    expect(await scene.run()).toHaveLength(1);
  }
  expect([await scene.shop.names(), scene.takeMessages()]).toMatchObject([
    everywhere('ann', 'bob'),
    [{ body: expect.stringContaining('[erasure-not-run]') }],
  ]);
});

test('what a stopped run erased is on record, also after its work files have expired', async () => {
  const scene = await ErasureScene.with({ rate: 1 });
  for (let cart = 0; cart < 100; cart++) await scene.shop.write('ann', ['table']);
  scene.submit(['ann']);
  const execution = scene.runtime.start();
  let deletions = 0;
  scene.runtime.beforeCall = ({ operation }) => operation === 'DeleteItem' && ++deletions === 10 && execution.stop();
  await execution.ended;
  await scene.runtime.idle();
  expect(deletions).toBeLessThan(101);
  for (const [key] of scene.objects('work/')) scene.workBucket.delete(key);
  await scene.runDaily(1, 10);
  expect([scene.status()[3], scene.receipts()[0]!.stores[2]!.mayBeMore]).toEqual([
    'table watched 101/101/0',
    undefined,
  ]);
});

test.each([
  ['REPORT_ONLY', { mode: EnforcementMode.REPORT_ONLY }],
  ['another attribute', { tableSubjects: { user: 'buyer' } }],
  ['no table', { tableSubjects: null }],
])('a deployment of %s between the count and the erasure stops it', async (_, declared) => {
  const scene = await ErasureScene.with();
  scene.submit(['ann']);
  const call = scene.runtime.call.bind(scene.runtime);
  // A policy can stay in effect for a while.
  scene.runtime.call = (role, service, ...rest) =>
    service === 'dynamoDb' ? scene.call(service, ...rest) : call(role, service, ...rest);
  scene.runtime.beforeCall = ({ operation }) => operation === 'Scan' && scene.declare(declared);
  await scene.run();
  expect((await scene.shop.names())[2]).toEqual(['ann', 'bob']);
});

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAY } from '../enforcer/account';
import { folder } from '../support/command';
import { setHold } from '../support/holds';
import { awsError } from '../support/in-process';
import { ErasureScene } from './enforcer-scene';
import { id, PERSON } from './shop';

function submit(scene: ErasureScene, names = ['ann', 'typo'], { reference = 'DSAR-1', subject = 'user' } = {}) {
  writeFileSync(join(folder, 'ids.txt'), names.map(id).join('\n'));
  return scene.command('erase', '--ids', 'ids.txt', '--subject', subject, '--reference', reference, '--submit');
}

test('--submit hands the request over, and report --erasure follows it to its receipt', async () => {
  const scene = await ErasureScene.with();
  const report = (...more: string[]) => scene.command('report', '--erasure', 'DSAR-1', ...more);
  expect(await report()).toMatchObject({ code: 1, stderr: expect.stringContaining('has a receipt for "DSAR-1"') });
  expect(await submit(scene)).toMatchObject({ code: 0, stdout: expect.stringContaining('Its next run erases') });
  expect(await report()).toMatchObject({ code: 2, stdout: expect.stringContaining('waiting for its first run') });
  await scene.run();
  expect(await report()).toMatchObject({ code: 2, stdout: expect.stringContaining('It is open.') });
  await scene.runDaily(8);

  const { code, stdout } = await report('--html', 'receipt.html');
  expect([code, stdout]).toMatchSnapshot();
  const page = readFileSync(join(folder, 'receipt.html'), 'utf8');
  expect([page.includes('DSAR-1 is complete'), page.includes(PERSON)]).toEqual([true, false]);
  expect(JSON.parse((await report('--json')).stdout)).toMatchObject({ result: 'complete', receipts: scene.receipts() });
});

test('a second request with the reference replaces no open one, and is not hidden by a closed one', async () => {
  const scene = await ErasureScene.with();
  await submit(scene);
  expect(await submit(scene, ['bob'])).toMatchObject({ code: 2, stdout: expect.stringContaining('not submitted') });
  await scene.runDaily(9, 0);
  expect([(await scene.shop.names())[0], (await submit(scene, ['bob'])).code]).toEqual([['bob'], 0]);
  expect((await scene.command('report', '--erasure', 'DSAR-1')).code).toBe(2);
});

test('--submit names the object whose deletion withdraws the request', async () => {
  const scene = await ErasureScene.with();
  const [, bucket, key] = /To withdraw it, delete s3:\/\/([^/]+)\/(.*)/.exec((await submit(scene)).stdout)!;
  expect(JSON.parse(String(scene.s3.bucket(bucket).current(key)?.body)).reference).toBe('DSAR-1');
});

test('under a legal hold, the receipt expects no date', async () => {
  const scene = await ErasureScene.with();
  await setHold(scene, 'carts', 'LH-1');
  await submit(scene);
  await scene.run();
  expect((await scene.command('report', '--erasure', 'DSAR-1')).stdout).toMatch(
    /Expected\W+after the legal hold has ended/,
  );
});

test('a subject that no enforcer has is refused, with those that they have', async () => {
  const { code, stderr } = await submit(await ErasureScene.with(), ['ann'], { subject: 'User' });
  expect([code, stderr]).toEqual([1, expect.stringContaining('They have: user.')]);
});

test('a reference stays text in the key and on the page', async () => {
  const scene = await ErasureScene.with();
  const reference = '../<script>&';
  await submit(scene, ['ann'], { reference });
  await scene.run();
  expect((await scene.command('report', '--erasure', reference, '--html', 'receipt.html')).code).toBe(2);
  expect(readFileSync(join(folder, 'receipt.html'), 'utf8')).not.toContain('<script>');
});

test.each<[string, (scene: ErasureScene) => unknown]>([
  ['is damaged', (scene) => scene.workBucket.put(scene.objects('receipts/').at(-1)![0], '{"status":"complete"}')],
  [
    'cannot be read',
    (scene) =>
      (scene.intercept = ({ operation }) => operation === 'GetObject' && Promise.reject(awsError('AccessDenied', 403))),
  ],
  ['is no longer updated', (scene) => scene.clock.advance(3 * DAY)],
])('a receipt that %s is an error, and never a pass', async (_, fault) => {
  const scene = await ErasureScene.with();
  await submit(scene);
  await scene.run();
  fault(scene);
  const { code, stdout } = await scene.command('report', '--erasure', 'DSAR-1', '--json');
  expect([code, JSON.parse(stdout).result]).toEqual([1, 'not-checked']);
});

test('report and run --wait show what needs attention, also for an enforcer that only erases', async () => {
  const scene = await ErasureScene.with();
  await submit(scene);
  expect(await scene.command('run', '--wait')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('[erasures-open]'),
  });
  scene.workBucket.put('erasure/requests/bad.json', '[');
  await scene.runDaily(1);
  expect(await scene.command('report')).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/erasure-request-refused.*Erasure requests need attention/s),
  });
  scene.workBucket.delete('erasure/requests/bad.json');
  await scene.runDaily(1);
  expect((await scene.command('report')).code).toBe(0);
  scene.clock.advance(3 * DAY);
  expect(await scene.command('report')).toMatchObject({ code: 1, stdout: expect.stringContaining('[erasure-stale]') });
});

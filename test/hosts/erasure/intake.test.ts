import { closeRequests } from '../../../lib/hosts/enforcer/erasure/close';
import { readRequests } from '../../../lib/hosts/enforcer/erasure/intake';
import { RequestFiles } from '../../../lib/hosts/enforcer/erasure/request-files';
import { awsError } from '../../support/in-process';
import { CARTS, ScriptedRun } from './scripted-run';

const LEDGER = 'erasure/ledger.json';
let scene: ScriptedRun;
beforeEach(() => void (scene = new ScriptedRun()));
afterEach(() => jest.restoreAllMocks());

/** The identifiers that the run's workers get, for each request. */
async function read(): Promise<string[]> {
  await readRequests(scene.invocation, scene.run);
  return (await scene.files.readBatch(scene.run)).map(({ identifiers }) => identifiers.join());
}

/** Makes the listing show these sizes, oldest first. */
function listAs(...sizes: number[]): void {
  const { list } = RequestFiles.prototype;
  jest.spyOn(RequestFiles.prototype, 'list').mockImplementation(async function (this: RequestFiles) {
    return (await list.call(this)).map((file, index) => ({ ...file, size: sizes[index]! }));
  });
}

test('the workers get the good requests, oldest first, and the ledger has no identifier', async () => {
  scene.submit('z', { identifiers: ['ann', 'bob'] });
  scene.submit('bad', { formatVersion: 2 });
  scene.submit('a', { identifiers: ['cyd'] });
  scene.bucket.put('erasure/requests/folder/', '');
  expect(await read()).toEqual(['ann,bob', 'cyd']);
  expect(scene.read(LEDGER)).toMatchObject({
    waiting: 0,
    requests: [
      { reference: 'z', subject: 'user', identifiers: 2 },
      { reference: 'bad', identifiers: 0, problem: expect.stringContaining('formatVersion') },
      { reference: 'a', identifiers: 1 },
    ],
  });
  expect(JSON.stringify(scene.entries)).not.toMatch(/ann|bob|cyd/);
});

test('an empty file is refused, and a request under the name of a folder is read', async () => {
  scene.bucket.put('erasure/requests/empty', '');
  scene.submit('folder/');
  expect([await read(), scene.entries[0].problem]).toEqual([['ann'], expect.stringContaining('not a JSON object')]);
});

test('no worker gets a request until a new receipt has been written', async () => {
  scene.submit('earlier');
  await read();
  await closeRequests(scene.invocation, scene.run);
  scene.submit('unnamed', { reference: '' });
  scene.submit('new');
  scene.next();
  scene.once('PutObject', 'receipts/E/new/', () => Promise.reject(awsError('AccessDenied', 403)));
  await expect(read()).rejects.toMatchObject({ name: 'AccessDenied' });
  await expect(scene.files.readBatch(scene.run)).rejects.toMatchObject({
    name: 'NoRequests',
    message: expect.stringContaining('could not read the erasure requests'),
  });
  expect([await read(), scene.receipts()[1]]).toMatchObject([['ann', 'ann'], { reference: 'new', stores: [] }]);
});

test('a request keeps what the ledger knows of it, also if its subject is then unknown', async () => {
  scene.submit('a');
  await read();
  scene.editEntries({ receipt: 'digest', histories: { 'erase/table/carts': [] } });
  const [before] = scene.entries;
  scene.config = { ...scene.config, erasure: { deadlineSeconds: 1, targets: [] } };
  expect([await read(), scene.entries]).toEqual([[], [{ ...before, problem: expect.stringContaining('subject') }]]);
});

test('a file that is deleted or written again is withdrawn, and the new one is another request', async () => {
  const key = scene.submit('deleted');
  scene.submit('again');
  await read();
  scene.bucket.delete(key);
  scene.submit('again');
  expect(await read()).toEqual(['ann']);
  expect(scene.entries.map(({ reference, isWithdrawn }) => [reference, isWithdrawn])).toEqual([
    ['again', undefined],
    ['deleted', true],
    ['again', true],
  ]);
  const ids = scene.entries.map(({ id }) => id);
  expect([await scene.files.areAllPresent(ids.slice(0, 1)), await scene.files.areAllPresent(ids)]).toEqual([
    true,
    false,
  ]);
});

test('a closed request is not read again, and is forgotten once its file has gone', async () => {
  const key = scene.submit('a');
  await read();
  scene.editEntries({ isClosed: true });
  expect([await read(), scene.read(LEDGER)]).toMatchObject([[], { waiting: 0, requests: [{ isWithdrawn: false }] }]);
  scene.bucket.delete(key);
  expect([await read(), scene.entries]).toEqual([[], []]);
});

test('a file that is replaced after the listing waits for the next run', async () => {
  scene.submit('a');
  scene.once('GetObject', 'requests/a', () => scene.submit('a', { identifiers: ['bob'] }));
  expect([await read(), scene.read(LEDGER).waiting]).toEqual([[], 1]);
});

test('after another run has written the ledger, a request has the id that it gave', async () => {
  scene.submit('a');
  let id;
  scene.once('PutObject', LEDGER, async () => (await read(), ([{ id }] = scene.entries)));
  await read();
  expect(await scene.files.readBatch(scene.run)).toEqual([{ id, subject: 'user', identifiers: ['ann'] }]);
});

test('a file that cannot be read is refused, but an outage ends the step', async () => {
  scene.submit('a');
  scene.once('GetObject', 'requests/a', () => Promise.reject(awsError('InvalidObjectState', 403)));
  expect([await read(), scene.entries]).toMatchObject([
    [],
    [{ identifiers: 0, problem: 'It could not be read (InvalidObjectState).' }],
  ]);
  scene.once('GetObject', 'requests/a', () => Promise.reject(awsError('SlowDown', 503)));
  await expect(read()).rejects.toMatchObject({ name: 'SlowDown' });
});

test('a run holds 100 MB of requests: a larger one is refused, and later ones wait in their order', async () => {
  for (const name of ['large', 'bad', 'a', 'b', 'c'])
    scene.submit(name, { identifiers: name === 'bad' ? [] : [`#${name}`] });
  listAs(100e6 + 1, 50e6, 100e6, 1, 0);
  expect([await read(), scene.read(LEDGER).waiting]).toEqual([['#a'], 2]);
  expect(scene.entries[0].problem).toBe('It is over 100 MB. Split it.');
});

test('a request remembers each target that has had its subject, unless it is refused', async () => {
  scene.submit('a');
  scene.submit('bad', { formatVersion: 2 });
  await read();
  scene.config.erasure.targets = [
    { ...CARTS, name: 'orders' },
    { ...CARTS, name: 'logins', subjects: { device: 'id' } },
  ];
  await read();
  expect(scene.entries.map(({ targets }) => targets)).toEqual([['erase/table/carts', 'erase/table/orders'], []]);
});

test.each(['lost', 'damaged'])('a ledger that is %s is restored from its copy', async (how) => {
  const key = scene.submit('a');
  scene.submit('b');
  await read();
  const [a, b] = scene.entries;
  scene.bucket.delete(key);
  if (how === 'lost') scene.bucket.delete(LEDGER);
  else scene.put(LEDGER, 'damaged');
  expect([await read(), scene.entries]).toEqual([['ann'], [b, { ...a, isWithdrawn: true }]]);
});

test('a write that lost to another does not reach the copy', async () => {
  await read();
  expect(await scene.files.replaceLedger({}, { requests: [], waiting: 7 })).toBe(false);
  expect(scene.read('erasure/ledger-copy.json')).toEqual(scene.read(LEDGER));
});

import { randomBytes } from 'node:crypto';
import { MAX_REWRITE_BYTES } from '../../lib/stores/offline/parquet/rewrite';
import { DAY_MS, glueKey, ROOT, STORES } from '../operations/offline-scene';
import { awsError } from '../support/in-process';
import { parquetOf } from '../support/parquet';
import { currentRows, filesScene, row } from './scene';

const HOUR = '2027-03-01T10';
const VERSIONED = { versioning: 'Enabled' } as const;

describe.each([undefined, 'Enabled', 'Suspended'] as const)('with versioning %s', (versioning) => {
  test('the person is in no version afterwards, and every other row is as it was', async () => {
    const { put, erase, holds, bucket } = filesScene({ versioning });
    put(HOUR, ['ann', 'bob', 'ann', 'anna']);
    put('2026-12-31T23', ['cyd', 'ann']);
    put('2027-03-02T00', ['ann']);
    const untouched = put('2027-03-03T00', ['bob']);

    expect(await erase(['ann', 'nobody'])).toMatchObject({
      found: 4,
      erased: 4,
      left: 0,
      isClean: true,
      seen: ['ann'],
      read: 4,
    });
    expect(holds('ann@example.com')).toBe(false);
    expect(await currentRows(bucket)).toEqual(['cyd', 'bob', 'anna', 'bob'].map((id) => row(id)));
    expect(bucket.versionsOf(untouched.key)).toEqual([untouched]);
  });

  test('a file is read to count, to look again, to rewrite and to compare, and no more', async () => {
    const { put, erase, s3 } = filesScene({ versioning });
    put(HOUR, ['ann', 'bob']);
    await erase(['ann']);
    expect(s3.calls.filter(({ operation }) => operation === 'GetObject')).toHaveLength(4);
  });

  test('a step that is repeated changes nothing more, and loses no count', async () => {
    const { put, erase, ids } = filesScene({ versioning });
    for (let day = 10; day < 20; day++) put(`2027-02-${day}T00`, ['ann', 'bob']);
    expect(await erase(['ann'], { repeatsSteps: true })).toMatchObject({ found: 10, erased: 10, isClean: true });
    expect(await ids()).toEqual(Array(10).fill('bob'));
  });
});

test('a count changes nothing', async () => {
  const { put, erase, changes } = filesScene();
  put(HOUR, ['ann', 'bob']);
  expect(await erase(['ann'], { erases: false })).toMatchObject({
    found: 1,
    left: 1,
    isClean: false,
    rules: ['erasure-found'],
  });
  expect(changes()).toEqual([]);
});

test("a neighbor's folder is neither read nor changed", async () => {
  const { put, erase, bucket, s3 } = filesScene();
  put(HOUR, ['ann', 'bob']);
  const neighbor = bucket.put(
    glueKey(HOUR, undefined, `${STORES}g-1700000000-v2-1700000000/`),
    parquetOf([row('ann')]),
  );
  await erase(['ann']);
  expect(bucket.versionsOf(neighbor.key)).toEqual([neighbor]);
  expect(s3.calls.filter(({ input }) => input.Key && !input.Key.startsWith(ROOT))).toEqual([]);
});

test('only the old versions that have the person are deleted, also under a delete marker', async () => {
  const { put, erase, bucket } = filesScene(VERSIONED);
  const [without, , current] = [put(HOUR, ['cyd']), put(HOUR, ['ann', 'cyd']), put(HOUR, ['bob'])];
  const deleted = put('2027-03-02T00', ['ann', 'dee']);
  bucket.delete(deleted.key);

  expect(await erase(['ann'])).toMatchObject({ found: 2, erased: 2, oldVersions: 2, isClean: true });
  expect(bucket.versionsOf(current.key)).toEqual([current, without]);
  expect(bucket.versionsOf(deleted.key).map(({ body }) => body)).toEqual([undefined]);
});

test('one pass serves every request, and each has its own counts', async () => {
  const { put, eraseAll, s3 } = filesScene();
  put(HOUR, ['ann', 'bob', 'bob', 'cyd']);
  put('2027-03-02T00', ['dee']);
  const { results } = await eraseAll([['ann', 'bob'], ['bob'], ['eve']]);
  expect(results.map(({ found, erased, wasAbsent }) => [found, erased, wasAbsent])).toEqual([
    [3, 3, false],
    [2, 2, false],
    [0, 0, true],
  ]);
  expect(s3.calls.filter(({ operation }) => operation === 'PutObject')).toHaveLength(1);
});

test.each([1, 2, 8])('%i parts read each file once, in short steps and pages, wherever it is', async (workers) => {
  const { put, erase, bucket, s3, clock } = filesScene(VERSIONED);
  s3.pageSize = 3;
  s3.beforeCall = () => clock.sleep(400);
  for (let file = 0; file < 40; file++)
    put(`2027-0${1 + (file % 3)}-1${file % 7}T0${file % 2}`, ['ann'], {}, `${file}.parquet`);
  for (const path of [
    'a.parquet',
    'data/a.parquet',
    'data/year=2027/z.parquet',
    'data/other/a.parquet',
    'copy/data/a',
  ]) {
    bucket.put(ROOT + path, parquetOf([row('ann')]));
  }
  expect(await erase(['ann'], { workers, erases: false, stepMs: 500 })).toMatchObject({ found: 45, read: 45 });
});

test('a later look reads only what is new, and what was uploaded in parts', async () => {
  const { put, erase, clock } = filesScene();
  put(HOUR, ['bob']);
  put('2027-03-02T00', ['ann', 'bob']).etag = '"0123-2"';
  clock.advance(DAY_MS);
  put('2027-03-03T00', ['ann', 'bob']);
  clock.advance(14 * 60_000);
  const cleanAt = clock.now();
  clock.advance(DAY_MS);
  put('2020-01-01T00', ['ann', 'bob']);
  expect(await erase(['ann'], { cleanAt })).toMatchObject({ read: 3, erased: 3 });
});

test("the new version has the old one's key, storage class, tags and metadata", async () => {
  const { put, erase, bucket } = filesScene();
  const settings = {
    ...{ ServerSideEncryption: 'aws:kms', SSEKMSKeyId: 'arn:key', BucketKeyEnabled: true, StorageClass: 'STANDARD_IA' },
    ...{ Tagging: 'cost%20center=a%26b&team=', Metadata: { job: '7' }, ContentType: 'application/x-parquet' },
  };
  const { key } = Object.assign(put(HOUR, ['ann', 'bob']), { settings });
  await erase(['ann']);
  expect([bucket.current(key)!.settings, await currentRows(bucket)]).toEqual([settings, [row('bob')]]);
});

test.each(['GLACIER', 'DEEP_ARCHIVE'])(
  'a file that was restored from %s is rewritten so that it can be read back',
  async (StorageClass) => {
    const { put, erase, bucket } = filesScene();
    Object.assign(put(HOUR, ['ann', 'bob']), { settings: { StorageClass }, isRestored: true });
    expect([await erase(['ann']), await currentRows(bucket)]).toMatchObject([{ erased: 1, rules: [] }, [row('bob')]]);
  },
);

test.each([
  [{ ServerSideEncryption: 'aws:kms' }, false],
  [{ ServerSideEncryption: 'AES256' }, undefined],
])("with %j, the bucket's present default for a bucket key does not apply", async (settings, BucketKeyEnabled) => {
  const { put, erase, changes } = filesScene();
  Object.assign(put(HOUR, ['ann', 'bob']), { settings });
  await erase(['ann']);
  expect(changes()[0]!.input).toMatchObject({ BucketKeyEnabled });
});

describe('beside another writer', () => {
  const once = (s3: any, wanted: string, act: () => unknown) =>
    (s3.beforeCall = (operation: string) => operation === wanted && ((s3.beforeCall = undefined), act()));

  test('a file that is replaced during its rewrite keeps the new rows', async () => {
    const { put, erase, s3, ids } = filesScene();
    put(HOUR, ['ann', 'bob']);
    once(s3, 'PutObject', () => put(HOUR, ['ann', 'bob', 'cyd']));
    expect([(await erase(['ann'])).isClean, await ids()]).toEqual([true, ['bob', 'cyd']]);
  });

  test('a write that meets another in progress is made again', async () => {
    const { put, erase, s3, ids } = filesScene();
    put(HOUR, ['ann', 'bob']);
    once(s3, 'PutObject', () => Promise.reject(awsError('ConditionalRequestConflict', 409)));
    expect([(await erase(['ann'])).isClean, await ids()]).toEqual([true, ['bob']]);
  });

  test('a file that keeps changing is read four times, and is then not a pass', async () => {
    const { bucket, erase, s3 } = filesScene();
    bucket.put(`${ROOT}a.parquet`, 'rows');
    s3.beforeCall = (operation) => operation === 'GetObject' && Promise.reject(awsError('NoSuchVersion', 404));
    expect((await erase(['ann'])).text).toContain("1 file in the group's folder (NoSuchVersion for s3:GetObject)");
    expect(s3.calls.filter(({ operation }) => operation === 'GetObject')).toHaveLength(4);
  });

  test('a file with no row left is not deleted if it has been replaced', async () => {
    const { put, erase, s3, ids } = filesScene();
    put(HOUR, ['ann']);
    once(s3, 'DeleteObject', () => put(HOUR, ['cyd']));
    expect([(await erase(['ann'])).isClean, await ids()]).toEqual([true, ['cyd']]);
  });

  test('a file that the age limit has just deleted does not come back', async () => {
    const { put, erase, s3, bucket } = filesScene();
    const { key } = put(HOUR, ['ann', 'bob']);
    once(s3, 'PutObject', () => bucket.delete(key));
    expect([(await erase(['ann'])).isClean, bucket.keys()]).toEqual([true, []]);
  });

  test('a version that another erasure replaces before it is read is looked for again', async () => {
    const { put, erase, s3, bucket, ids } = filesScene(VERSIONED);
    const { key, id } = put(HOUR, ['ann', 'bob', 'cyd']);
    once(s3, 'GetObject', () => (put(HOUR, ['ann', 'cyd']), bucket.delete(key, id)));
    expect([(await erase(['ann'])).erased, await ids()]).toEqual([1, ['cyd']]);
  });
});

describe('it is not complete', () => {
  test.each<[string, (scene: ReturnType<typeof filesScene>) => unknown, string]>([
    ['is not Parquet', ({ bucket }) => bucket.put(glueKey(HOUR, 'ann.csv'), 'user_id\nann'), 'not a Parquet file'],
    ['has no identifier column', ({ bucket }) => bucket.put(glueKey(HOUR), parquetOf([{ id: 'ann' }])), 'no column'],
    ['has it as a double', ({ bucket }) => bucket.put(glueKey(HOUR), parquetOf([{ user_id: 7 }])), 'neither text'],
    ['is archived', ({ put }) => (put(HOUR, ['ann']).settings = { StorageClass: 'GLACIER' }), 'InvalidObjectState'],
  ])('if a file %s, and the others are still erased', async (_, write, reason) => {
    const scene = filesScene();
    write(scene);
    scene.put('2027-03-02T00', ['ann', 'bob']);
    const result = await scene.erase(['ann']);
    expect(result).toMatchObject({ erased: 1, isClean: false, rules: ['erasure-not-read'] });
    expect(result.text).toMatch(new RegExp(`1 file in data/year=2027/month=03/day=01/hour=10/ \\(.*${reason}`));
    expect(result.text).not.toContain('ann');
  });

  test('if a file cannot be rewritten exactly, and all of its versions stay', async () => {
    const { put, erase, changes } = filesScene(VERSIONED);
    put(HOUR, ['ann', 'bob']);
    put(HOUR, ['ann', 'bob'], { nested: true });
    const result = await erase(['ann']);
    expect(result).toMatchObject({ found: 2, erased: 0, left: 2, isClean: false, rules: ['erasure-left'] });
    expect([result.text, changes()]).toEqual([expect.stringContaining('has a list'), []]);
  });

  test('if a file is over the stated size, of which only the footer and one column are read', async () => {
    const { bucket, erase, s3 } = filesScene();
    const small = parquetOf([row('ann'), row('bob')]);
    const footer = small.subarray(-8 - small.readUInt32LE(small.length - 8));
    bucket.put(glueKey(HOUR), Buffer.concat([small, Buffer.alloc(MAX_REWRITE_BYTES), footer]));
    expect(await erase(['ann'])).toMatchObject({ left: 1, text: expect.stringContaining('is too large') });
    expect(s3.calls.filter(({ input }) => input.Key && !input.Range)).toEqual([]);
  });

  test('if Object Lock keeps the old version. Queries no longer show the person', async () => {
    const { put, erase, ids } = filesScene(VERSIONED);
    put(HOUR, ['ann', 'bob']).lockedUntil = Infinity;
    expect(await erase(['ann'])).toMatchObject({ erased: 0, left: 1, text: expect.stringContaining('S3 Object Lock') });
    expect(await ids()).toEqual(['bob']);
  });

  test('if S3 accepts a deletion and keeps the version', async () => {
    const { put, erase, bucket } = filesScene(VERSIONED);
    put(HOUR, ['ann', 'bob']);
    bucket.delete = () => undefined;
    expect(await erase(['ann'])).toMatchObject({ erased: 0, left: 1, text: expect.stringContaining('S3 kept') });
  });

  test("if the file's tags cannot be read, since a rewrite would lose them", async () => {
    const { put, erase, s3, changes } = filesScene();
    put(HOUR, ['ann', 'bob']);
    s3.beforeCall = (operation) => operation === 'GetObjectTagging' && Promise.reject(awsError('AccessDenied', 403));
    expect([(await erase(['ann'])).text, changes()]).toEqual([expect.stringContaining('s3:GetObjectTagging'), []]);
  });

  test('if the new file is not read back as it was written. The old contents are restored', async () => {
    const { put, erase, s3, bucket, ids } = filesScene();
    const { key } = put(HOUR, ['ann', 'bob']);
    s3.beforeCall = (operation) => {
      if (operation !== 'GetObject' || !s3.calls.some((call) => call.operation === 'PutObject')) return;
      s3.beforeCall = undefined;
      Object.assign(bucket.current(key)!, { body: parquetOf([row('eve')]) });
    };
    expect([await erase(['ann']), await ids()]).toMatchObject([
      { rules: ['erasure-left'], text: expect.stringContaining('so it was restored') },
      ['ann', 'bob'],
    ]);
  });
});

test('an outage ends the run, and is not put down to a file', async () => {
  const { put, erase, s3 } = filesScene();
  put(HOUR, ['ann']);
  s3.beforeCall = (operation) => operation === 'GetObject' && Promise.reject(awsError('InternalError', 500));
  await expect(erase(['ann'], { stepMs: Infinity })).rejects.toMatchObject({ name: 'InternalError' });
});

test("a file with no identifier column is not the group's, whatever other subject it has", async () => {
  const { bucket, erase } = filesScene();
  bucket.put(glueKey(HOUR), parquetOf([{ friend: 'ann' }]));
  expect((await erase(['ann'], {}, ['user_id', 'Friend'])).text).toContain('no column');
});

test('a small file takes one read, and only its noncurrent versions count as old', async () => {
  const { put, erase, s3 } = filesScene(VERSIONED);
  for (const other of ['bob', 'cyd']) put(HOUR, ['ann', other]);
  expect((await erase(['ann'], { erases: false })).oldVersions).toBe(1);
  expect(s3.calls.filter(({ input }) => input.Key).map(({ input }) => input.Range)).toEqual([undefined, undefined]);
});

test('a large file is read in ranges, and rewritten', async () => {
  const { bucket, erase, ids, s3 } = filesScene();
  bucket.put(
    glueKey(HOUR),
    parquetOf(['ann', 'bob'].map((id) => row(id, { blob: randomBytes(600_000).toString('hex') }))),
  );
  expect([(await erase(['ann'])).isClean, await ids()]).toEqual([true, ['bob']]);
  expect(s3.calls.find(({ operation }) => operation === 'GetObject')!.input.Range).toBeDefined();
});

test("empty markers, checksums and Athena's results are no data", async () => {
  const { bucket, erase } = filesScene();
  bucket.put(`${ROOT}g.txt`, '');
  bucket.put(glueKey(HOUR, '.part-0.parquet.crc'), 'crc');
  bucket.put(`${ROOT}athena-results/1.csv`, 'rows\n1');
  bucket.put(`${ROOT}metadata/1.metadata.json.gz`, 'paths');
  expect(await erase(['ann'])).toMatchObject({ isClean: true, wasAbsent: true, read: 0 });
});

test.each(['metadata/1.metadata.json.parquet', 'metadata/1.avro.parquet', 'data/.a.crc.parquet', 'data/a.crc'])(
  'but %s is',
  async (path) => {
    const { bucket, erase } = filesScene();
    bucket.put(ROOT + path, parquetOf([row('ann')]));
    expect((await erase(['ann'])).erased).toBe(1);
  },
);

describe('identifiers match exactly', () => {
  test('as text', async () => {
    const { put, erase, ids } = filesScene();
    put(HOUR, ['007', '7', '7 ', 'Ann', 'ann']);
    expect([(await erase(['007', 'ann'])).isClean, await ids()]).toEqual([true, ['7', '7 ', 'Ann']]);
  });

  test('as 64-bit numbers, and 007 is then reported and not taken for 7', async () => {
    const { put, erase, ids } = filesScene({}, 'Integral');
    put(HOUR, [7n, 9007199254740992n, 9007199254740993n]);
    expect(await erase(['007', '9007199254740993', 'ann'])).toMatchObject({
      erased: 1,
      isClean: false,
      rules: ['erasure-number-spelling'],
    });
    expect(await ids()).toEqual([7n, 9007199254740992n]);
  });
});

test('another feature can be the subject, in any case, and a row with the person in two counts once', async () => {
  const { bucket, put, erase, ids } = filesScene();
  put('2027-02-01T00', ['dee']);
  const rows = [row('ann', { friend: 'ann' }), row('bob', { friend: 'ann' }), row('cyd', { friend: null })];
  bucket.put(glueKey(HOUR), parquetOf(rows));
  expect(await erase(['ann'], { erases: false }, ['FRIEND'])).toMatchObject({ found: 2, rules: ['erasure-found'] });
  expect([(await erase(['ann'], {}, ['user_id', 'Friend'])).erased, await ids()]).toEqual([2, ['cyd', 'dee']]);
});

test.each([
  ['userid', 'has no feature "userid"'],
  ['score', 'is Fractional'],
])('the subject %s is not checked, and never a pass', async (feature, text) => {
  const result = await filesScene().erase(['ann'], {}, [feature]);
  expect(result).toMatchObject({
    isClean: false,
    rules: ['erasure-subject-unusable'],
    text: expect.stringContaining(text),
  });
});

test('a replica is named as out of reach', async () => {
  const replication = [{ Status: 'Enabled' as const, Destination: { Bucket: 'arn:aws:s3:::copy' } }];
  const { progress, isClean } = await filesScene({ ...VERSIONED, replication }).erase(['ann']);
  expect([isClean, progress.inspection.copies]).toEqual([true, [expect.stringContaining('arn:aws:s3:::copy')]]);
});

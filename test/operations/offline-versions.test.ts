import fc from 'fast-check';
import { listPage, pagesOf, versionsOf } from '../../lib/stores/offline/versions';
import { FakeClock } from '../support/fake-clock';
import { FakeS3 } from '../support/fake-s3';

const NAMES = ['a', 'b', 'b/1', 'b/2', 'c', 'd/1', 'e'];
const changes = fc.array(fc.tuple(fc.constantFrom(...NAMES), fc.constantFrom('put', 'delete')), { maxLength: 30 });

test('each key is on one page with all its versions, and so is each folder, wherever a reply ends', async () => {
  const property = fc.asyncProperty(
    changes,
    fc.integer({ min: 1, max: 6 }),
    fc.boolean(),
    async (all, size, byFolder) => {
      const s3 = Object.assign(new FakeS3(new FakeClock()), { pageSize: size });
      const bucket = s3.createBucket('lake', { versioning: 'Enabled' });
      for (const [key, change] of all) bucket[change](key);
      const isInFolder = (key: string) => byFolder && key.includes('/');
      const expected = new Map<string, number>(
        bucket.keys().map((key) => (isInFolder(key) ? [key.slice(0, 2), 0] : [key, bucket.versionsOf(key).length])),
      );

      const listed: [string, number][] = [];
      for await (const { versions, folders } of pagesOf(s3.client, { bucket: 'lake', prefix: '', byFolder })) {
        const keys = versions.map(({ key }) => key);
        for (const name of [...new Set(keys), ...folders])
          listed.push([name, keys.filter((key) => key === name).length]);
        // A page is one reply, and more only for a key with many versions.
        expect(new Set([...keys, ...folders]).size).toBeLessThanOrEqual(size + 1);
      }

      expect(listed.sort()).toEqual([...expected].sort());
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a page ends in the order of UTF-8 bytes, which is not that of JavaScript strings', async () => {
  const [first, last] = ['\uff5e', '\u{1f600}'];
  const call = async () => ({ IsTruncated: true, Versions: [{ Key: first }], DeleteMarkers: [{ Key: last }] });
  const s3 = Object.assign(new FakeS3(new FakeClock()), { call });

  const page = await listPage(s3.client, { bucket: 'lake', prefix: '', byFolder: false });

  expect(page).toMatchObject({ versions: [{ key: first }], next: first });
});

test("an object's versions have its delete markers, and nothing of a key that starts like its own", async () => {
  const s3 = new FakeS3(new FakeClock());
  const bucket = s3.createBucket('lake', { versioning: 'Enabled' });
  for (const key of ['a', 'a', 'a.copy', 'a/b']) bucket.put(key);
  bucket.delete('a');
  expect((await versionsOf(s3.client, 'lake', 'a')).map(({ key }) => key)).toEqual(['a', 'a', 'a']);
});

test('a version that S3 lists with no id is the null version', async () => {
  const s3: any = { send: async () => ({ Versions: [{ Key: 'a' }] }) };
  expect(await versionsOf(s3, 'lake', 'a')).toMatchObject([{ id: 'null' }]);
});

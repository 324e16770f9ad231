import { callError } from '../../lib/engine/errors';
import { Objects, withoutKey } from '../../lib/stores/offline/objects';
import { FakeClock } from '../support/fake-clock';
import { FakeS3 } from '../support/fake-s3';
import { awsError } from '../support/in-process';

// Without versioning, only If-Match tells a reader that a file is no longer the one that was listed.

const SIZE = 2 ** 20 + 1;

async function listedFile() {
  const s3 = new FakeS3(new FakeClock());
  s3.createBucket('lake');
  const write = (byte: number) => s3.bucket('lake').put('file', Buffer.alloc(SIZE, byte));
  write(1);
  const { ETag: etag }: any = await s3.call('HeadObject', { Bucket: 'lake', Key: 'file' });
  return { objects: new Objects(s3.client, 'lake'), etag, write };
}

test('a file that was replaced after its listing is not read for a rewrite', async () => {
  const { objects, etag, write } = await listedFile();
  expect((await objects.readCurrent('file', etag)).bytes[0]).toBe(1);
  write(2);
  await expect(objects.readCurrent('file', etag)).rejects.toMatchObject({ name: 'PreconditionFailed' });
});

test('two ranges of a large file are never from two different files', async () => {
  const { objects, etag, write } = await listedFile();
  const source = await objects.open({ key: 'file', id: 'null', etag, size: SIZE } as Parameters<Objects['open']>[0]);
  expect([...new Uint8Array(await source.slice(0, 2))]).toEqual([1, 1]);
  write(2);
  await expect(source.slice(2, 4)).rejects.toMatchObject({ name: 'PreconditionFailed' });
});

test('a download that breaks off is an outage, and no fault of the file', async () => {
  const Body = { transformToByteArray: () => Promise.reject(new Error('aborted')) };
  const s3: any = { send: async () => ({ Body }), config: { region: async () => 'us-east-1' } };
  await expect(new Objects(s3, 'lake').readCurrent('file', 'etag')).rejects.toMatchObject({
    kind: 'unavailable',
    call: { action: 's3:GetObject', region: 'us-east-1' },
  });
});

test.each([
  [
    "S3's message about a read is left out, since it can quote the key",
    awsError('AccessDenied', 403, 'ann'),
    /left out/,
  ],
  ['one from this machine is kept', Object.assign(new Error('timed out'), { $metadata: {} }), /timed out/],
])('%s', (_, cause, message) => {
  expect(() => withoutKey(callError(cause, { action: 's3:GetObject', region: 'us-east-1' }))).toThrow(message);
});

// The least that an erasure needs: one listing, one read of each file, and one write of each file with the person.
// It is told which files those are, and parses nothing.
import { GetObjectCommand, ListObjectVersionsCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { mapStream } from '../lib/engine/concurrency';

/** As many as the command has. */
const IN_FLIGHT = 32;

const client = new S3Client({ cacheMiddleware: true });
const [Bucket, Prefix, holderEvery] = ['lake', process.argv[2], Number(process.argv[3])];

async function* keys(): AsyncGenerator<string> {
  let KeyMarker: string | undefined;
  do {
    const page = await client.send(new ListObjectVersionsCommand({ Bucket, Prefix, KeyMarker }));
    for (const { Key = '' } of page.Versions ?? []) yield Key;
    KeyMarker = page.NextKeyMarker;
  } while (KeyMarker !== undefined);
}

async function readAndWrite(Key: string): Promise<number> {
  const { Body, ETag: IfMatch } = await client.send(new GetObjectCommand({ Bucket, Key }));
  const bytes = await Body?.transformToByteArray();
  if (Number(/(\d+)\.parquet$/.exec(Key)?.[1]) % holderEvery !== 0) return 0;
  await client.send(new PutObjectCommand({ Bucket, Key, IfMatch, Body: bytes }));
  return 1;
}

async function main(): Promise<void> {
  let written = 0;
  for await (const count of mapStream(keys(), IN_FLIGHT, readAndWrite, 4 * IN_FLIGHT)) written += count;
  process.stdout.write(JSON.stringify({ written }));
}

void main();

// The SDK calls that `sweep --offline --delete` needs: a listing to count, one to delete, and one to check.
import { DeleteObjectsCommand, ListObjectVersionsCommand, S3Client } from '@aws-sdk/client-s3';

const client = new S3Client({ cacheMiddleware: true });
const [Bucket, Prefix] = ['lake', process.argv[2]];
const [year, month, day] = new Date(Date.now() - 30 * 86_400_000).toISOString().split(/[-T]/);
const firstYoungKey = `${Prefix}year=${year}/month=${month}/day=${day}`;

async function pass(deletes: boolean): Promise<number> {
  for (let KeyMarker: string | undefined, old = 0; ;) {
    const { Versions = [], IsTruncated } = await client.send(
      new ListObjectVersionsCommand({ Bucket, Prefix, KeyMarker }),
    );
    const Objects = Versions.filter(({ Key = '' }) => Key < firstYoungKey).map(({ Key, VersionId }) => ({
      Key,
      VersionId,
    }));
    if (deletes && Objects.length > 0)
      await client.send(new DeleteObjectsCommand({ Bucket, Delete: { Objects, Quiet: true } }));
    old += Objects.length;
    if (!IsTruncated || Objects.length < Versions.length) return old;
    KeyMarker = Versions.at(-1)?.Key;
  }
}

async function main(): Promise<void> {
  await pass(false);
  const deleted = (await pass(true)) - (await pass(false));
  process.stdout.write(JSON.stringify({ deleted }));
}

void main();

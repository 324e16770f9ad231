import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
import { SageMaker } from '@aws-sdk/client-sagemaker';
import { answeredBy } from '../support/in-process';

const { ENGINE_S3, ENGINE_TRINO, ENGINE_FOLDER, ENGINE_SECRET } = process.env as Record<string, string>;
if (!ENGINE_S3) throw new Error('Run these tests with scripts/check-engines.sh, which starts their servers.');

export const s3 = new S3({
  endpoint: ENGINE_S3,
  region: 'us-east-1',
  forcePathStyle: true,
  credentials: { accessKeyId: ENGINE_SECRET, secretAccessKey: ENGINE_SECRET },
});

/** Runs a statement on Trino, and gives its rows. A failure's message starts with its code, as Athena's does. */
export async function trino(sql: string, schema = 'ml', session?: string): Promise<any[][]> {
  const headers = {
    'X-Trino-User': 'test',
    'X-Trino-Catalog': 'iceberg',
    'X-Trino-Schema': schema,
    ...(session && { 'X-Trino-Session': session }),
  };
  const rows: any[][] = [];
  let response = await fetch(`${ENGINE_TRINO}/v1/statement`, { method: 'POST', body: sql, headers });
  for (;;) {
    const { data = [], error, nextUri } = (await response.json()) as any;
    if (error) throw new Error(`${error.errorName}: ${error.message}`);
    rows.push(...data);
    if (!nextUri) return rows;
    response = await fetch(nextUri, { headers });
  }
}

/** What Trino's metastore holds for a table. */
export function metastoreEntry(schema: string, table: string): any {
  return JSON.parse(readFileSync(join(ENGINE_FOLDER, 'metastore', schema, table, '.trinoSchema'), 'utf8'));
}

/** The contents of the S3 server's files for a folder, by path. They are read from the disk, and not through S3. */
export function filesOnDisk(bucket: string, prefix: string): Map<string, Buffer> {
  const entries = readdirSync(join(ENGINE_FOLDER, 's3', bucket, prefix), { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return new Map(paths.map((path) => [path, readFileSync(path)]));
}

export function pathsThatHold(text: string, bucket: string, prefix: string): string[] {
  return [...filesOnDisk(bucket, prefix)].filter(([, bytes]) => bytes.includes(text)).map(([path]) => path);
}

/** A SageMaker that describes one group named `g`. */
export function describing(bucket: string, root: string, offlineStore: object = {}): SageMaker {
  return answeredBy(new SageMaker(), () => ({
    FeatureGroupName: 'g',
    EventTimeFeatureName: 'EventTime',
    OfflineStoreConfig: { S3StorageConfig: { ResolvedOutputS3Uri: `s3://${bucket}/${root}data` }, ...offlineStore },
  }));
}

import { inflateRawSync } from 'node:zlib';
import { OfflineRetention } from '../../lib/operations/retention/offline/work';
import { SYSTEM_CLOCK } from '../../lib/engine/step';
import { DAY_MS, jobAt, ROOT, STORES } from '../operations/offline-scene';
import { runWork } from '../support/steps';
import { AthenaOnTrino } from './athena-on-trino';
import { describing, filesOnDisk, pathsThatHold, s3, trino } from './servers';

const BUCKET = 'iceberg';
const MARKER = 'old-marker@example.com';
/** Older default names have hyphens, so this one must be quoted. */
const TABLE = 'g-1700000000';
const NEIGHBOR = 'g-v2-1700000000';
const NEIGHBOR_ROOT = `${STORES}${NEIGHBOR}/`;

const firstYoungDay = Math.floor(Date.now() / DAY_MS - 30) * DAY_MS;

/** Its cutoff is at 18:00 on the first young day, which is past the margin for time zones, even if midnight passes during the test. */
function job() {
  const now = Math.floor(Date.now() / 1_000);
  const seconds = now - (firstYoungDay + 0.75 * DAY_MS) / 1_000;
  return jobAt(now * 1_000, { limitSeconds: seconds, enforcedSeconds: seconds });
}

type Row = [id: string, eventTime: string, email: string];
const row = (id: string, time: number, email: string): Row => [
  id,
  new Date(time).toISOString().replace('.000', ''),
  email,
];
const insert = (table: string, rows: Row[]) =>
  trino(`INSERT INTO "${table}" VALUES ${rows.map((values) => `('${values.join("', '")}')`).join(', ')}`);
const rowsOf = async (table: string) => (await trino(`SELECT * FROM "${table}"`)).sort();

const OLD = [1, DAY_MS + 1, 400 * DAY_MS].map((before, index) => row(`id-${index}`, firstYoungDay - before, MARKER));
const YOUNG = [0, 500, 29 * DAY_MS].map((after, index) =>
  row(`id-${index}`, firstYoungDay + after, `young-${index}@example.com`),
);

/** Whether a manifest holds `text`, found with none of the product's code. */
async function manifestsHold(text: string, root: string): Promise<boolean> {
  const { Contents = [] } = await s3.listObjectsV2({ Bucket: BUCKET, Prefix: `${root}metadata/` });
  for (const { Key } of Contents.filter((one) => /-m\d+\.avro$/.test(one.Key!))) {
    const bytes = Buffer.from(await (await s3.getObject({ Bucket: BUCKET, Key })).Body!.transformToByteArray());
    // The marker that ends the file also ends its header. The compressed block comes after two numbers.
    let offset = bytes.indexOf(bytes.subarray(-16)) + 16;
    for (let numbers = 0; numbers < 2; offset++) if (bytes[offset] < 0x80) numbers++;
    if (inflateRawSync(bytes.subarray(offset)).includes(text)) return true;
  }
  return false;
}

function createTable(table: string, stores = STORES) {
  return trino(
    `CREATE TABLE "${table}" (id varchar, EventTime varchar, email varchar) ` +
      `WITH (partitioning = ARRAY['truncate(eventtime, 10)'], location = 's3://${BUCKET}/${stores}${table}')`,
  );
}

function storeFor(tableName: string, athena: AthenaOnTrino, root = ROOT) {
  const DataCatalogConfig = { Catalog: 'AwsDataCatalog', Database: 'ml', TableName: tableName };
  const sagemaker = describing(BUCKET, root, { TableFormat: 'Iceberg', DataCatalogConfig });
  return new OfflineRetention({ sagemaker, s3, glue: athena.glue }, 'g', { client: athena.client, name: 'ours' });
}

beforeAll(async () => {
  await s3.createBucket({ Bucket: BUCKET });
  await trino('CREATE SCHEMA ml');
  for (const table of [TABLE, NEIGHBOR]) {
    await createTable(table);
    await insert(table, [...OLD, ...YOUNG]);
  }
  await insert(TABLE, [OLD[0]]);
});

test("a table name that leads to a neighbor's table runs no statement", async () => {
  const athena = new AthenaOnTrino();
  const { findings } = await runWork(storeFor(NEIGHBOR, athena), job(), SYSTEM_CLOCK);
  expect(findings).toContainEqual(
    expect.objectContaining({ details: { table: `ml.${NEIGHBOR}`, reason: 'elsewhere' } }),
  );
  expect(athena.queries).toEqual([]);
});

test('old values leave the disk while rows are appended, and young rows and the neighbor are intact', async () => {
  const athena = new AthenaOnTrino();
  const neighborFiles = filesOnDisk(BUCKET, NEIGHBOR_ROOT);
  const appended: Row[] = [];
  let appends: Promise<unknown> = Promise.resolve();
  // An append races each statement's first attempt in a run. Trino refuses almost every DELETE that an append overtakes.
  athena.onStart = (sql) => {
    if (athena.queries.at(-1)?.sql === sql) return;
    const next = row(`appended-${appended.length}`, Date.now(), 'appended@example.com');
    appended.push(next);
    appends = appends.then(() => insert(TABLE, [next]));
  };
  const run = async () => {
    const summary = await runWork(storeFor(TABLE, athena), job(), SYSTEM_CLOCK);
    await appends;
    return summary;
  };

  const first = await run();
  expect(first.rules).toEqual(['offline-past-worst-case']);
  expect(first.figures).toMatchObject({ counts: { pastLimit: 4, withinLimit: 2, unknownLayout: 0 }, deleted: 0 });
  expect(await rowsOf(TABLE)).toEqual([...YOUNG, ...appended].sort());
  expect(pathsThatHold(MARKER, BUCKET, `${ROOT}data`)).toHaveLength(4);

  athena.expiresBefore = Date.now(); // As if five days had passed.
  const second = await run();
  // Trino's appends decide whether a manifest with both old and young files has been replaced.
  expect(second.rules).toEqual(
    (await manifestsHold(MARKER.slice(0, 15), ROOT)) ? ['offline-manifests-keep-values'] : [],
  );
  expect(second.figures).toMatchObject({ backlog: 0, deleted: first.figures?.backlog, oldestEventTime: YOUNG[0][1] });
  expect(pathsThatHold(MARKER, BUCKET, ROOT)).toEqual([]);
  expect(pathsThatHold(YOUNG[0][2], BUCKET, `${ROOT}data`)).not.toEqual([]);

  expect(appended.length).toBeGreaterThanOrEqual(6);
  expect(await rowsOf(TABLE)).toEqual([...YOUNG, ...appended].sort());
  expect(await rowsOf(NEIGHBOR)).toEqual([...OLD, ...YOUNG].sort());
  expect(filesOnDisk(BUCKET, NEIGHBOR_ROOT)).toEqual(neighborFiles);
});

test('an idle table is not a pass while its manifests hold deleted values, and is one when they have gone', async () => {
  const [table, stores] = ['g-1800000000', STORES.replace('lake', 'idle')];
  const root = `${stores}${table}/`;
  const athena = new AthenaOnTrino();
  const run = (changes = {}) => runWork(storeFor(table, athena, root), { ...job(), ...changes }, SYSTEM_CLOCK);
  // Iceberg cuts a value to 16 characters.
  const isInManifests = () => manifestsHold(MARKER.slice(0, 15), root);
  await createTable(table, stores);
  await insert(table, [OLD[2]]);
  await insert(table, [YOUNG[2]]);
  await run();

  athena.skipsOptimize = true;
  athena.expiresBefore = Date.now();
  const idle = await run();
  expect([pathsThatHold(MARKER, BUCKET, `${root}data`), await isInManifests()]).toEqual([[], true]);
  expect(idle.findings).toMatchObject([
    { rule: 'offline-manifests-keep-values', level: 'problem', details: { isCurrent: true } },
  ]);
  expect(idle.worstCase?.seconds).toBeNull();

  await insert(table, [YOUNG[2]]);
  const counted = await run({ enforcedSeconds: undefined });
  expect([counted.findings, await isInManifests()]).toMatchObject([[{ details: { isCurrent: false } }], true]);
  athena.expiresBefore = Date.now();
  expect([(await run()).findings, await isInManifests()]).toEqual([[], false]);
});

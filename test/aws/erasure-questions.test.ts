import { TableFormat } from '../../lib';
import { currentRows, filesScene, icebergFilesScene } from '../erase/scene';
import { DAY_MS } from '../operations/offline-scene';
import { ACCOUNT, REGION } from '../support/account';
import { runCommand } from '../support/command';
import { failed } from '../support/fake-athena';
import { askAboutErasure, PERSON, type TrialGroup } from './erasure-questions';

// These runs show that the step works, with the real command. The doubles say nothing about AWS.

let lines: string[];
beforeEach(() => {
  lines = [];
  jest.spyOn(console, 'log').mockImplementation((line) => lines.push(line.trim()));
});
afterEach(() => jest.restoreAllMocks());

function groupIn({ clock, bucket, s3, athena, group }: ReturnType<typeof filesScene>) {
  athena.workGroups.set('ours', { ResultConfiguration: {} });
  const call = (service: string, operation: string, input: any) => {
    if (service === 'sagemaker') return operation === 'ListTags' ? { Tags: [] } : group;
    return (service === 's3' ? s3 : athena).call(operation, input);
  };
  const versions = () => bucket.keys().flatMap((key) => (key.endsWith('.parquet') ? bucket.versionsOf(key) : []));
  return {
    ...{ name: 'g', idFeature: 'user_id', workGroup: 'ours' },
    files: async () => versions().flatMap(({ body }) => (body ? [body as Buffer] : [])),
    command: (args, cwd) => runCommand(clock, [{ account: ACCOUNT, region: REGION, call }], args, { cwd }),
    waitUntil: async (_, isTrue) => expect(await isTrue()).toBe(true),
    outliveSnapshots: async () => clock.advance(6 * DAY_MS),
  } satisfies Partial<TrialGroup>;
}

function glue(): TrialGroup {
  const scene = filesScene({ versioning: 'Enabled' });
  const write = async (ids: readonly string[]) => void scene.put('2027-03-15T10', [...ids], { codec: 'SNAPPY' });
  return { ...groupIn(scene), format: TableFormat.GLUE, write, rows: () => currentRows(scene.bucket) };
}

function iceberg(scene = icebergFilesScene()): TrialGroup {
  const write = async (ids: readonly string[]) => void scene.append('2027-03-15', ...ids);
  const rows = async () => scene.table.rows.map(({ id, ...row }) => ({ user_id: id, ...row }));
  return { ...groupIn(scene), format: TableFormat.ICEBERG, write, rows };
}

test('it describes the files, and reports an erasure in each format', async () => {
  for (const group of [glue(), iceberg()]) await askAboutErasure(group);
  const erased = 'after an erasure: no data file has the person, the other rows are as before, findings none';
  expect(lines).toEqual([
    "Glue: SageMaker's files: writer hyparquet, codec SNAPPY, write_time absent",
    `Glue: ${erased}`,
    expect.stringMatching(/^Iceberg: SageMaker's files: writer /),
    'Iceberg: Athena accepts the DELETE with its subquery on the temporary table: yes',
    `Iceberg: ${erased}`,
  ]);
});

test('it fails if Athena refuses the DELETE', async () => {
  const scene = icebergFilesScene();
  scene.athena.statusOf = (sql) => (sql.startsWith('DELETE') ? failed('NOT_SUPPORTED: a subquery') : undefined);
  await expect(askAboutErasure(iceberg(scene))).rejects.toThrow(/the erasure failed.*NOT_SUPPORTED/s);
});

test('it fails if a file keeps the person', async () => {
  await expect(askAboutErasure({ ...iceberg(), outliveSnapshots: async () => {} })).rejects.toThrow('still has');
});

test("it fails if another person's value changes", async () => {
  const group = glue();
  const rows = async () => {
    const all = await group.rows();
    return all.some(({ user_id }) => user_id === PERSON) ? all : all.with(0, { ...all[0], email: 'changed' });
  };
  await expect(askAboutErasure({ ...group, rows })).rejects.toThrow('exactly the other rows');
});

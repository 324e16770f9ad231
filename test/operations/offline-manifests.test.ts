import { Glue } from '@aws-sdk/client-glue';
import { checkManifests } from '../../lib/stores/offline/manifests';
import { FakeClock } from '../support/fake-clock';
import { manifestList, type ListedManifest } from '../support/fake-iceberg-avro';
import { FakeS3 } from '../support/fake-s3';
import { answeredBy } from '../support/in-process';

const ROOT = 's3://b/g/';
const glue = new Glue();
const specs = [
  { 'spec-id': 0, fields: [{ name: 'at_trunc' }] },
  { 'spec-id': 1, fields: [{ name: 'signup_day' }, { name: 'At_trunc' }] },
];
const on = (firstDay: string, more = {}): ListedManifest => ({ key: 'manifest', firstDay, ...more });

/** Each snapshot is its time and its manifests, if it has a list of them. */
async function check(snapshots: [number, ListedManifest[]?][], location = ROOT) {
  const s3 = new FakeS3(new FakeClock());
  s3.createBucket('b');
  for (const [time, manifests] of snapshots) s3.bucket('b').put(`g/${time}.avro`, manifestList(manifests ?? []));
  const metadata = {
    location,
    'partition-specs': specs,
    snapshots: snapshots.map(([time, list]) => ({
      'timestamp-ms': time,
      'manifest-list': list && `${ROOT}${time}.avro`,
    })),
  };
  s3.bucket('b').put('g/metadata.json', JSON.stringify(metadata));
  const Parameters = { table_type: 'ICEBERG', metadata_location: `${ROOT}metadata.json` };
  const Table = { Parameters, StorageDescriptor: { Location: ROOT } };
  const clients = { s3: s3.client, glue: answeredBy(glue, () => ({ Table })) };
  const table: any = { database: 'd', name: 't', eventTimeFeature: 'At' };
  const { oldest, oldestCurrent, error } = await checkManifests(clients, { bucket: 'b', root: 'g/' }, table);
  return error ?? [oldest, oldestCurrent].map((day) => day && new Date(day.start).toISOString().slice(0, 10));
}

test.each([
  ['is the earliest of all manifests', [on('2020-03-01'), on('2020-01-01'), on('2020-02-01')], '2020-01-01'],
  ['is not that of delete files', [on('2020-01-01', { content: 1 }), on('2020-02-01')], '2020-02-01'],
  ['is not hidden by a partition with no date', [on('1805000000'), on('2020-02-01')], '2020-02-01'],
  [
    'comes from the event time, when a later partition spec has another field first',
    [on('2020-02-01'), on('2020-01-01', { specId: 1, fieldsBefore: ['2019-01-01'] })],
    '2020-01-01',
  ],
])('the oldest day %s', async (_, manifests, day) => {
  expect(await check([[1, manifests]])).toEqual([day, day]);
});

test('the oldest and the newest snapshot are found by their times, and only their lists are read', async () => {
  expect(await check([[3, [on('2020-03-01')]], [1, [on('2020-01-01')]], [2]])).toEqual(['2020-01-01', '2020-03-01']);
});

test('a snapshot with no manifest list, and a table that has moved, are errors', async () => {
  expect([await check([[1]]), await check([], 's3://b/other/')]).toEqual(['NoManifestList', 'TableChanged']);
});

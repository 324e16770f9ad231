import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SageMakerFeatureStoreRuntime } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { FakeClock } from '../support/fake-clock';
import { callsOf, CHECKPOINT, put, remaining } from './records';
import { eachWorld, online, type World } from './world';

// The first release of the command wrote the files in sweep-checkpoints. It was stopped with Ctrl-C, on this group.
const CREATED_AT = new Date('2026-01-01T00:00:00Z');
const RECORDS = Array.from({ length: 450 }, (_, index) => ({ id: `r${index}`, days: index % 3 === 0 ? 45 : 29 }));
const OLD = RECORDS.filter(({ days }) => days > 30).map(({ id }) => id);
const YOUNG = RECORDS.filter(({ days }) => days < 30).map(({ id }) => id);

let world: World;
eachWorld((next) => (world = next), {}, new FakeClock(+CREATED_AT));

beforeEach(async () => {
  await world.createGroup('sessions', online(30));
  await put(world, Object.fromEntries(RECORDS.map(({ id, days }) => [id, +CREATED_AT / 1_000 - days * 86_400])));
});

test.each([
  ['mid-scan', 3, 0],
  ['mid-deletion', 0, 70],
])('a checkpoint of the first release, stopped %s, resumes with its own cutoff', async (name, pagesLeft, deleted) => {
  const client = new SageMakerFeatureStoreRuntime(world.clientConfig);
  for (const id of OLD.slice(0, deleted)) {
    await client.deleteRecord({
      FeatureGroupName: 'sessions',
      RecordIdentifierValueAsString: id,
      EventTime: String(+CREATED_AT / 1_000),
      DeletionMode: 'HardDelete',
    });
  }
  const file = join(world.folder, CHECKPOINT);
  copyFileSync(join(__dirname, 'sweep-checkpoints', `format-1-${name}.jsonl`), file);
  world.calls.length = 0;

  expect(await world.json('sweep', 'sessions', '--delete', '--yes', '--rate=9999')).toMatchObject({
    code: 0,
    resumed: true,
    cutoff: '2025-12-02T00:00:00Z',
    scanned: 450,
    old: 150,
    outliving: 300,
    deleted: 150,
  });
  // A resumed sweep ends with a scan of all 5 pages.
  expect(callsOf(world, 'ListRecords')).toHaveLength(pagesLeft + 5);
  expect(callsOf(world, 'DeleteRecord')).toHaveLength(150 - deleted);
  expect(await remaining(world)).toEqual(YOUNG.sort());
  expect(readdirSync(world.folder)).toEqual([]);
});

function copyEdited(edit: (text: string) => string): string {
  const text = edit(readFileSync(join(__dirname, 'sweep-checkpoints', 'format-1-mid-deletion.jsonl'), 'utf8'));
  writeFileSync(join(world.folder, CHECKPOINT), text);
  return text;
}

test('such a checkpoint resumes after a crash cut its last line short, and after an editor on Windows', async () => {
  copyEdited((text) => `\ufeff${text.slice(0, -9).replaceAll('\n', '\r\n')}`);
  expect(await world.json('sweep', 'sessions', '--delete', '--yes')).toMatchObject({ resumed: true, deleted: 150 });
  expect(await remaining(world)).toEqual(YOUNG.sort());
});

test('such a checkpoint is refused and left as it is if it was edited', async () => {
  const text = copyEdited((original) => original.replace('"r3"', '"r4"'));
  expect(await world.run(['sweep', 'sessions', '--delete', '--yes'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/is damaged at entry 2/),
  });
  expect(readFileSync(join(world.folder, CHECKPOINT), 'utf8')).toBe(text);
  expect([readdirSync(world.folder), callsOf(world, 'DeleteRecord')]).toEqual([[CHECKPOINT], []]);
});

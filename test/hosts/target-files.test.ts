import { TargetFiles } from '../../lib/hosts/enforcer/target-files';
import { CONFIG, days } from '../support/enforcer-config';
import { settled, STATE } from './scripted-enforcer';

async function filesOf() {
  const enforcer = await settled();
  const invocation: any = { s3: enforcer.s3.client, config: CONFIG, clock: enforcer.clock };
  return { enforcer, files: new TargetFiles(invocation, 'online/g', enforcer.current) };
}

test('the journal gives back each chunk by its position, and never a missing one as empty', async () => {
  const journal = (await filesOf()).files.journal;
  expect([await journal.append(0, [['a', 1]]), await journal.append(1, [['b', null]])]).toEqual([1, 2]);
  expect(await journal.read(0)).toEqual({ records: [['a', 1]], next: 1 });
  await expect(journal.read(2)).rejects.toThrow(/chunk-2\.json is damaged/);
});

test.each([
  { formatVersion: 2 },
  { holder: {} },
  { history: { enforced: {} } },
  { history: { announced: { limit: days(1) } } },
  { history: { lastScan: { limit: days(1) } } },
])('a state with %j is damaged', async (members) => {
  const { enforcer, files } = await filesOf();
  enforcer.bucket.put(STATE, JSON.stringify({ ...enforcer.read(STATE), ...members }));
  expect(await files.readState()).toEqual({ etag: expect.any(String), damage: expect.any(Error) });
});

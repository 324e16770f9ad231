import { settled } from './scripted-enforcer';

const DUE = 'work/due/online/g/';

test('a scan writes a due list under its own time, the next run reads it, and the next scan replaces it', async () => {
  const enforcer = await settled();
  const write = () => enforcer.journals.dueList.append(0, [['ann', enforcer.job!.startedAt]]);
  const scan = async (): Promise<number> => {
    await Object.assign(enforcer, { onStep: write }).run(30);
    return enforcer.job!.startedAt;
  };
  const first = await scan();

  const read: unknown[] = [];
  enforcer.onStep = async () => read.push((await enforcer.journals.dueList.read(0)).records);
  await enforcer.run(1);
  expect([enforcer.job!.scans, read]).toEqual([false, [[['ann', first]]]]);
  expect(enforcer.keys('work/')).toEqual([`${DUE}${first}/chunk-0.json`]);

  const second = await scan();
  expect(enforcer.keys('work/')).toEqual([`${DUE}${second}/chunk-0.json`]);
});

test('the end of a run keeps the list of a scan that may have begun since', async () => {
  const enforcer = await settled();
  await enforcer.start(1);
  const now = enforcer.clock.now();
  const keys = [-1_000, -999].map((ms) => enforcer.bucket.put(`${DUE}${now + ms}/chunk-0.json`, '[]').key);
  await enforcer.finish();
  expect([enforcer.clock.now(), enforcer.keys('work/')]).toEqual([now, keys.slice(1)]);
});

test("a run's journal is among its own files, and goes with them", async () => {
  const enforcer = await settled();
  let keys: string[] = [];
  enforcer.onStep = async () => {
    await enforcer.journals.journal.append(0, [['ann', 1]]);
    keys = enforcer.bucket.keys().filter((key) => key.includes('chunk'));
  };
  await enforcer.run(1);
  expect([keys, enforcer.keys('work/')]).toEqual([[expect.stringMatching(/^work\/online\/g\/.+\/store\//)], []]);
});

import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { SYSTEM_CLOCK } from '../../lib/engine/step';
import { ServiceError } from '../../lib/testing';
import { callsOf, CHECKPOINT, daysAgo, many, put, remaining } from './records';
import { eachWorld, online, type World } from './world';

let world: World;
let file: string;
eachWorld((next) => (world = next));

const DELETE = ['sweep', 'sessions', '--delete', '--yes', '--rate=9999'];
const OLD = 60;
const YOUNG = Object.keys(many('young', 150, 0))
  .concat('young')
  .sort();
const testOnUnix = process.platform === 'win32' ? test.skip : test;
const modeOf = (path: string) => statSync(path).mode & 0o777;

beforeEach(async () => {
  file = join(realpathSync(world.folder), CHECKPOINT);
  await world.createGroup('sessions', online(30));
  // Three pages, with old records on the first and the last.
  const old = Object.entries(many('old', OLD, daysAgo(45)));
  const young = YOUNG.map((id) => [id, daysAgo(1)]);
  await put(world, Object.fromEntries([...old.slice(0, 40), ...young, ...old.slice(40)]));
});
afterEach(() => jest.restoreAllMocks());

/** Runs a sweep, and calls `act` during the given call. */
async function sweepAnd(act: () => unknown, operation: string, nth: number) {
  world.intercept = (call) => call.operation === operation && callsOf(world, operation).length === nth && act();
  const result = await world.json(...DELETE);
  world.intercept = undefined;
  return result;
}

async function stopByError(
  operation: string,
  isHit: (input: any) => boolean = () => true,
  name = 'AccessForbidden',
  status = 403,
) {
  world.intercept = (call) =>
    call.operation === operation && isHit(call.input) && Promise.reject(new ServiceError(name, 'No.', status));
  const result = await world.json(...DELETE);
  world.intercept = undefined;
  return result;
}

/** Runs a sweep on a terminal, and calls `act` when it asks its question. */
async function atTheQuestion(act: (keyboard: PassThrough) => void) {
  const keyboard = new PassThrough().once('resume', () => act(keyboard));
  const { code, stdout, stderr } = await world.run(['sweep', 'sessions', '--delete', '--json'], {}, keyboard);
  return { code, stderr, ...JSON.parse(stdout) };
}

async function expectToFinish(resumed = true) {
  expect(await world.json(...DELETE)).toMatchObject({
    code: 0,
    resumed,
    scanned: OLD + YOUNG.length,
    old: OLD,
    deleted: OLD,
    failed: 0,
  });
  expect(await remaining(world)).toEqual(YOUNG);
  expect(existsSync(file)).toBe(false);
}

test('Ctrl-C among the deletions reports exactly what was deleted, and nothing is sent twice', async () => {
  const result = await sweepAnd(() => process.emit('SIGINT'), 'DeleteRecord', 10);
  expect(result).toMatchObject({
    code: 1,
    complete: false,
    deleted: OLD + YOUNG.length - (await remaining(world)).length,
  });
  expect(result.stderr).toMatch(
    /\nerror: The run ended early, because it was interrupted. Run the same command to resume from .*jsonl/,
  );
  if (process.platform !== 'win32') expect(modeOf(file)).toBe(0o600);
  await expectToFinish();
  expect(callsOf(world, 'DeleteRecord')).toHaveLength(OLD);
});

test.each(['SIGTERM', 'SIGHUP'] as const)(
  '%s in the listing deletes nothing, and the listing resumes',
  async (name) => {
    await sweepAnd(() => process.emit(name), 'ListRecords', 2);
    expect(callsOf(world, 'DeleteRecord')).toEqual([]);
    await expectToFinish();
    // The others are the sweep's last scan, and the listing with which this test looks at the group.
    expect(callsOf(world, 'ListRecords').filter(({ NextToken }) => NextToken === undefined)).toHaveLength(3);
  },
);

test('Ctrl-C at the question says that the checkpoint holds identifiers', async () => {
  const result = await atTheQuestion(() => process.emit('SIGINT'));
  expect(result).toMatchObject({ code: 1, complete: false, deleted: 0 });
  expect(result.stderr).toContain(`resume from ${file}. That file holds record identifiers`);
  await expectToFinish();
});

test('the question of a resumed sweep gives the number that is left', async () => {
  await stopByError('DeleteRecord', (input) => input.RecordIdentifierValueAsString === 'old10');
  expect((await atTheQuestion((keyboard) => keyboard.end('no\n'))).stderr).toMatch(/the last 1 of 60 records/);
});

test('a resumed sweep that is refused or declined says that its checkpoint is gone', async () => {
  const REMOVED = / The earlier run's checkpoint was removed\.\n$/;
  const stopAt = (id: string) => stopByError('DeleteRecord', (input) => input.RecordIdentifierValueAsString === id);
  await stopAt('old10');
  expect((await world.json(...DELETE, '--max-delete=59')).stderr).toMatch(REMOVED);
  expect(existsSync(file)).toBe(false);

  await stopAt('old10');
  expect((await world.run(['sweep', 'sessions', '--delete'], {}, 'no\n')).stdout).toMatch(REMOVED);
  expect(existsSync(file)).toBe(false);
});

test('a long outage during the deletions writes no record off, and the next run deletes them', async () => {
  const { sleep } = SYSTEM_CLOCK;
  jest.spyOn(SYSTEM_CLOCK, 'sleep').mockImplementation((ms, signal) => sleep(ms === 20_000 ? ms : 0, signal));
  const isHit = (input: any) => input.RecordIdentifierValueAsString === 'old50';
  const result = await stopByError('DeleteRecord', isHit, 'ServiceUnavailable', 503);
  expect(result).toMatchObject({ code: 1, complete: false, deleted: 59, failed: 0 });
  await expectToFinish();
});

test('a listing whose token has expired starts over', async () => {
  await stopByError('ListRecords', ({ NextToken }) => NextToken === '200');
  let hasExpired = false;
  world.intercept = ({ input }) =>
    input.NextToken &&
    !hasExpired &&
    (hasExpired = true) &&
    Promise.reject(new ServiceError('ValidationError', 'Expired.'));
  await expectToFinish();
});

test('a checkpoint that is deleted at the question never passes for success', async () => {
  const result = await atTheQuestion((keyboard) => {
    rmSync(file);
    keyboard.end('sessions\n');
  });
  expect(result).toMatchObject({ code: 1, complete: false, deleted: 0 });
  await expectToFinish(false);
});

test.each([
  ['deleted', 'ListRecords', () => rmSync(file)],
  ['emptied', 'ListRecords', () => writeFileSync(file, '')],
  ['deleted', 'DeleteRecord', () => rmSync(file)],
])('a checkpoint that is %s during %s does not block the next run', async (_, operation, act) => {
  const result = await sweepAnd(act, operation, 3);
  expect(result).toMatchObject({ code: 1, complete: false, stderr: expect.stringMatching(/to start over.\n$/) });
  expect(readdirSync(world.folder)).toEqual([]);
  expect(await world.json(...DELETE)).toMatchObject({ code: 0, resumed: false });
  expect(await remaining(world)).toEqual(YOUNG);
});

testOnUnix('a checkpoint that others could read is restricted to its owner, whether it is new or resumed', async () => {
  writeFileSync(file, '');
  for (const resumed of [false, true]) {
    chmodSync(file, 0o644);
    expect([(await stopByError('DeleteRecord')).resumed, modeOf(file)]).toEqual([resumed, 0o600]);
  }
});

testOnUnix('the target of a symbolic link is restricted, and removed at the end', async () => {
  const target = join(world.folder, 'target');
  symlinkSync(target, file);
  await stopByError('DeleteRecord');
  expect(modeOf(target)).toBe(0o600);
  await expectToFinish();
  expect(existsSync(target)).toBe(false);
});

describe('a checkpoint', () => {
  beforeEach(async () => {
    expect((await stopByError('DeleteRecord')).stderr).toMatch(
      /\nerror: Access was denied to sagemaker:DeleteRecord.*resume from.*\n$/,
    );
  });

  const edit = (change: (text: string) => string) => () => writeFileSync(file, change(readFileSync(file, 'utf8')));

  test('survives an editor on Windows', async () => {
    edit((text) => `\ufeff${text.replaceAll('\n', '\r\n')}\r\n\r\n`)();
    await expectToFinish();
  });

  test('survives a tool that reorders members', async () => {
    const reverse = (line: string) => JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(line)).reverse()));
    edit((text) => text.replace(/.+/g, reverse))();
    await expectToFinish();
  });

  test.each<[string, () => unknown, RegExp]>([
    ['an edited identifier', edit((text) => text.replace('"old7"', '"young"')), /damaged at entry 2/],
    ['an edited start', edit((text) => text.replace('"startedAt":', '$&9')), /damaged at entry 1/],
    ['a line taken out', edit((text) => text.replace(/\n.*/, '')), /damaged at entry 2/],
    ['a later version', edit((text) => text.replace('"formatVersion":2', '"formatVersion":3')), /another version/],
    ['some other file', edit(() => 'notes\n'), /not a checkpoint of sweep in UTF-8. Pass another --checkpoint.\n$/],
    ['a TTL that has grown since', () => world.setTtl('sessions', 60), /--older-than "30 days", not 60 days/],
    [
      'a group that was created again',
      () =>
        world.sagemaker
          .deleteFeatureGroup({ FeatureGroupName: 'sessions' })
          .then(() => world.createGroup('sessions', online(30))),
      /deleted group with the same name/,
    ],
  ])('with %s is refused and left as it is', async (_, change, said) => {
    await change();
    const before = readFileSync(file, 'utf8');
    world.calls.length = 0;
    expect(await world.run(DELETE)).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(said) });
    expect([readFileSync(file, 'utf8'), callsOf(world, 'DeleteRecord')]).toEqual([before, []]);
  });

  test('with an identifier that was changed to another of the same length stops at that line', async () => {
    edit((text) => text.replace('"old10"', '"young"'))();
    expect(await world.json(...DELETE)).toMatchObject({
      code: 1,
      deleted: 0,
      stderr: expect.stringMatching(/was edited or is damaged.*start over.\n$/),
    });
    expect(await remaining(world)).toHaveLength(OLD + YOUNG.length);
  });

  test('of another group is refused', async () => {
    await world.createGroup('other', online(30));
    const { stderr } = await world.run(['sweep', 'other', '--delete', '--yes', '--checkpoint', CHECKPOINT]);
    expect(stderr).toMatch(/is the checkpoint of arn:.*sessions/);
  });
});

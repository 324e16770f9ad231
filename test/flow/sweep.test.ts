import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AuditedAccount } from '../audit/account';
import type { AwsCall } from '../support/account';
import { folder, runCommand } from '../support/command';
import { FakeClock } from '../support/fake-clock';
import { awsError } from '../support/in-process';

// The command on a fake clock.

const DAY = 86_400_000;

let clock: FakeClock;
let account: AuditedAccount;
let cwd: string;
let calls: { operation: string; at: number }[];
let fault: ((call: AwsCall) => unknown) | undefined;

async function setUp(ages: number[]) {
  account = new AuditedAccount((clock = new FakeClock()));
  [cwd, calls, fault] = [mkdtempSync(join(folder, 'sweep-')), [], undefined];
  await account.addGroup('g', { ages, days: null });
  account.intercept = (call) => {
    calls.push({ operation: call.operation, at: clock.now() });
    return fault?.(call);
  };
}

async function sweep(...args: string[]) {
  const all = ['sweep', 'g', '--older-than', '30d', '--delete', '--yes', '--json', ...args];
  const { stdout, ...rest } = await runCommand(clock, [account], all, { cwd });
  return { ...rest, ...JSON.parse(stdout || '{}') };
}

const callsOf = (wanted: string) => calls.filter(({ operation }) => operation === wanted);

/** Records a second, between the first and the last call. */
function rateOf(operation: string, recordsPerCall = 1) {
  const { length, 0: first, [length - 1]: last } = callsOf(operation);
  return (1_000 * (length - 1) * recordsPerCall) / (last.at - first.at);
}

function write(id: string, ageDays: number) {
  const values = { id, at: String((clock.now() - ageDays * DAY) / 1_000) };
  const Record = Object.entries(values).map(([FeatureName, ValueAsString]) => ({ FeatureName, ValueAsString }));
  return account.store.call('PutRecord', { FeatureGroupName: 'g', Record });
}

test.each([
  ['half of a provisioned capacity', [], ['Provisioned', 400, 1], 200, 0.5],
  ['1,000 a second if that is less than half', [], ['Provisioned', 9_000, 9_000], 1_000, 1_000],
  ['1,000 a second on demand', [], ['OnDemand', 2, 2], 1_000, 1_000],
  ['--rate if it is given', ['--rate', '100'], ['Provisioned', 2, 2], 100, 100],
])('a group is read and deleted at %s', async (_, args, [ThroughputMode, read, written], readRate, deleteRate) => {
  await setUp(Array(301).fill(45));
  const ThroughputConfig = {
    ThroughputMode,
    ProvisionedReadCapacityUnits: read,
    ProvisionedWriteCapacityUnits: written,
  };
  fault = ({ operation, answerWith }) =>
    operation === 'DescribeFeatureGroup' &&
    answerWith(async (describe) => ({ ...(await describe()), ThroughputConfig }));
  await sweep(...args);
  expect(rateOf('ListRecords', 100)).toBe(readRate);
  expect(rateOf('DeleteRecord') / deleteRate).toBeCloseTo(1, 1);
});

test('a resumed sweep keeps its cutoff, even if it had saved no state yet', async () => {
  await setUp([45, 29.9]);
  let header = '';
  fault = ({ operation }) => {
    if (operation === 'ListRecords') header ||= readFileSync(join(cwd, 'saved'), 'utf8');
  };
  const { cutoff } = await sweep('--checkpoint', 'saved');
  writeFileSync(join(cwd, 'saved'), header);
  await write('old again', 45);
  clock.advance(DAY);
  expect(await sweep('--checkpoint', 'saved')).toMatchObject({ code: 0, resumed: true, cutoff, deleted: 1 });
});

test.each([
  ['an old record', 45, 2],
  ['a record from the future', -45, 2],
  ['a young record', 1, 0],
])('a resumed sweep reads the group again, and passes only if %s is fine', async (_, age, code) => {
  await setUp([45, 45]);
  account.denied.add('DeleteRecord');
  await sweep();
  account.denied.clear();
  await write('new', age);
  const result = await sweep();
  expect(result).toMatchObject({ code, complete: true, deleted: 2 });
  expect(/last scan found 1 record/.test(result.notes.join())).toBe(code === 2);
  expect(readdirSync(cwd)).toEqual([]);
});

test('that last scan starts again when it is resumed', async () => {
  await setUp([45, ...Array(250).fill(1)]);
  account.denied.add('DeleteRecord');
  await sweep();
  account.denied.clear();
  fault = ({ input }) => input.NextToken && Promise.reject(awsError('AccessDenied', 403));
  expect(await sweep()).toMatchObject({ code: 1, deleted: 1 });
  [fault, calls] = [undefined, []];
  expect(await sweep()).toMatchObject({ code: 0, deleted: 1 });
  expect([callsOf('ListRecords').length, callsOf('DeleteRecord')]).toEqual([3, []]);
});

test('an outage that lasts stops the sweep where it can resume', async () => {
  await setUp(Array(300).fill(45));
  fault = ({ operation }) =>
    operation === 'DeleteRecord' && callsOf(operation).length > 100 && Promise.reject(awsError('Unavailable', 503));
  expect(await sweep('--rate', '100')).toMatchObject({
    code: 1,
    deleted: 100,
    stderr: expect.stringMatching(/resume/),
  });
  [fault, calls] = [undefined, []];
  expect(await sweep()).toMatchObject({ code: 0, deleted: 300, failed: 0 });
  expect(callsOf('DeleteRecord')).toHaveLength(200);
});

test('after an interruption, a call that hangs gets 3 seconds, and the others are counted', async () => {
  await setUp(Array(10).fill(45));
  fault = async ({ operation }) => {
    if (operation !== 'DeleteRecord' || callsOf(operation).length !== 6) return;
    await clock.sleep(20);
    process.emit('SIGINT');
    await new Promise(() => {});
  };
  const result = await sweep();
  expect(result).toMatchObject({ code: 1, deleted: 9, stderr: expect.stringMatching(/interrupted\. Run the same/) });
  expect(clock.now() - callsOf('DeleteRecord')[5].at).toBe(3_020);
});

import { copyFileSync, mkdtempSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { Account } from '../support/account';
import { folder, runCommand } from '../support/command';
import { FakeClock } from '../support/fake-clock';
import { awsError } from '../support/in-process';
import { everywhere, id, PERSON, Shop } from './shop';

const TARGETS = ['--group', 'sessions', '--table', 'carts:user_id'];
const DELETE = [...TARGETS, '--delete', '--yes'];

async function scene(erased = ['ann', 'typo']) {
  const account = new Account(new FakeClock());
  account.s3.createBucket('history', { versioning: 'Enabled' });
  account.createTable('carts');
  await account.store.call('CreateFeatureGroup', {
    ...{ FeatureGroupName: 'sessions', RecordIdentifierFeatureName: 'user_id', EventTimeFeatureName: 'event_time' },
    FeatureDefinitions: ['user_id', 'event_time'].map((FeatureName) => ({ FeatureName, FeatureType: 'String' })),
    OnlineStoreConfig: { EnableOnlineStore: true },
    OfflineStoreConfig: { S3StorageConfig: { S3Uri: 's3://history' } },
    RoleArn: 'arn:aws:iam::123456789012:role/writer',
  });
  const shop = new Shop(account);
  for (const name of ['ann', 'bob', 'ann']) await shop.write(name);
  const cwd = mkdtempSync(join(folder, 'erase-'));
  const list = (names: string[]) => writeFileSync(join(cwd, 'ids.txt'), names.map(id).join('\n'));
  list(erased);
  const run = async (args: string[], typed?: string | Readable) => {
    const ids = args.includes('--ids') ? [] : ['--ids', 'ids.txt'];
    const result = await runCommand(account.clock, [account], ['erase', ...ids, ...args], { cwd, typed });
    expect(result.stdout + result.stderr).not.toContain(PERSON);
    return result;
  };
  const json = async (args: string[]) => {
    const { code, stdout, stderr } = await run([...args, '--json']);
    const parsed = JSON.parse(stdout);
    return {
      ...parsed,
      code,
      stderr,
      counts: parsed.stores.map(({ found, erased, left }: any) => [found, erased, left]),
    };
  };
  return {
    account,
    shop,
    run,
    json,
    list,
    cwd,
    checkpoints: () => readdirSync(cwd).filter((name) => name !== 'ids.txt'),
  };
}

test('it counts by default, and says which lines were found nowhere', async () => {
  const { run, shop, checkpoints } = await scene();
  const { code, stdout } = await run(TARGETS);
  expect([code, await shop.names(), checkpoints()]).toEqual([
    2,
    [
      ['ann', 'bob'],
      ['ann', 'ann', 'bob'],
      ['ann', 'ann', 'bob'],
    ],
    [],
  ]);
  expect(stdout).toMatchSnapshot();
});

test('--delete asks once for all stores, erases, and says when to run it again', async () => {
  const { run, shop, checkpoints } = await scene();
  const { code, stdout, stderr } = await run([...TARGETS, '--delete'], 'erase\n');
  expect([code, await shop.names(), checkpoints()]).toEqual([0, everywhere('bob'), []]);
  expect(stderr + stdout).toMatchSnapshot();
});

test('the JSON has the counts, and a second run finds nothing', async () => {
  const { json } = await scene();
  expect(await json(DELETE)).toMatchObject({
    ...{
      code: 0,
      formatVersion: 1,
      complete: true,
      mode: 'delete',
      identifiers: 2,
      foundNowhere: 1,
      foundNowhereLines: [2],
    },
    counts: [
      [1, 1, 0],
      [2, 2, 0],
      [2, 2, 0],
    ],
    runAgainAfter: expect.stringMatching(/^2027-01-08T01:00/),
  });
  expect(await json(TARGETS)).toMatchObject({ code: 0, foundNowhere: 2, runAgainAfter: null });
});

test("with one target, the answer is that target's name", async () => {
  const { run, shop } = await scene();
  expect((await run(['--table', 'carts:user_id', '--delete'], 'erase\n')).code).toBe(2);
  expect((await shop.names())[2]).toContain('ann');
  expect((await run(['--table', 'carts:user_id', '--delete'], 'carts\n')).code).toBe(0);
  expect(await shop.names()).toEqual([['ann', 'bob'], ['ann', 'ann', 'bob'], ['bob']]);
});

test('- is standard input, and --column reads CSV', async () => {
  const { run, shop } = await scene();
  const typed = Readable.from([Buffer.from(`n,user\n1,${id('bob')}\n`)]);
  expect((await run(['--ids', '-', '--column', 'user', ...DELETE], typed)).code).toBe(0);
  expect((await shop.names())[0]).toEqual(['ann']);
});

test('--max-delete counts all stores together, and nothing is erased above it', async () => {
  const { run, shop, checkpoints } = await scene();
  expect(await run([...DELETE, '--max-delete', '4'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('found 5 '),
  });
  expect([(await shop.names())[0], checkpoints()]).toEqual([['ann', 'bob'], []]);
  expect((await run([...DELETE, '--max-delete', '5'])).code).toBe(0);
});

test('a file that gains rows while the question waits is not erased beyond what was confirmed', async () => {
  const { run, shop } = await scene();
  const { bucket } = await shop.history();
  async function* answer() {
    for (const key of bucket.keys()) for (let copy = 0; copy < 2; copy++) bucket.put(key, bucket.current(key)!.body);
    yield 'sessions\n';
  }
  const { code, stderr } = await run(['--group', 'sessions', '--delete'], Readable.from(answer()));
  expect([code, stderr]).toEqual([1, expect.stringContaining('within the 3 that you confirmed')]);
  expect((await shop.names())[1]).toContain('ann');
});

describe('after an error', () => {
  async function stopped() {
    const all = await scene();
    let deletions = 0;
    all.account.intercept = ({ operation }) =>
      operation === 'DeleteItem' && ++deletions > 1 && Promise.reject(awsError('AccessDeniedException', 403));
    const first = await all.json(DELETE);
    all.account.intercept = undefined;
    return { ...all, first };
  }

  test('the counts so far are shown, and the same command resumes with true totals', async () => {
    const { first, json, shop, cwd, checkpoints } = await stopped();
    expect(first).toMatchObject({
      code: 1,
      complete: false,
      stderr: expect.stringMatching(/dynamodb:DeleteItem.*to resume/),
    });
    expect(first.stores[2]).toMatchObject({ erased: 1, left: 1, mayBeMore: true });
    expect(statSync(join(cwd, checkpoints()[0]!)).mode & 0o777).toBe(0o600);

    expect(await json(DELETE)).toMatchObject({
      code: 0,
      counts: [
        [1, 1, 0],
        [2, 2, 0],
        [2, 2, 0],
      ],
      foundNowhere: 1,
    });
    expect([await shop.names(), checkpoints()]).toEqual([everywhere('bob'), []]);
  });

  test('a checkpoint in format 1 resumes', async () => {
    const { json, shop, cwd, checkpoints } = await stopped();
    // The command wrote this at the same point. Change nothing in it.
    copyFileSync(join(__dirname, 'checkpoint-format-1.jsonl'), join(cwd, checkpoints()[0]!));
    expect(await json(DELETE)).toMatchObject({ code: 0, stores: [{ erased: 1 }, { erased: 2 }, { erased: 2 }] });
    expect(await shop.names()).toEqual(everywhere('bob'));
  });

  test('a resumed command does not pass data that has arrived since its count', async () => {
    const { json, shop, account } = await stopped();
    account.clock.advance(3_600_000);
    await shop.write('ann', ['offline']);
    expect(await json(DELETE)).toMatchObject({
      code: 2,
      counts: [
        [1, 1, 0],
        [2, 2, 1],
        [2, 2, 0],
      ],
    });
    expect((await json(DELETE)).code).toBe(0);
  });

  test('a last look that was stopped starts again', async () => {
    const { json, shop, account } = await stopped();
    const deny = () => Promise.reject(awsError('AccessDeniedException', 403));
    account.intercept = ({ operation }) => operation === 'Scan' && account.clock.sleep(5_000).then(deny);
    expect((await json(DELETE)).code).toBe(1);
    account.intercept = undefined;
    await shop.write('ann', ['online']);
    expect(await json(DELETE)).toMatchObject({ code: 2, stores: [{ left: 1 }, { left: 0 }, { erased: 2, left: 0 }] });
  });

  test('its checkpoint is not used for other people', async () => {
    const { run, list, shop } = await stopped();
    list(['bob']);
    expect(await run(DELETE)).toMatchObject({ code: 1, stderr: expect.stringContaining('other identifiers') });
    expect((await shop.names())[0]).toContain('bob');
  });
});

test('a table that is given by its name and by its ARN is not counted twice', async () => {
  const { run } = await scene();
  const result = await run([...TARGETS, '--table', 'arn:aws:dynamodb:us-east-1:123456789012:table/carts:user_id']);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('both by its name and by its ARN') });
});

describe('a legal hold', () => {
  test('that is lifted before the command resumes needs another run, and it says so', async () => {
    const { run, shop, account } = await scene();
    await shop.hold();
    account.denied.add('DeleteItem');
    await run(DELETE);
    account.denied.clear();
    await shop.hold(false);
    expect(await run(DELETE)).toMatchObject({ code: 2, stdout: expect.stringContaining('run it again now') });
  });

  test('keeps its group as it is, is shown, and does not stop the other stores', async () => {
    const { run, shop } = await scene();
    await shop.hold();
    expect(await run(DELETE)).toMatchObject({ code: 2, stdout: expect.stringMatching(/LH-42.*AWS's own TTL goes on/) });
    expect(await shop.names()).toEqual([['ann', 'bob'], ['ann', 'ann', 'bob'], ['bob']]);
  });

  test('that is placed while the question waits stops everything', async () => {
    const { run, shop } = await scene();
    async function* answer() {
      await shop.hold();
      yield 'erase\n';
    }
    expect(await run([...TARGETS, '--delete'], Readable.from(answer()))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('LH-42'),
    });
    expect((await shop.names()).map((names) => names.includes('ann'))).toEqual([true, true, true]);
  });

  test('is assumed if the tags cannot be read', async () => {
    const { json, shop, account } = await scene();
    account.denied.add('ListTagsOfResource');
    expect((await json(DELETE)).stores[2].findings[0].rule).toBe('holds-not-read');
    expect((await shop.names())[2]).toContain('ann');
  });
});

test.each([
  [[], 'Say where to look'],
  [['--group', 'session'], 'no feature group "session"'],
  [['--group', 'sessions:userid'], 'has no feature "userid"'],
  [['--group', 'sessions,orders'], 'Repeat the option'],
  [['--table', 'carts'], 'NAME:ATTRIBUTE'],
  [['--table', 'cart:user_id'], 'does not exist'],
  [
    ['--region', 'us-east-1', '--table', 'arn:aws:dynamodb:eu-west-1:123456789012:table/carts:user_id'],
    'once for each region',
  ],
  [[...TARGETS, '--delete'], 'Add --yes'],
  [[...TARGETS, '--max-delete', '1'], 'has no effect on a count'],
  [[...TARGETS, '--subject', 'user'], 'are for --submit'],
  [['--submit', '--subject', 'user'], 'needs --subject'],
  [['--submit', '--subject', 'user', '--reference', 'A', '--max-delete', '1'], 'cannot be used with'],
  [['--submit', '--subject', 'user', '--reference', `for ${id('ann')}`], 'holds one of the identifiers'],
  [['--submit', '--subject', 'user', '--reference', 'DSAR-1'], 'No enforcer in us-east-1 has the subject'],
  [['--ids', 'ids.txt', '--ids', 'more.txt', ...DELETE], 'Pass one file'],
])('%j is refused', async (args, message) => {
  const { run, shop } = await scene();
  expect(await run(args)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
  expect((await shop.names())[0]).toEqual(['ann', 'bob']);
});

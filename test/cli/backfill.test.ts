import { once } from 'node:events';
import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { SYSTEM_CLOCK } from '../../lib/engine/step';
import { DAY, LIMIT, N, S, TABLE_ARN } from '../support/fake-table';
import { TaggedTable } from '../support/tagged-table';
import { awsError } from '../support/in-process';
import { eachWorld, type World } from './world';
import { withClockAhead } from './wrong-clock';

const NOW = Math.floor(Date.now() / 1_000);
const COUNT = ['backfill', 'carts', '--ttl', '30d', '--from', 'at', '--rate', '1000000'];
const ASK = [...COUNT, '--all-items', '--write'];
const WRITE = [...ASK, '--yes'];
const CHECKPOINT = 'feature-ttl-backfill.123456789012.us-east-1.carts.jsonl';

let world: World;
let table: TaggedTable;
let server: Server;
eachWorld((next) => (world = next));

beforeAll(async () => {
  server = createServer(async (request, response) => {
    await table.call(String(request.headers['x-amz-target']).split('.')[1], await json(request)).then(
      (output) => response.end(JSON.stringify(output)),
      ({ name, message, $metadata }) =>
        response.writeHead($metadata.httpStatusCode).end(JSON.stringify({ __type: name, message })),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
});
afterAll(() => server.close().closeAllConnections());

beforeEach(() => {
  const at = N(NOW - 10 * DAY);
  table = new TaggedTable(SYSTEM_CLOCK).put({
    secret1: { at: N(NOW), ttl: N(NOW + DAY) },
    secret2: { at },
    secret3: { at: N(NOW - 40 * DAY) },
    secret4: { at, ttl: N(NOW + 90 * DAY) },
    secret5: { at, ttl: N((NOW + DAY) * 1_000) },
    secret6: { at, ttl: S(String(NOW + DAY)) },
  });
});

const tableEndpoint = () => ({
  AWS_ENDPOINT_URL_DYNAMODB: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
});

function run(args: string[], typed?: string, environment = {}) {
  return world.run(args, { ...tableEndpoint(), ...environment }, typed);
}

async function runJson(args: string[]) {
  const { stdout, ...rest } = await run([...args, '--json']);
  return { ...rest, ...JSON.parse(stdout) };
}

const files = () => readdirSync(world.folder);

test('by default it counts, changes nothing, and exits with 2', async () => {
  const { code, stdout } = await run(COUNT);

  expect(stdout).toMatchSnapshot();
  expect([code, table.callsOf('UpdateItem'), files()]).toEqual([2, [], []]);
});

test.each([10, -10])("on a machine whose clock is %d days ahead, AWS's time counts", async (days) => {
  table = new TaggedTable(SYSTEM_CLOCK).put({
    none: {},
    late: { ttl: N(NOW + 38 * DAY) },
    fine: { ttl: N(NOW + 25 * DAY) },
  });

  await withClockAhead(days, () => run(['backfill', 'carts', '--ttl=30d', '--all-items', '--write', '--yes']));

  expect(['none', 'late', 'fine'].map((id) => Math.round((table.expiryOf(id) - NOW) / DAY))).toEqual([30, 30, 25]);
});

test('many throttled writes at once print no warning from Node.js', async () => {
  table = new TaggedTable(SYSTEM_CLOCK).fill(200);
  const throttled = new Set<string>();
  table.failWrites((id) => !throttled.has(id) && throttled.add(id) && awsError('ThrottlingException'));

  const args = ['backfill', 'carts', '--ttl=30d', '--all-items', '--write', '--yes', '--rate=100000'];
  const { code, stderr } = await world.spawn(args, tableEndpoint());

  expect([code, throttled.size, stderr]).toEqual([0, 200, expect.not.stringContaining('Warning')]);
});

test('--write repairs what it can, and the rest is still a finding', async () => {
  const { code, stdout, stderr } = await run(WRITE);

  expect(stdout).toMatchSnapshot();
  expect([code, files()]).toEqual([2, []]);
  expect(stderr).toMatch(/^Account 123456789012, region us-east-1/);
  expect(['secret2', 'secret3', 'secret4'].map(table.expiryOf)).toEqual([
    NOW + 20 * DAY,
    NOW - 10 * DAY,
    NOW + 20 * DAY,
  ]);
});

test('with --convert every item is repaired, and the JSON holds no key', async () => {
  const result = await runJson([...WRITE, '--convert']);

  expect(result).toMatchObject({
    code: 0,
    formatVersion: 1,
    mode: 'write',
    complete: true,
    resumed: false,
    arn: TABLE_ARN,
  });
  expect(result).toMatchObject({ ttl: { seconds: LIMIT }, ttlAttribute: 'ttl', fromAttribute: 'at', scanned: 6 });
  expect(result).toMatchObject({ states: { noExpiry: 2 }, repairable: 5, expireAtOnce: 1, repaired: 5, remaining: 0 });
  expect(JSON.stringify(result)).not.toContain('secret');
  expect(await run(COUNT)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Every item will expire in time.\n$/),
  });
});

test.each([
  [' carts \n', 3, /AFTER/],
  ['yes\n', 0, /this run changed nothing/],
  ['', 0, /this run changed nothing/],
])('the answer %j to the question leads to %d writes', async (typed, writes, printed) => {
  const { code, stdout, stderr } = await run(ASK, typed);

  expect(stderr).toContain('About to set the expiry of 3 items, of which 1 will expire at once.');
  expect(stderr).toContain('That cuts the valid expiry of 1 item, of which 0 will expire at once.');
  expect([code, stdout, files()]).toEqual([2, expect.stringMatching(printed), []]);
  expect(table.callsOf('UpdateItem')).toHaveLength(writes);
});

test.each([
  [['backfill', 'carts'], /required option '--ttl/],
  [['backfill', 'carts', '--ttl', '30'], /no unit/],
  [ASK, /no terminal. Add --yes/],
  [[...COUNT, '--yes'], /--yes has no effect on a count. Add --write/],
  [[...COUNT, '--write', '--yes'], /meant to stay. Add --where .* add --all-items/],
  [[...WRITE, '--where', 'a=b'], /Leave out one of them/],
  [[...COUNT, '--where', 'type'], /Write ATTRIBUTE=VALUE/],
  [[...COUNT, '--where', 'sk!=USER#*'], /Name the items that expire/],
  [[...COUNT, '--where', 'type='], /Write ATTRIBUTE=VALUE/],
  [[...COUNT, '--where', 'pk=*'], /Write ATTRIBUTE=VALUE/],
  [[...COUNT, '--where', '=a'], /Write ATTRIBUTE=VALUE/],
  [[...COUNT, '--max-write', '5'], /--max-write has no effect on a count/],
  [[...WRITE, '--rate', '1,000'], /Write a whole number/],
  [[...WRITE, '--from', ' '], /--from is empty/],
  [[...WRITE, '--from', 'ttl'], /"ttl" is the table's TTL attribute/],
  [['backfill', 'my carts', '--ttl', '1d'], /neither the name nor the ARN of a table/],
  [['backfill', TABLE_ARN, '--ttl', '1d', '--region', 'eu-west-1'], /ARN is in us-east-1/],
  [['sweep', 'carts'], /For a DynamoDB table, use "feature-ttl backfill"/],
  [['sweep', TABLE_ARN], /For a DynamoDB table, use "feature-ttl backfill"/],
])('%j is refused before any item is read', async (args, message) => {
  expect(await run(args)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
  expect([table.callsOf('Scan'), files()]).toEqual([[], []]);
});

test.each([
  [{ description: undefined }, /carts in us-east-1: The table does not exist.*feature-ttl sweep/],
  [{ ttl: { TimeToLiveStatus: 'DISABLED' } }, /TTL is off.*timeToLiveAttribute/],
  [{ ttl: { TimeToLiveStatus: 'ENABLED', AttributeName: 'id' } }, /"id" is a key/],
  [{ before: (call: string) => call === 'Scan' && Promise.reject(awsError('AccessDeniedException')) }, /dynamodb:Scan/],
])('a table that cannot be repaired is an error (%#)', async (state, message) => {
  Object.assign(table, state);

  expect(await run(WRITE)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
  expect([table.callsOf('UpdateItem'), files()]).toEqual([[], []]);
});

test('an ARN brings its region', async () => {
  table.description = undefined;
  const arn = TABLE_ARN.replace('us-east-1', 'eu-west-1');

  expect((await run(['backfill', ` ${arn} `, '--ttl', '1d'])).stderr).toContain(`${arn} in eu-west-1`);
});

test('a table that is named by its ARN is read and written by its ARN', async () => {
  const arn = (table.description.TableArn = TABLE_ARN.replace('123456789012', '210987654321'));

  const { stderr } = await run(WRITE.with(1, arn));

  expect(stderr).toMatch(/^Account 210987654321/);
  expect(table.callsOf('UpdateItem')).toHaveLength(3);
  expect(new Set(table.calls.map(({ input }) => input.TableName))).toEqual(new Set([arn]));
});

describe('--where', () => {
  const WHERE = [...COUNT, '--write', '--yes', '--where'];

  test('selects by values and by prefixes, and the result counts the other items', async () => {
    table.items.clear();
    const at = N(NOW - 40 * DAY);
    table.put({ 'S#1': { at }, t: { at, type: S('a=*b') }, 'USER#1': { at }, 'USER#2': {} });

    const result = await runJson([...WHERE, ' type = a=*b ', '--where', 'id=S#*']);

    expect(result).toMatchObject({ code: 0, scanned: 4, states: { notSelected: 2 }, repaired: 2, remaining: 0 });
    expect(result.items).toEqual([
      { attribute: 'id', prefix: 'S#' },
      { attribute: 'type', value: 'a=*b' },
    ]);
    expect(['USER#1', 'USER#2'].map(table.expiryOf)).toEqual([NaN, NaN]);
    expect((await run([...COUNT, '--where', 'id=S#*'])).stdout).toMatch(
      /outside the selection +3\n[^]*Every selected item will/,
    );
  });

  test.each([
    ['has a part that matches nothing', 'kind=usr', /no item in which "kind" is "usr"/],
    ['selects every item by several attributes', 'kind=session', /only one --where, so every item is selected/],
  ])('that %s is refused before the first write', async (_, second, message) => {
    table.items.clear();
    const at = N(NOW - 40 * DAY);
    table.put({ 'USER#1': { at }, 'USER#2': { at, kind: S('session') } });

    const { code, stdout, stderr } = await run([...WHERE, 'id=USER#*', '--where', second]);

    expect([code, stderr, table.callsOf('UpdateItem')]).toEqual([1, expect.stringMatching(message), []]);
    expect(stdout).toContain('An item is selected if "id" starts with "USER#" or "kind" is');
  });

  test('that matches nothing is not a pass', async () => {
    const { code, stdout } = await run([...WHERE, 'id=Secret*']);

    expect([code, table.callsOf('UpdateItem')]).toEqual([2, []]);
    expect(stdout).toContain('none in which "id" starts with "Secret"');
    expect(stdout).not.toContain('will expire in time');
  });
});

test('a nested --from is explained', async () => {
  expect((await run([...COUNT, '--from', 'meta.updatedAt'])).stdout).toContain('so a nested attribute');
});

test('a renewed expiry that will be cut has a number of its own', async () => {
  table.put({ renewed: { at: N(NOW - 40 * DAY), ttl: N(NOW + LIMIT) } });

  expect(await runJson(COUNT)).toMatchObject({ repairable: 4, expireAtOnce: 2, cut: 2, cutAtOnce: 1 });
});

describe('before the first write it refuses', () => {
  async function expectRefusal(args: string[], message: RegExp) {
    const { code, stdout, stderr } = await run([...WRITE, ...args]);
    expect([code, stderr, table.callsOf('UpdateItem'), files()]).toEqual([1, expect.stringMatching(message), [], []]);
    expect(stdout).not.toContain('not finished');
  }

  test('a global table, unless the risk is accepted', async () => {
    table.description.Replicas = [{ RegionName: 'eu-west-1' }];
    await expectRefusal([], /replicas in eu-west-1.*can undo a write.*--allow-global-table/);

    expect(await runJson([...WRITE, '--allow-global-table'])).toMatchObject({ repaired: 3 });
  });

  test('more items than the maximum', async () => {
    await expectRefusal(['--max-write', '2'], /found 3 items to change, but --max-write is 2/);

    expect(await runJson([...WRITE, '--max-write', '3'])).toMatchObject({ complete: true, repaired: 3 });
  });

  test.each([
    ['the newest item has no expiry', { secret1: { at: N(NOW - 60) } }],
    [
      'an older time with no zone could look newer',
      {
        secret1: { at: N(NOW - 5) },
        other: { at: S(new Date((NOW - 21_600) * 1_000).toISOString().slice(0, 19)), ttl: N(NOW + DAY) },
      },
    ],
    ['one of two writers sets none', { other: { at: N(NOW - 1_800) } }],
    ['only an item from the future has one', { secret1: { at: N(NOW + 9 * DAY), ttl: N(NOW + 10 * DAY) } }],
  ])('when %s, unless the writers are said to be fixed', async (_, items) => {
    table.put(items);
    await expectRefusal([], /newest items have no "ttl".*--writers-set-expiry/);

    expect((await runJson([...WRITE, '--writers-set-expiry'])).repaired).toBeGreaterThan(2);
  });
});

test('--max-write also holds for items that arrive after the count', async () => {
  const isCounted = (operation: string) => operation === 'DescribeTable' && table.callsOf('Scan').length > 0;
  table.before = (operation) => isCounted(operation) && table.fill(200, () => ({ at: N(NOW - 40 * DAY) }));

  const result = await runJson([...WRITE, '--max-write', '5']);

  expect(result).toMatchObject({
    code: 1,
    complete: false,
    repaired: 5,
    stderr: expect.stringMatching(/more items to change than were counted.*within the --max-write of 5/),
  });
  expect([table.callsOf('UpdateItem').length, files()]).toEqual([5, []]);
});

test('a TTL attribute that changes after the count stops the run before any write', async () => {
  table.before = (operation) =>
    operation === 'Scan' && (table.ttl = { TimeToLiveStatus: 'ENABLED', AttributeName: 'x' });

  const { code, stderr } = await run(WRITE);

  expect([code, stderr]).toEqual([1, expect.stringMatching(/TTL setting was changed.\n$/)]);
  expect([table.callsOf('UpdateItem'), files()]).toEqual([[], []]);
  expect(table.callsOf('DescribeTimeToLive')).toHaveLength(2);
});

describe('resuming', () => {
  /** Leaves a checkpoint, by an interruption during a call of `operation`. */
  async function interrupt(operation: string, args = WRITE) {
    table.items.clear();
    table.fill(80, () => ({ at: N(NOW - 40 * DAY) }));
    const at = operation === 'Scan' ? 3 : 20;
    table.before = (call) => call === operation && table.callsOf(call).length === at && process.emit('SIGINT');
    const result = await runJson(args);
    table.before = () => undefined;
    return result;
  }

  test.each(['Scan', 'UpdateItem'])(
    'after Ctrl-C during a %s, each item is counted and written once',
    async (operation) => {
      const first = await interrupt(operation);

      expect(first).toMatchObject({ code: 1, complete: false, stderr: expect.stringMatching(/interrupted.*resume/) });
      expect(statSync(join(world.folder, CHECKPOINT)).mode & 0o777).toBe(0o600);

      const second = await runJson(WRITE);

      expect(second).toMatchObject({ code: 0, resumed: true, scanned: 80, repaired: 80, startedAt: first.startedAt });
      expect([table.callsOf('UpdateItem').length, files()]).toEqual([80, []]);
    },
  );

  test('a count can be resumed if it is given a checkpoint', async () => {
    const args = [...COUNT, '--checkpoint', 'count.jsonl'];
    await interrupt('Scan', args);

    expect(await runJson(args)).toMatchObject({ code: 2, resumed: true, scanned: 80 });
  });

  test.each([
    ['a count', [...COUNT, '--checkpoint', 'count.jsonl']],
    ['the scan after a repair', WRITE],
  ])('%s that is resumed does not pass for an item that arrived behind it', async (_, args) => {
    table.items.clear();
    table.fill(400, () => ({ at: N(NOW - DAY), ttl: N(NOW + DAY) }));
    if (args === WRITE) table.fill(8, () => ({ at: N(NOW - 40 * DAY) }));
    table.before = async (call, { ConsistentRead, Segment }) => {
      if (call !== 'Scan' || Segment !== 7 || ConsistentRead !== (args === WRITE)) return;
      // The other segments get ahead.
      await SYSTEM_CLOCK.sleep(100);
      table.before = () => undefined;
      process.emit('SIGINT');
      throw awsError('InternalServerError', 500);
    };
    const first = await runJson(args);
    expect(first).toMatchObject({ complete: false, repaired: args === WRITE ? 8 : 0 });
    table.put({ a0: { at: N(NOW - 40 * DAY) } });

    expect(await runJson(args)).toMatchObject({ code: 2, resumed: true, remaining: 1 });
  });

  test('a resumed repair checks the writers again, also with --yes', async () => {
    const args = WRITE.filter((one) => one !== '--writers-set-expiry');
    await interrupt('UpdateItem', args);
    const writes = table.callsOf('UpdateItem').length;
    table.put({ zz: { at: N(NOW) } });

    expect(await run(args)).toMatchObject({ code: 1, stderr: expect.stringContaining('a writer does not set it') });
    expect(table.callsOf('UpdateItem')).toHaveLength(writes);
  });

  test('a resumed repair asks again', async () => {
    await interrupt('UpdateItem');
    const writes = table.callsOf('UpdateItem').length;

    const { stderr } = await run(ASK, 'no\n');

    expect(stderr).toMatch(new RegExp(`expiry of ${80 - writes} items.*already written ${writes} other items`));
    expect(table.callsOf('UpdateItem')).toHaveLength(writes);
  });

  test('a denied write can be resumed once it is allowed', async () => {
    table.before = (call) => call === 'UpdateItem' && Promise.reject(awsError('AccessDeniedException'));
    expect(await run(WRITE)).toMatchObject({ code: 1, stderr: expect.stringMatching(/dynamodb:UpdateItem.*resume/) });
    table.before = () => undefined;

    expect(await runJson(WRITE)).toMatchObject({ resumed: true, repaired: 3 });
  });

  test.each([
    [[...WRITE, '--ttl', '1d'], {}, 'belongs to a backfill with --ttl "30 days" --from "at" --write'],
    [[...WRITE, '--from', 'created'], {}, 'belongs to a backfill with'],
    [[...WRITE, '--convert'], {}, 'belongs to a backfill with'],
    [[...COUNT, '--write', '--yes', '--where', 'id=s*'], {}, 'with another selection (all items)'],
    [COUNT, {}, 'belongs to a backfill with'],
    [WRITE, { TableId: 'second' }, 'belongs to a deleted table'],
    [WRITE, { TableArn: `${TABLE_ARN}2` }, `is the checkpoint of ${TABLE_ARN}.`],
  ])('the checkpoint of another run is refused, and kept (%#)', async (args, description, message) => {
    await interrupt('Scan');
    Object.assign(table.description, description);
    const saved = readFileSync(join(world.folder, CHECKPOINT), 'utf8');

    const result = await run([...args, '--checkpoint', CHECKPOINT]);

    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
    expect([readFileSync(join(world.folder, CHECKPOINT), 'utf8'), table.callsOf('UpdateItem')]).toEqual([saved, []]);
  });

  test('a checkpoint of version 0.1, which had no selection, is counted again and keeps its number of writes', async () => {
    // That version wrote the file. It had counted these 80 items, and was stopped with Ctrl-C after 20 writes.
    copyFileSync(
      join(__dirname, 'backfill-checkpoints', 'format-2-no-selection.jsonl'),
      join(world.folder, CHECKPOINT),
    );
    table.items.clear();
    table.fill(80, (index) => ({ at: N(1_780_000_000), ...(index < 20 && { ttl: N(NOW - DAY) }) }));
    table.items.get('secret10079').ttl = N(0);
    const args = [...COUNT, '--write', '--where', 'id=secret1007*'];
    table.before = (call) => call === 'UpdateItem' && Promise.reject(awsError('AccessDeniedException'));

    const { stderr } = await run(args, 'carts\n');
    table.before = () => undefined;
    const result = await runJson([...args, '--yes']);

    expect(stderr).toMatch(/That version wrote 20 items, with no selection[^]*About to set the expiry of 9 items/);
    expect(result).toMatchObject({
      resumed: true,
      states: { notSelected: 70, ignoredExpiry: 1 },
      repaired: 9,
      repairedWithoutSelection: 20,
    });
    expect([[...table.items.values()].filter(({ ttl }) => !ttl).length, files()]).toEqual([50, []]);
  });

  async function editCheckpoint(edit: (text: string) => string) {
    await interrupt('Scan');
    const path = join(world.folder, CHECKPOINT);
    writeFileSync(path, edit(readFileSync(path, 'utf8')));
  }

  test('a checkpoint that was saved again with a byte order mark and CRLF is resumed', async () => {
    await editCheckpoint((text) => `\ufeff${text.replaceAll('\n', '\r\n')}\r\n`);

    expect(await runJson(WRITE)).toMatchObject({ code: 0, resumed: true, scanned: 80, repaired: 80 });
  });

  test('a checkpoint that was edited to skip segments is refused', async () => {
    await editCheckpoint((text) => text.replaceAll('"isDone":false', '"isDone":true'));

    expect(await run(WRITE)).toMatchObject({ code: 1, stderr: expect.stringContaining('was edited or is damaged') });
  });

  test('a file that is not a checkpoint is never overwritten', async () => {
    writeFileSync(join(world.folder, 'notes.txt'), 'mine');

    expect((await run([...WRITE, '--checkpoint', 'notes.txt'])).code).toBe(1);
    expect(readFileSync(join(world.folder, 'notes.txt'), 'utf8')).toBe('mine');
  });
});

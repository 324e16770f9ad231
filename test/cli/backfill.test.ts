import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { SYSTEM_CLOCK } from '../../lib/operations/step';
import { DAY, FakeTable, LIMIT, N, S, TABLE_ARN } from '../operations/backfill-table';
import { awsError } from '../support/in-process';
import { eachWorld, type World } from './world';

const NOW = Math.floor(Date.now() / 1_000);
const COUNT = ['backfill', 'carts', '--ttl', '30d', '--from', 'at', '--rate', '1000000'];
const ASK = [...COUNT, '--all-items', '--write'];
const WRITE = [...ASK, '--yes'];
const CHECKPOINT = 'feature-ttl-backfill.123456789012.us-east-1.carts.jsonl';

let world: World;
let table: FakeTable;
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
  table = new FakeTable(SYSTEM_CLOCK).put({
    secret1: { at: N(NOW), ttl: N(NOW + DAY) },
    secret2: { at },
    secret3: { at: N(NOW - 40 * DAY) },
    secret4: { at, ttl: N(NOW + 90 * DAY) },
    secret5: { at, ttl: N((NOW + DAY) * 1_000) },
    secret6: { at, ttl: S(String(NOW + DAY)) },
  });
});

function run(args: string[], typed?: string, environment = {}) {
  const AWS_ENDPOINT_URL_DYNAMODB = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return world.run(args, { AWS_ENDPOINT_URL_DYNAMODB, ...environment }, typed);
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
  expect([code, stdout, files()]).toEqual([2, expect.stringMatching(printed), []]);
  expect(table.callsOf('UpdateItem')).toHaveLength(writes);
});

test.each([
  [['backfill', 'carts'], /required option '--ttl/],
  [['backfill', 'carts', '--ttl', '30'], /no unit/],
  [ASK, /no terminal. Add --yes/],
  [[...COUNT, '--yes'], /--yes has no effect on a count. Add --write/],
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

test('a TTL attribute that changes after the count stops the run before any write', async () => {
  table.before = (operation) =>
    operation === 'Scan' && (table.ttl = { TimeToLiveStatus: 'ENABLED', AttributeName: 'x' });

  const { code, stderr } = await run(WRITE);

  expect([code, stderr]).toEqual([1, expect.stringMatching(/TTL setting was changed, so the repair has stopped.\n$/)]);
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

  test('a resumed repair asks again', async () => {
    await interrupt('UpdateItem');
    const writes = table.callsOf('UpdateItem').length;

    const { stderr } = await run(ASK, 'no\n');

    expect(stderr).toContain(`An earlier run has already written ${writes} of them.`);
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

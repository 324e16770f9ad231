import { BatchSender, UNPROCESSED } from '../../lib/runtime/batch-sender';
import { ServiceError } from '../../lib/testing';
import { awsError } from '../support/in-process';
import { range, rejection, rows, scriptedClient, startClient, T0 } from './fixture';

// No pause between retries.
beforeEach(() => void jest.spyOn(Math, 'random').mockReturnValue(0));
afterEach(() => jest.restoreAllMocks());

const NOT_FOUND = "Resource Not Found: Amazon SageMaker can't find a FeatureGroup with name [sessions].";
const isBad = ({ Record }: any) => Record.some(({ FeatureName }: any) => FeatureName === 'note');
const refusesEachNote = ({ Entries }: any) => ({
  Errors: Entries.filter(isBad).map((Entry: any) => ({ Entry, ErrorCode: 'ValidationError' })),
});
const refusesTheCall = ({ Entries }: any) => {
  if (Entries.some(isBad)) throw awsError('ValidationException');
  return {};
};

describe.each([refusesEachNote, refusesTheCall])('when the service %p', (reply) => {
  test.each([
    ['one identifier', () => 'same'],
    ['many identifiers', (id: string) => `bad-${id}`],
  ])('1,020 bad rows for %s do not stop the 500 good ones after them', async (_, idOf) => {
    const bad = range(1_020).map((id) => ({ id: idOf(id), at: T0, note: 'x' }));
    const error = await rejection(scriptedClient(reply).client.putMany([...bad, ...rows(500)]));
    expect([error.result.written, error.failures.length, error.stoppedAt]).toEqual([500, 1_020, undefined]);
  });
});

test('an endless input that has no valid record is stopped', async () => {
  function* endless() {
    for (let id = 0; ; id++) yield { id, at: T0, note: 'x' };
  }
  const { stoppedAt } = await rejection(scriptedClient(refusesEachNote).client.putMany(endless()));
  expect(Math.floor(stoppedAt / 1_000)).toBe(10);
});

test('one identifier that fails a whole read fails only itself', async () => {
  const { client, calls } = await startClient({
    intercept: ({ input }) => {
      if (JSON.stringify(input).includes('\\n')) throw new ServiceError('ValidationException', 'Must match .*');
    },
  });
  await client.putMany(rows(99));
  calls.length = 0;
  const { failures, result } = await rejection(client.getMany([...range(99), 'a\nb']));
  expect([failures.length, failures[0].index, result.filter(Boolean).length]).toEqual([1, 99, 99]);
  expect(calls.length).toBeLessThanOrEqual(15);
});

test('a line break fails only its own record, even where it would fail the call', async () => {
  const { client, calls } = await startClient({ assumptions: { lineBreaks: 'fails-call' } });
  const error = await rejection(client.putMany([{ id: 'a', at: T0, note: 'x\r\ny' }, ...rows(24)]));
  expect([error.failures[0].code, error.result.written, calls.length]).toEqual(['InvalidRecord', 24, 1]);
});

test('a stored identifier with a line break can be listed, read and deleted', async () => {
  const { client, raw } = await startClient({ assumptions: { lineBreaks: 'accepted' } });
  const id = 'a\u2028b\n';
  await raw.put({ id, at: T0 });
  expect((await client.ids().next()).value).toBe(id);
  expect([await client.get(id), ...(await client.getMany([id]))].map((one) => one?.values.id)).toEqual([id, id]);
  await client.delete(id, { hard: true });
  expect(await client.get(id)).toBeUndefined();
});

describe.each<[string, (client: any) => Promise<unknown>]>([
  ['put', (client) => client.put(rows(1)[0])],
  ['putMany', (client) => client.putMany(rows(25))],
  ['get', (client) => client.get('a')],
  ['getMany', (client) => client.getMany(range(25))],
  ['delete', (client) => client.delete('a', { hard: true })],
  ['ids', (client) => client.ids().next()],
])('%s', (_, call) => {
  const failing = (times: number, message = NOT_FOUND, name = 'ValidationError') =>
    scriptedClient(() => (times-- > 0 ? Promise.reject(awsError(name, 400, message)) : {}));

  test('retries a passing "not found"', async () => {
    const { client, send } = failing(3);
    await call(client);
    expect(send).toHaveBeenCalledTimes(4);
  });

  test('reports a lasting one after four calls', async () => {
    const { client, send } = failing(Infinity);
    await expect(call(client)).rejects.toThrow(NOT_FOUND);
    expect(send).toHaveBeenCalledTimes(4);
  });

  test('does not repeat what the SDK has already retried', async () => {
    const { client, send } = failing(1, 'Busy', 'ServiceUnavailable');
    await expect(call(client)).rejects.toThrow('Busy');
    expect(send).toHaveBeenCalledTimes(1);
  });
});

test('a passing "not found" for each entry of a reply is retried', async () => {
  let times = 1;
  const { client } = scriptedClient(({ Entries }) => ({
    Errors: times--
      ? Entries.map((Entry: any) => ({ Entry, ErrorCode: 'ValidationError', ErrorMessage: NOT_FOUND }))
      : [],
  }));
  expect((await client.putMany(rows(25))).written).toBe(25);
});

test('the sender waits through the pause that it is given, longer each time', async () => {
  jest.spyOn(Math, 'random').mockReturnValue(1);
  const pauses: number[] = [];
  const sender = new BatchSender(async (ms) => pauses.push(ms));
  expect(await sender.send(['a'], async () => [['a', UNPROCESSED]])).toEqual(new Map([['a', UNPROCESSED]]));
  expect(pauses).toEqual([50, 100, 200, 400, 800, 1_000, 1_000]);
});

import { RecordEraser } from '../../lib/operations/erase/online-delete';
import { People } from '../../lib/operations/erase/people';
import { FakeClock } from '../support/fake-clock';
import { awsError } from '../support/in-process';

// Which deletions are sent for one record, at what event time, and what is then said about it.

const DAY = 86_400_000;

interface Case {
  /** What each read shows of the record. After these, it is gone. */
  reads?: (now: number) => object[];
  isHidden?: boolean;
  isRecordIdentifier?: boolean;
  error?: Error;
}

async function erase({ reads = () => [], isHidden, isRecordIdentifier = true, error }: Case) {
  const clock = new FakeClock();
  const start = clock.now();
  const answers = reads(start);
  /** The event time of each deletion, from the start. */
  const sent: number[] = [];
  const failures: unknown[] = [];
  const records: any = {
    read: async () => new Map([['ann', answers.shift()]]),
    hardDelete: async (_: string, time: number) => (sent.push(time - start), error && Promise.reject(error)),
  };
  const pipeline: any = { context: { clock }, forEach: (hits: [], _: number, act: any) => Promise.all(hits.map(act)) };
  const features: any = [{ name: 'user', isRecordIdentifier, isNumeric: false }];
  const eraser = new RecordEraser(
    records,
    features,
    new People([{ attributes: ['user'], identifiers: ['ann'] }]),
    pipeline,
  );
  await eraser.erase([{ at: 'ann', rows: { 0: 1 }, isHidden }], (_, failure) => void failures.push(failure));
  return { sent, start, failures, waitedMs: clock.now() - start };
}

const fromYesterday = (now: number) => ({ eventTime: now - DAY, values: ['ann'] });

test('a record that cannot be read is not deleted, and does not count as gone', async () => {
  const result = await erase({ reads: () => [{ errorName: 'InternalFailure' }], isRecordIdentifier: false });
  expect(result).toMatchObject({ sent: [], failures: [{ reason: 'InternalFailure' }] });
});

test("a record that another feature made the person's is not deleted unseen, since it may be someone else's", async () => {
  expect(await erase({ isRecordIdentifier: false })).toMatchObject({ sent: [], failures: [undefined] });
});

test('a deletion by identifier has the present time, so that it blocks no later write', async () => {
  expect((await erase({ reads: (now) => [fromYesterday(now)] })).sent).toEqual([0]);
});

test('a deletion by another feature comes just after the record, so that a newer one stays', async () => {
  expect((await erase({ reads: (now) => [fromYesterday(now)], isRecordIdentifier: false })).sent).toEqual([1 - DAY]);
});

test('a read that still shows the record is tried again after a wait', async () => {
  const { failures, waitedMs } = await erase({ reads: (now) => [fromYesterday(now), fromYesterday(now)] });
  expect([failures, waitedMs > 0]).toEqual([[undefined], true]);
});

test('a soft-deleted identifier gets one deletion at the next second, if AWS accepts that', async () => {
  expect(await erase({ isHidden: true })).toMatchObject({ sent: [1_000], failures: [undefined] });
});

test('a soft-deleted identifier whose every deletion is refused is reported', async () => {
  const { failures, sent } = await erase({ isHidden: true, error: awsError('ValidationError') });
  expect(failures).toEqual([{ reason: 'ValidationError' }]);
  expect(sent.map((ms) => Math.floor(ms / DAY))).toEqual([0, 1, 366, 36_600, expect.any(Number)]);
});

test('a deletion that is denied ends the work, even if no read shows the record', async () => {
  const error = awsError('AccessDeniedException', 403);
  await expect(erase({ error })).rejects.toBe(error);
});

test('a record in the last second that a time can have gets a deletion within that second', async () => {
  const eventTime = Date.parse('9999-12-31T23:59:59.500Z');
  const { sent, start } = await erase({ reads: () => [{ eventTime, values: ['ann'] }] });
  expect(sent.map((ms) => new Date(start + ms).toISOString())).toEqual(['9999-12-31T23:59:59.999Z']);
});

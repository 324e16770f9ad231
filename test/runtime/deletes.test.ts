import { Ttl } from '../../lib/runtime';
import { ServiceError } from '../../lib/testing';
import { collect, DAY, rejection, scriptedClient, startClient, T0 } from './fixture';

const NOT_DELETED = /was not deleted, because the deletion's event time \(2026-03-01T.*pass a later eventTime/;

/** What `grants.deleteRecords()` alone allows. */
const refuseReads = ({ operation }: { operation: string }) => {
  if (operation === 'GetRecord') throw new ServiceError('AccessDeniedException', 'Not authorized', 403);
};

describe.each([
  ['may read', undefined],
  ['may only delete', refuseReads],
])('a soft delete by a role that %s', (_, intercept) => {
  test('fails for a record that is dated later, and works with a later eventTime', async () => {
    const { client } = await startClient({ intercept });
    await client.put({ id: 'a', at: T0 + DAY });
    await expect(client.delete('a')).rejects.toThrow(NOT_DELETED);
    await expect(client.delete('a', { eventTime: T0 + DAY })).rejects.toThrow('was not deleted');
    expect(await collect(client.ids())).toEqual(['a']);
    await client.delete('a', { eventTime: T0 + DAY + 1 });
    expect(await collect(client.ids())).toEqual([]);
  });

  test('fails for such a record also if it is only for the online store', async () => {
    const { client } = await startClient({ intercept });
    await client.put({ id: 'a', at: T0 + DAY });
    await expect(client.delete('a', { targetStores: ['OnlineStore'] })).rejects.toThrow(
      /^sessions\.delete\(\): the record was not deleted/,
    );
  });

  test('deletes an earlier record, and blocks older writes', async () => {
    const { client } = await startClient({ intercept });
    await client.put({ id: 'a', at: T0 - 60 });
    await client.delete('a');
    await client.put({ id: 'a', at: T0 - 30 });
    expect([await collect(client.ids()), await collect(client.ids({ includeSoftDeleted: true }))]).toEqual([[], ['a']]);
  });

  test('leaves every other record, also one whose identifier is alike', async () => {
    const { client } = await startClient({ intercept });
    await client.putMany(['a', 'A', 'ab', 'b'].map((id) => ({ id, at: T0 - 60 })));
    await client.delete('a');
    expect((await collect(client.ids())).sort()).toEqual(['A', 'ab', 'b']);
  });

  test('works for a missing record, and can be repeated', async () => {
    const { client, store } = await startClient({ intercept });
    await client.delete('a');
    store.clock.advance(Ttl.seconds(1));
    await expect(client.delete('a')).resolves.toBeUndefined();
  });

  test('fails if AWS compares whole seconds and so keeps the record', async () => {
    const { client } = await startClient({ intercept, assumptions: { eventTimePrecision: 'seconds' } });
    await client.put({ id: 'a', at: T0 });
    await expect(client.delete('a')).rejects.toThrow(NOT_DELETED);
  });

  test('leaves the online record alone if it is only for the offline store', async () => {
    const { client } = await startClient({ intercept });
    await client.put({ id: 'a', at: T0 - 60 });
    await client.delete('a', { targetStores: ['OfflineStore'] });
    await client.delete('a', { targetStores: ['OfflineStore'], eventTime: T0 - 120 });
    expect(await collect(client.ids())).toEqual(['a']);
  });

  test('keeps to its targetStores', async () => {
    const { client, calls } = await startClient({ intercept });
    await client.delete('a', { targetStores: ['OnlineStore'] });
    const deletions = calls.filter(({ operation }) => operation === 'DeleteRecord').map(({ input }) => input);
    expect(deletions.at(-1).DeletionMode).toBe('SoftDelete');
    expect(deletions.map(({ TargetStores }) => TargetStores)).toEqual(deletions.map(() => ['OnlineStore']));
  });
});

test('a role that may read sends no hard delete, and no marker for a record that stays', async () => {
  const { client, calls } = await startClient();
  await client.putMany([
    { id: 'old', at: T0 - 60 },
    { id: 'future', at: T0 + DAY },
  ]);
  await client.delete('old');
  expect((await rejection(client.delete('future'))).message).toContain("the record's (2026-03-02T00:00:00.000Z)");
  await expect(client.delete('future', { eventTime: T0 + DAY })).rejects.toThrow('was not deleted');
  expect(calls.slice(1).map(({ input, operation }) => input.DeletionMode ?? operation)).toEqual([
    'GetRecord',
    'SoftDelete',
    'GetRecord',
    'GetRecord',
  ]);
});

test('a record that maxAge hides is checked too', async () => {
  const { client } = await startClient({ props: { maxAge: Ttl.hours(1) } });
  await client.put({ id: 'a', at: T0 - DAY });
  await expect(client.delete('a', { eventTime: T0 - 2 * DAY })).rejects.toThrow('was not deleted');
});

test('a read that still returns the deleted record is repeated', async () => {
  let staleReads = 2;
  const Record = [{ FeatureName: 'at', ValueAsString: `${T0}` }];
  const { client } = scriptedClient(({ DeletionMode }) => (!DeletionMode && staleReads-- > 0 ? { Record } : {}));
  await expect(client.delete('a', { eventTime: T0 + 0.5 })).resolves.toBeUndefined();
  expect(staleReads).toBe(-1);
});

test.each([
  ['may read', 'ValidationError'],
  ['may only delete', 'AccessForbidden'],
])('a group with no online store still gets its marker from a role that %s', async (_, readError) => {
  const { client, send } = scriptedClient(({ DeletionMode }) => {
    if (DeletionMode === 'SoftDelete') return {};
    throw new ServiceError(DeletionMode ? 'ValidationError' : readError, 'The group has no online store.');
  });
  await client.delete('a');
  expect(send.mock.lastCall![0].input.DeletionMode).toBe('SoftDelete');
});

test('a check that fails for another reason fails the call', async () => {
  const { client, send } = scriptedClient(() => Promise.reject(new ServiceError('InternalFailure', 'Down', 500)));
  await expect(client.delete('a')).rejects.toThrow('Down');
  expect(send).toHaveBeenCalledTimes(1);
});

describe('the hard delete with which a role that may not read checks the time', () => {
  function refusedWith(failure: Error) {
    return scriptedClient(({ DeletionMode }) => {
      if (!DeletionMode) refuseReads({ operation: 'GetRecord' });
      if (DeletionMode === 'HardDelete') throw failure;
      return {};
    });
  }

  test.each([
    ['ValidationException', 'Refused.'],
    ['ValidationError', 'The EventTime is too early.'],
    ['ValidationError', 'The event time is too early.'],
  ])('was too early if it fails with %s: %s', async (name, text) => {
    const failure = new ServiceError(name, text);
    const { message, cause } = await rejection(refusedWith(failure).client.delete('a'));
    expect([message, cause]).toEqual([expect.stringContaining("later than the record's. To delete it"), failure]);
  });

  test('stops the soft delete if it fails for another reason', async () => {
    const failure = new ServiceError('InternalFailure', 'Down', 500);
    const { client, send } = refusedWith(failure);
    expect(await rejection(client.delete('a'))).toBe(failure);
    expect(send.mock.lastCall![0].input.DeletionMode).toBe('HardDelete');
  });
});

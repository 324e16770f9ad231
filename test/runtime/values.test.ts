import fc from 'fast-check';
import { FeatureType } from '../../lib/runtime';
import { NOW, record, rejection, retyped, SCHEMA, scriptedClient, startClient, T0 } from './fixture';

test.each([
  [FeatureType.FRACTIONAL, '1772323200.25'],
  [FeatureType.STRING, '2026-03-01T00:00:00.250Z'],
])('every form of an event time is written as a %s requires', async (at, stored) => {
  const { client, raw } = await startClient({ features: retyped({ at }) });
  const forms = [new Date(NOW.getTime() + 250), T0 + 0.25, '2026-02-28 18:30:00.25-05:30'];
  for (const [index, form] of forms.entries()) {
    await client.put({ id: `${index}`, at: form });
    expect(await raw.read(`${index}`)).toEqual({ id: `${index}`, at: stored });
  }
});

test('null and undefined are left out, and zero and empty text are kept', async () => {
  const { client } = await startClient();
  await client.put({ id: 'a', at: NOW, clicks: null, score: undefined });
  await client.put({ id: 'b', at: NOW, clicks: 0, score: 0, note: '' });
  expect((await client.get('a'))?.values).toStrictEqual({ id: 'a', at: T0 });
  expect((await client.get('b'))?.values).toStrictEqual({ id: 'b', at: T0, clicks: 0, score: 0, note: '' });
});

test('a row of text, as from a CSV file, is written like the typed one', async () => {
  const { client } = await startClient();
  await client.put({ id: 7, at: `${T0}`, clicks: ' 042', score: '1.50 ' });
  expect((await client.get('7'))?.values).toEqual({ id: '7', at: T0, clicks: 42, score: 1.5 });
});

test.each([
  [{ clicks: '', score: ' ' }, {}],
  [
    { clicks: '3.0', score: 2n },
    { clicks: 3, score: 2 },
  ],
  [{ clicks: '-3.' }, { clicks: -3 }],
  [{ clicks: '.0' }, { clicks: 0 }],
  [{ clicks: '1.5E+3' }, { clicks: 1_500 }],
  [{ clicks: '300e-2' }, { clicks: 3 }],
  [{ clicks: '9007199254740993.00' }, { clicks: 9007199254740993n }],
  [
    { clicks: '3\r', note: 'a\tb' },
    { clicks: 3, note: 'a\tb' },
  ],
])('the cells %p are written as %p', async (cells, values) => {
  const { client } = await startClient();
  await client.put({ id: 'a', at: T0, ...cells });
  expect((await client.get('a'))?.values).toStrictEqual({ id: 'a', at: T0, ...values });
});

test('any value survives the round trip', async () => {
  const { client } = await startClient();
  let at = T0;
  const oneLine = fc.string({ unit: 'binary' }).filter((text) => !/[\n\r\u0085\u2028\u2029]/.test(text));
  const values = fc.record({
    id: oneLine.filter((id) => id !== ''),
    clicks: fc.oneof(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.maxSafeInteger().map(BigInt)),
    score: fc.double({ noNaN: true, noDefaultInfinity: true }).map((score) => score + 0),
    note: oneLine,
  });
  await fc.assert(
    fc.asyncProperty(values, async (one) => {
      await client.put({ ...one, at: ++at });
      const clicks = Number.isSafeInteger(Number(one.clicks)) ? Number(one.clicks) : one.clicks;
      expect((await client.get(one.id))?.values).toEqual({ ...one, clicks, at });
    }),
  );
});

test.each([
  [{ at: T0 * 1_000 }, 'at is 1772323200000, which looks like milliseconds'],
  [{ at: '2026-01-02 03:04:05' }, 'at is "2026-01-02 03:04:05", which has no time zone'],
  [{ at: '2026-02-30T00:00:00Z' }, 'at is "2026-02-30T00:00:00Z", which is not a date and time that exists'],
  [{ at: new Date(NaN) }, 'at is Invalid Date'],
  [{ at: undefined }, 'at is missing'],
  [{ id: null }, 'id is missing, but identifies the record'],
  [{ id: '' }, 'id is empty'],
  [{ id: 'x'.repeat(2_049) }, 'takes 2049 bytes'],
  [{ score: NaN }, 'score is NaN, but the feature is Fractional'],
  [{ score: -Infinity }, 'score is -Infinity'],
  [{ score: 'N/A' }, 'score is "N/A"'],
  [{ clicks: '3.5' }, 'clicks is "3.5"'],
  [{ clicks: '3.00000000000000000001' }, 'but the feature is Integral'],
  [{ clicks: '1e-1' }, 'but the feature is Integral'],
  [{ clicks: '1e19' }, 'fits 64 bits'],
  [{ clicks: '.' }, 'but the feature is Integral'],
  [{ at: '' }, 'at is ""'],
  [{ note: 'a\nb' }, 'note has a line break (U+000A) at position 1'],
  [{ note: 'a\r' }, 'U+000D'],
  [{ note: '\u0085' }, 'U+0085'],
  [{ note: '\u2028' }, 'U+2028'],
  [{ id: 'a\u2029' }, 'id has a line break (U+2029)'],
  [{ clicks: NaN }, 'clicks is NaN, but the feature is Integral'],
  [{ clicks: 1.5 }, 'clicks is 1.5, but the feature is Integral. Round it.'],
  [{ clicks: 2 ** 53 }, 'clicks is 9007199254740992, which is too large for a number to hold exactly'],
  [{ clicks: 2n ** 63n }, 'clicks is 9223372036854775808n, but the feature is Integral'],
  [{ clicks: true }, 'clicks is true, but Feature Store has no boolean type. Write 1.'],
  [{ note: false }, 'note is false, but Feature Store has no boolean type. Write "false".'],
  [{ note: NaN }, 'note is NaN, but the feature is a String'],
  [{ note: { a: 1 } }, 'note is { a: 1 }, but the feature is a String'],
  [{ note: '😀'.slice(0, 1) }, 'half of a surrogate pair'],
  [{ note: 'é'.repeat(180_000) }, 'but at most 358400 are allowed. Its largest value is note'],
  [{ clix: 1 }, '"clix" (1) is not a feature. Remove it, or add it to the schema.'],
  [{ Clicks: 1 }, 'Write "clicks".'],
  [{ clicks: 1.5, score: NaN }, 'g.put(): 2 problems'],
])('bad record %# is refused by feature and value', async (values, text) => {
  const { client, send } = scriptedClient(() => ({}));
  await expect(client.put({ id: 'a', at: T0, ...values } as never)).rejects.toThrow(text);
  expect(send).not.toHaveBeenCalled();
});

test('only a feature that may have no value gets the advice to leave it out', async () => {
  const { client } = scriptedClient(() => ({}));
  const ADVICE = 'If there is no value, leave it out.';
  await expect(client.put({ id: 'a', at: T0, score: NaN })).rejects.toThrow(ADVICE);
  for (const values of [{ id: NaN }, { clicks: 1.5 }]) {
    expect((await rejection(client.put({ id: 'a', at: T0, ...values } as never))).message).not.toContain(ADVICE);
  }
});

test('a live feature that the schema lacks breaks no read', async () => {
  const { client, raw } = await startClient({ props: { features: SCHEMA.features.slice(0, 2) } });
  await raw.put({ id: 'a', at: T0, clicks: 1 });
  expect((await client.get('a'))?.values).toEqual({ id: 'a', at: T0 });
  expect((await client.getMany(['a']))[0]?.values).toEqual({ id: 'a', at: T0 });
});

test("other writers' collections and NaN break no read", async () => {
  const Record = [...record({ id: 'a', score: NaN }), { FeatureName: 'vector', ValueAsStringList: ['1'] }];
  expect((await scriptedClient(() => ({ Record })).client.get('a'))?.values).toEqual({ id: 'a', score: NaN });
});

test('a stored value of another type than the schema says is an error, not a guess', async () => {
  const { client, raw } = await startClient({ props: { features: retyped({ note: FeatureType.INTEGRAL }) } });
  await raw.put({ id: 'a', at: T0, note: 'hi' });
  await expect(client.get('a')).rejects.toThrow(
    'sessions.get("a"): note is stored as "hi", which is not a valid Integral',
  );
  await expect(client.getMany(['b', 'a'])).rejects.toMatchObject({ failures: [{ index: 1, code: 'InvalidRecord' }] });
});

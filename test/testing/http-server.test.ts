import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { range, startGroup } from './fixture';

const CREATE = { 'x-amz-target': 'SageMaker.CreateFeatureGroup' };

test.each<[string, string, string, Record<string, string>?]>([
  ['/BatchGetRecord', '{"Identifiers":', 'a body that is a JSON object'],
  ['/BatchGetRecord', '[]', 'a body that is a JSON object'],
  ['/BatchGetRecord', 'null', 'a body that is a JSON object'],
  ['/BatchGetRecord', '{"Identifiers":"a"}', 'Identifiers is "a", but must be a list'],
  ['/BatchGetRecord', '{"Identifiers":[null]}', 'Identifiers[0] is null'],
  ['/BatchWriteRecord', '{"Entries":[{"FeatureGroupName":"g","Record":[{"ValueAsString":1}]}]}', 'must be text'],
  ['/FeatureGroup/sessions/ListRecords', '{"Filter":"x"}', 'does not support Filter'],
  ['/FeatureGroup/sessions/ListRecords', '{"MaxResults":1.5}', 'a whole number'],
  ['/FeatureGroup/%E0%A4/ListRecords', '{}', 'a valid URL'],
  ['/', '{"constructor":1}', 'does not support constructor', CREATE],
  ['/', '{"FeatureDefinitions":null}', 'at least one feature', CREATE],
  ['/', '{}', 'has no toString', { 'x-amz-target': 'SageMaker.toString' }],
])('POST %s %s is a 400 that says why', async (path, body, message, headers = {}) => {
  const { store, get } = await startGroup();
  const response = await fetch(store.endpoint + path, { method: 'POST', body, headers });
  expect([response.status, await response.json()]).toMatchObject([400, { Message: expect.stringContaining(message) }]);
  expect((await get('a')).$metadata.httpStatusCode).toBe(200);
});

test.each([
  ['announced', { 'content-length': 2 ** 40 }, 1],
  ['sent in chunks', {}, 33 * 2 ** 20],
])('an oversized body that is %s is refused before it ends', async (_, headers, bytes) => {
  const { store } = await startGroup();
  const sending = request(`${store.endpoint}/BatchWriteRecord`, { method: 'POST', headers }).on('error', () => {});
  sending.write(Buffer.alloc(bytes, ' '));
  const [response] = await once(sending, 'response');
  expect([response.statusCode, await text(response)]).toEqual([413, expect.stringContaining('over 32 MB')]);
  sending.destroy();
});

test('a read can name 2,500 long features in its URL', async () => {
  const { get } = await startGroup();
  const FeatureNames = range(2_500).map((name) => name.padEnd(64, 'x'));
  await expect(get('a', { FeatureNames })).rejects.toThrow('sessions has no feature');
});

test.each<[Record<string, string>, number]>([
  [{ host: 'shop.example' }, 403],
  [{ host: '127.0.0.1.shop.example:80' }, 403],
  [{ host: 'shop.example.localhost.example' }, 403],
  [{ host: 'shop.example', origin: 'http://shop.example' }, 403],
  [{ origin: 'https://shop.example' }, 403],
  [{ origin: 'http://127.0.0.1:1' }, 403],
  [{ origin: 'null' }, 403],
  [{ host: 'LocalHost:4577' }, 200],
  [{ host: 'localhost:4577', origin: 'http://localhost:4577' }, 200],
])('a request with the headers %j gets %i, and only then changes the store', async (more, status) => {
  const { store } = await startGroup();
  const headers = { 'x-amz-target': 'SageMaker.DeleteFeatureGroup', ...more };
  const sending = request(store.endpoint, { method: 'POST', headers }).end('{"FeatureGroupName":"sessions"}');
  const [response] = await once(sending, 'response');
  expect([response.statusCode, /Host|Origin/.test(await text(response))]).toEqual([status, status === 403]);
  const listing = await fetch(`${store.endpoint}/FeatureGroup/sessions/ListRecords`, { method: 'POST' });
  expect(listing.ok).toBe(status === 403);
});

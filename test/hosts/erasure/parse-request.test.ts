import { parseRequest } from '../../../lib/hosts/enforcer/erasure/parse-request';
import { REQUEST } from './scripted-run';

const parse = (changes: object) =>
  parseRequest(Buffer.from(JSON.stringify({ ...REQUEST, ...changes })), ['user', 'device', 'not a name']);

test('spaces around the reference, whole numbers and repeats are read', () => {
  expect(parse({ reference: ' DSAR-1 ', subject: 'device', identifiers: ['007', 7, '7'] })).toEqual({
    reference: 'DSAR-1',
    subject: 'device',
    identifiers: ['007', '7'],
  });
});

test.each(['[]', 'null', '{"formatVersion":'])('%s is no request', (text) => {
  expect(parseRequest(Buffer.from(text), ['user'])).toEqual({
    identifiers: [],
    problem: 'It is not a JSON object in UTF-8.',
  });
});

test.each<[object, string]>([
  [{ formatVersion: '1' }, 'Its formatVersion must be the number 1.'],
  [{ dryRun: true }, 'It may have only formatVersion, reference, subject, identifiers.'],
  [{ identifiers: [] }, 'Its identifiers must be a list of one or more.'],
  [{ identifiers: 'ann' }, 'Its identifiers must be a list of one or more.'],
  [{ identifiers: undefined }, 'Its identifiers must be a list of one or more.'],
  [{ identifiers: [null] }, 'Its identifier number 1 must be a string.'],
  [{ identifiers: ['ann', 2 ** 53] }, 'Its identifier number 2 must be a string.'],
  [{ identifiers: ['ann', 'bob', ''] }, 'Its identifier number 3 is empty. Fill it in, or remove it.'],
])('with %j it keeps its reference and subject, and no identifier', (changes, problem) => {
  expect(parse(changes)).toEqual({ reference: 'DSAR-1', subject: 'user', identifiers: [], problem });
});

test.each(['ann', 'not a name', ['user'], undefined])('the subject %j is not kept', (subject) => {
  expect(parse({ subject })).toEqual({
    reference: 'DSAR-1',
    identifiers: [],
    problem: expect.stringMatching(/^Its subject must be one of: user, device/),
  });
});

test.each<[object, string]>([
  [{ reference: 42 }, 'must be 1 to 100'],
  [{ reference: 'for Ann Lee', identifiers: ['Ann Lee'] }, 'holds one of the identifiers'],
  [{ reference: 'for ann@example.com', identifiers: 'bob, ann@example.com' }, 'holds one of the identifiers'],
  [{ reference: 'ann', identifiers: [{ id: 'ann' }] }, 'holds one of the identifiers'],
])('the reference of %j is not kept', (changes, text) => {
  expect(parse(changes)).toEqual({
    subject: 'user',
    identifiers: [],
    problem: expect.stringContaining(`Its reference ${text}`),
  });
});

test('nor is one that has an identifier from a member with a wrong name', () => {
  expect(parse({ reference: 'bob', ids: ['bob'] }).reference).toBeUndefined();
});

test('the other members of a refused request do not hide its reference', () => {
  expect(parse({ reference: 'device 1', subject: 'device', identifiers: 'ann' }).reference).toBe('device 1');
});

test('over 1,000,000 identifiers are refused', () => {
  expect(parse({ identifiers: [...Array(1_000_001).keys()] }).problem).toContain('over 1,000,000');
});

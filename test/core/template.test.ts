import { createOnlyDifferences } from '../../lib/core/create-only';
import { evaluate, evaluateCondition, type Names } from '../../lib/core/intrinsics';
import { mappingValue, parameterValue } from '../../lib/core/template';
import { Unknown } from '../../lib/core/unknown';
import { TemplateNames } from '../../lib/testing/template-names';

test.each<[object, unknown, unknown]>([
  [{ Type: 'Number', Default: 30 }, undefined, '30'],
  [{ Type: 'Number', Default: 30 }, 7, '7'],
  [{ Type: 'String', Default: 'a' }, '', ''],
  [{ Type: 'String' }, '30,90', '30,90'],
  [{ Type: 'String' }, undefined, undefined],
  [{ Type: 'CommaDelimitedList', Default: '30, 90' }, undefined, ['30', '90']],
  [{ Type: 'List<Number>', Default: 30 }, undefined, ['30']],
  [{ Type: 'AWS::SSM::Parameter::Value<String>', Default: '/ttl' }, undefined, undefined],
  [{ Type: 'AWS::SSM::Parameter::Value<List<String>>', Default: '/ttl' }, '1,2', ['1', '2']],
  [{ Type: 'AWS::SSM::Parameter::Name', Default: '/ttl' }, undefined, '/ttl'],
])('the parameter %j, given %j, is %j', (definition, given, value) => {
  expect(parameterValue(definition, given)).toEqual(value);
});

test.each([
  { 'Fn::Select': [0, '30,90'] },
  { 'Fn::Select': [2, ['30', '90']] },
  { 'Fn::Join': ['-', 'text'] },
  { 'Fn::Split': [',', ['a']] },
])('the invalid call %j is unknown', (call) => {
  expect(evaluate(call, {} as Names)).toBeInstanceOf(Unknown);
});

test('a mapping has only its own keys', () => {
  const template = { Mappings: { Ttl: { prod: { days: 30 } } } };
  expect(mappingValue(template, ['Ttl', 'prod', 'days'])).toBe(30);
  expect(mappingValue(template, ['Ttl', 'constructor', 'name'])).toBeUndefined();
});

test.each<[string, object]>([
  ['RecordIdentifierFeatureName', { RecordIdentifierFeatureName: 'other' }],
  ['EventTimeFeatureName', { EventTimeFeatureName: 'other' }],
  ['Description', { Description: 'other' }],
  ['RoleArn', { RoleArn: 'other' }],
  ['OnlineStoreConfig.EnableOnlineStore', { OnlineStoreConfig: { EnableOnlineStore: true } }],
  ['OnlineStoreConfig.SecurityConfig', { OnlineStoreConfig: { SecurityConfig: { KmsKeyId: 'key' } } }],
  ['OnlineStoreConfig.StorageType', { OnlineStoreConfig: { StorageType: 'InMemory' } }],
  ['OfflineStoreConfig', { OfflineStoreConfig: { S3StorageConfig: { S3Uri: 's3://b' } } }],
])('%s is create-only', (path, declared) => {
  expect(createOnlyDifferences({}, declared).map((edit) => edit.path)).toEqual([path]);
});

test('a default that is written out, and a TTL, are not create-only differences', () => {
  const OnlineStoreConfig = { StorageType: 'Standard', TtlDuration: { Unit: 'Days', Value: 1 } };
  expect(createOnlyDifferences({}, { Description: '', OnlineStoreConfig })).toEqual([]);
});

test('a Condition key refers to a condition only where a condition is expected', () => {
  const names = { condition: () => true } as unknown as Names;
  expect(evaluate({ Parameters: { Condition: 'new' } }, names)).toEqual({ Parameters: { Condition: 'new' } });
  expect(evaluateCondition({ Condition: 'IsProd' }, names)).toBe(true);
  expect(evaluateCondition({ 'Fn::Not': [{ Condition: 'IsProd' }] }, names)).toBe(false);
});

describe('the resolver', () => {
  const resolver = new TemplateNames(
    {
      Conditions: {
        Yes: { 'Fn::Equals': ['a', 'a'] },
        No: { 'Fn::Not': [{ Condition: 'Yes' }] },
        Alias: { Condition: 'No' },
        Loop: { 'Fn::Not': [{ Condition: 'Loop' }] },
        Text: 'true',
      },
      Outputs: {
        Off: { Value: 1, Condition: 'Alias', Export: { Name: 'days' } },
        On: { Value: 90, Condition: 'Yes', Export: { Name: 'days' } },
        Perhaps: { Value: 1, Condition: 'Loop', Export: { Name: 'perhaps' } },
      },
    },
    new Map(),
  );

  test('follows a condition that names another', () => expect(resolver.condition('Alias')).toBe(false));

  test.each(['Loop', 'Text', 'Missing'])('does not guess the condition %s', (name) => {
    expect(resolver.condition(name)).toBeInstanceOf(Unknown);
  });

  test('gives an output or an export only if its condition holds', () => {
    expect([resolver.output('Off'), resolver.exported('days')]).toEqual([undefined, 90]);
    expect(resolver.exported('perhaps')).toBeInstanceOf(Unknown);
  });
});

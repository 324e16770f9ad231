import { SageMaker } from '@aws-sdk/client-sagemaker';
import { reconcileFeatureMetadata } from '../../lib/operations/reconcile/feature-metadata';
import { reconcileTags } from '../../lib/operations/reconcile/tags';
import { answeredBy, awsError } from '../support/in-process';

const pairs = (map: object) => Object.entries(map).map(([Key, Value]) => ({ Key, Value }));

let calls: [string, any][];
let answer: (operation: string, input: any) => unknown;
const sagemaker = answeredBy(new SageMaker(), (operation, input) => {
  calls.push([operation, { ...input }]);
  return answer(operation, input);
});
beforeEach(() => ([calls, answer] = [[], () => ({})]));

describe('tags', () => {
  const writes = () => calls.filter(([operation]) => operation !== 'ListTags');

  test('are not listed if none were ever declared', async () => {
    await reconcileTags(sagemaker, 'arn');
    expect(calls).toEqual([]);
  });

  test('are read from every page, and removed before others are added', async () => {
    answer = (operation, { NextToken }) =>
      NextToken
        ? { Tags: pairs({ old: 'x', same: 'x', theirs: 'x' }) }
        : { Tags: pairs({ edited: 'x' }), NextToken: '1' };
    const declared = pairs({ same: 'x', edited: 'y', added: 'y' });
    await reconcileTags(sagemaker, 'arn', declared, pairs({ old: 'x', neverArrived: 'x', same: 'x', edited: 'x' }));
    expect(calls[0][1].ResourceArn).toBe('arn');
    expect(writes()).toEqual([
      ['DeleteTags', { ResourceArn: 'arn', TagKeys: ['old'] }],
      ['AddTags', { ResourceArn: 'arn', Tags: pairs({ edited: 'y', added: 'y' }) }],
    ]);
  });

  test('can be the first to be added, or the last to be removed', async () => {
    await reconcileTags(sagemaker, 'arn', pairs({ team: 'x' }));
    answer = () => ({ Tags: pairs({ team: 'x' }) });
    await reconcileTags(sagemaker, 'arn', undefined, pairs({ team: 'x' }));
    expect(writes().map(([operation]) => operation)).toEqual(['AddTags', 'DeleteTags']);
  });

  test('with an empty value match a live tag that has none', async () => {
    answer = () => ({ Tags: [{ Key: 'flag' }] });
    await reconcileTags(sagemaker, 'arn', pairs({ flag: '' }));
    expect(writes()).toEqual([]);
  });
});

describe('feature metadata', () => {
  const UPDATE = 'UpdateFeatureMetadata';
  const DESCRIBE = 'DescribeFeatureMetadata';
  const names = ['a', 'b', 'c', 'd'];
  const target = {
    sagemaker,
    name: 'g',
    features: names.map((FeatureName) => ({ FeatureName, FeatureType: 'String' })),
  };
  const ofB = (members: object) => ({ FeatureGroupName: 'g', FeatureName: 'b', ...members });
  const onB = (metadata?: object) => metadata && [{ FeatureName: 'b', ...metadata }];

  /** Rejects the removal of a parameter that a feature doesn't have. */
  function useLive(live: Record<string, { Description?: string; Parameters?: object }>): void {
    answer = (operation, { FeatureName, ParameterRemovals = [] }) => {
      const { Description, Parameters } = live[FeatureName];
      if (ParameterRemovals.some((key: string) => !(key in (Parameters ?? {})))) throw awsError('ValidationException');
      return { Description, Parameters: Parameters && pairs(Parameters) };
    };
  }

  test.each<[object | undefined, object | undefined, object]>([
    [undefined, { Description: 'New' }, { Description: 'New' }],
    [{ Description: 'Old' }, undefined, { Description: '' }],
    [undefined, { Parameters: { k: 'v' } }, { ParameterAdditions: pairs({ k: 'v' }) }],
    [{ Parameters: { constructor: 'v' } }, undefined, { ParameterRemovals: ['constructor'] }],
    [
      { Parameters: { old: 'v', kept: 'v' } },
      { Parameters: { new: 'v', kept: 'v' } },
      { ParameterAdditions: pairs({ new: 'v', kept: 'v' }), ParameterRemovals: ['old'] },
    ],
  ])('from %j to %j takes one call', async (before, wanted, members) => {
    const unchanged = { FeatureName: 'a', Description: 'Same' };
    await reconcileFeatureMetadata(target, [unchanged, ...(onB(wanted) ?? [])], [unchanged, ...(onB(before) ?? [])]);
    expect(calls).toEqual([[UPDATE, ofB(members)]]);
  });

  test('takes no call when none is declared', async () => {
    await reconcileFeatureMetadata(target);
    expect(calls).toEqual([]);
  });

  test('after a rejected removal, sends only what the live feature lacks', async () => {
    useLive({ b: { Description: 'Old', Parameters: { arrived: 'v', same: 'v', edited: 'x' } } });
    const wanted = { Description: 'New', Parameters: { same: 'v', edited: 'y' } };
    await reconcileFeatureMetadata(target, onB(wanted), onB({ Parameters: { arrived: 'v', neverArrived: 'v' } }));
    expect(calls.slice(1)).toEqual([
      [DESCRIBE, ofB({})],
      [UPDATE, ofB({ Description: 'New', ParameterAdditions: pairs({ edited: 'y' }), ParameterRemovals: ['arrived'] })],
    ]);
  });

  test('is read first from a rejection on, until a feature has its old parameters again', async () => {
    useLive({ a: {}, b: {}, c: { Parameters: { k: 'v' } }, d: { Parameters: { k: 'v' } } });
    const previous = names.map((FeatureName) => ({ FeatureName, Description: 'Old', Parameters: { k: 'v' } }));
    await reconcileFeatureMetadata(target, undefined, previous);
    expect(calls.map(([operation, { FeatureName }]) => `${operation.replace(/Feature.*/, '')} ${FeatureName}`)).toEqual(
      ['Update a', 'Describe a', 'Describe b', 'Describe c', 'Update c', 'Update d'],
    );
  });

  test.each([
    [awsError('ValidationException'), { Description: 'Old' }],
    [awsError('AccessDeniedException'), { Parameters: { k: 'v' } }],
  ])('%s when removing %j is thrown, with no further call', async (error, before) => {
    answer = () => Promise.reject(error);
    await expect(reconcileFeatureMetadata(target, [], onB(before))).rejects.toBe(error);
    expect(calls).toHaveLength(1);
  });
});

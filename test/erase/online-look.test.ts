import { answeredBy, awsError } from '../support/in-process';
import { onlineScene } from './online-scene';

// How an online store is searched, and when it can't be.

type Scene = Awaited<ReturnType<typeof onlineScene>>;

const readIds = ({ calls }: Scene): string[][] =>
  calls.flatMap(({ input }) => input.Identifiers?.map((one: any) => one.RecordIdentifiersValueAsString) ?? []);

test.each<[string, (group: any) => unknown, object]>([
  ['is missing', () => Promise.reject(awsError('ResourceNotFound')), { rules: ['group-missing'] }],
  [
    'is being deleted',
    (group) => ({ ...group, FeatureGroupStatus: 'Deleting' }),
    { rules: ['group-not-ready'], text: expect.stringContaining('Deleting') },
  ],
  [
    'has no online store',
    (group) => ({ ...group, OnlineStoreConfig: undefined }),
    { rules: [], progress: { inspection: { isAbsent: true, copies: [] } } },
  ],
  [
    'has the subject as a list',
    (group) => ({
      ...group,
      FeatureDefinitions: group.FeatureDefinitions.map((one: any) => ({ ...one, CollectionType: 'List' })),
    }),
    { rules: ['erasure-subject-unusable'], text: expect.stringContaining('is a List') },
  ],
])('a group that %s is not read, and is no pass', async (_, change, result) => {
  const { store, erase, calls } = await onlineScene();
  answeredBy(store.sagemaker, async (operation, input) => {
    const answer = await store.call(operation, input);
    return operation === 'DescribeFeatureGroup' ? change(answer) : answer;
  });
  expect([await erase(['ann']), calls]).toMatchObject([{ isClean: false, ...result }, []]);
});

test('a hold is seen even if the subject is misspelled', async () => {
  const { store, erase } = await onlineScene();
  const { FeatureGroupArn: ResourceArn }: any = await store.call('DescribeFeatureGroup', { FeatureGroupName: 'g' });
  await store.call('AddTags', { ResourceArn, Tags: [{ Key: 'cdk-feature-store-ttl:hold:LH-42', Value: '' }] });
  expect((await erase(['ann'], {}, ['onwer'])).progress.inspection.hold).toEqual({ references: ['LH-42'] });
});

test.each([
  [['id'], 3],
  [['owner'], 1],
])('the subjects %j are looked for in %i parts', async (attributes, parts) => {
  const { erase } = await onlineScene();
  expect((await erase(['007'], { workers: 3 }, attributes)).progress.phases[0].parts).toHaveLength(parts);
});

test('007 is an identifier like any other in a String feature', async () => {
  const { put, erase } = await onlineScene();
  await put('007');
  expect(await erase(['007'])).toMatchObject({ erased: 1, isClean: true });
});

test('by the record identifier, each person is read once, within the rate, and nobody else', async () => {
  const scene = await onlineScene();
  await scene.put('other');
  const people = [...'abcdefghijkl'];
  await scene.erase(people, { erases: false, workers: 4, rate: 8 });
  expect([readIds(scene).flat().sort(), readIds(scene).map(({ length }) => length)]).toEqual([
    people,
    Array(6).fill(2),
  ]);
  expect(scene.calls.filter(({ input }) => input.MaxResults).map(({ input }) => input.MaxResults)).toEqual([8]);
});

test('the listing then has the whole rate', async () => {
  const { put, erase, clock } = await onlineScene();
  for (let index = 0; index < 40; index++) await put(`other-${index}`);
  const start = clock.now();
  expect((await erase(['ann'], { erases: false, workers: 4, rate: 8 })).read).toBe(40);
  expect(clock.now() - start).toBeLessThanOrEqual(5_000);
});

test('a look between the first and the last has read no list', async () => {
  const { erase } = await onlineScene();
  expect((await erase(['ann'], { isInterim: true })).read).toBe(0);
});

test.each(['id', 'owner'])('a record that cannot be read, with the subject %s, is not a pass', async (attribute) => {
  const { put, erase, hooks } = await onlineScene();
  await put('ann', { owner: 'ann' });
  const error = {
    FeatureGroupName: 'g',
    RecordIdentifierValueAsString: 'ann',
    ErrorCode: 'ValidationError',
    ErrorMessage: 'ann',
  };
  hooks.after = (operation, answer) =>
    operation === 'BatchGetRecord' ? { ...answer, Records: [], Errors: [error] } : answer;
  expect(await erase(['ann'], {}, [attribute])).toMatchObject({
    isClean: false,
    text: expect.stringContaining('in 1 record (ValidationError).'),
  });
});

test.each([
  ['the first page', 1, 'ValidationError', 60_000],
  ['a token that is new', 2, 'ValidationError', 60_000],
  ['a stored token, for another reason than its age', 2, 'AccessDeniedException', 500],
])('a listing does not start again if AWS refuses %s', async (_, failing, name, stepMs) => {
  const { put, erase, hooks } = await onlineScene();
  for (let index = 0; index < 6; index++) await put(`order-${index}`);
  let listings = 0;
  hooks.before = (operation) => operation === 'ListRecords' && ++listings === failing && Promise.reject(awsError(name));
  await expect(erase(['ann'], { rate: 2, stepMs }, ['owner'])).rejects.toMatchObject({ name });
});

import { copy, declareBoth, newSchema, oldSchema } from '../../examples/docs/move-group';
import { EnforcementMode, Ttl, TtlEnforcer } from '../../lib';
import { FeatureGroupClient } from '../../lib/runtime';
import { DAY, EnforcerAccount } from '../enforcer/account';
import { glueKey } from '../operations/offline-scene';
import { collect } from '../runtime/fixture';
import { GROUP, newStack, resourcesOf, templateOf } from '../support/stacks';

test("the manual's move keeps each record's expiry, and the old group's records and history still go on time", async () => {
  const stack = newStack();
  declareBoth(stack, new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE }));
  const account = new EnforcerAccount();
  await account.deploy(stack);
  const [oldName, newName] = resourcesOf(templateOf(stack), GROUP).map(({ Properties }) => Properties.FeatureGroupName);
  const now = () => account.clock.now();
  const client: any = { send: ({ schema, input }: any) => account.store.call(schema[2], input) };
  const oldGroup = new FeatureGroupClient({ ...oldSchema, featureGroupName: oldName, client, now });
  const newGroup = new FeatureGroupClient({ ...newSchema, featureGroupName: newName, client, now });
  const runAfter = async (days: number) => {
    account.clock.advance(days * DAY);
    return account.run();
  };

  const event_time = new Date(now() - 10 * DAY);
  await oldGroup.put({ user_id: 'member', event_time, score: 3, email: 'a@example.com' });
  await oldGroup.put({ user_id: 'guest', event_time }, { ttl: Ttl.days(11) });
  await oldGroup.put({ user_id: 'long', event_time }, { ttl: Ttl.weeks(52) });
  const { OfflineStoreConfig }: any = await account.store.call('DescribeFeatureGroup', { FeatureGroupName: oldName });
  const [, bucketName, folder] = /^s3:\/\/([^/]+)\/(.*)data$/.exec(
    OfflineStoreConfig.S3StorageConfig.ResolvedOutputS3Uri,
  )!;
  account.s3.bucket(bucketName).put(glueKey(event_time.toISOString().slice(0, 13), 'rows', folder), 'rows');

  const originals = await collect(oldGroup.records());
  expect(await copy(oldGroup, newGroup)).toBe(3);
  expect(await collect(newGroup.records())).toEqual(
    originals.map(({ values: { email: _, ...values }, expiresAt }) => ({ values, expiresAt })),
  );

  await runAfter(0);
  await runAfter(4);
  expect([(await collect(newGroup.ids())).sort(), account.objects(folder).length]).toEqual([['long', 'member'], 1]);
  await runAfter(20);
  expect([await collect(oldGroup.ids()), await collect(newGroup.ids()), account.objects(folder).length]).toEqual([
    [],
    [],
    1,
  ]);
  await runAfter(60);
  expect(account.objects(folder)).toEqual([]);
});

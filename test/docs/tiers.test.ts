import { aws_iam as iam } from 'aws-cdk-lib';
import { addSessions, addTastes, tastesSchema, updateSession, writeTaste } from '../../examples/docs/tiers';
import { sessionsSchema } from '../../examples/shop/schema';
import { FeatureGroupClient } from '../../lib/runtime';
import { newStack, templateOf } from '../support/stacks';
import { startStore } from '../testing/fixture';

test("the manual's updates and vector work on the groups that it declares", async () => {
  const stack = newStack();
  addSessions(stack, new iam.Role(stack, 'Counter', { assumedBy: new iam.AccountRootPrincipal() }));
  addTastes(stack);
  const { store, runtime: client } = await startStore({ now: undefined });
  const loaded = store.loadTemplate(templateOf(stack));
  const sessions = new FeatureGroupClient({
    ...sessionsSchema,
    featureGroupName: loaded.featureGroupName('Sessions'),
    client,
  });
  const tastes = new FeatureGroupClient({
    ...tastesSchema,
    featureGroupName: loaded.featureGroupName('Tastes'),
    client,
  });

  await sessions.put({ user_id: 'u1', event_time: new Date(Date.now() - 60_000), clicks_1h: 3 });
  await updateSession(sessions);
  const { values, expiresAt } = (await sessions.get('u1'))!;
  expect([values.clicks_1h, Math.round(Number(expiresAt) / 1_000 - values.event_time)]).toEqual([4, 7 * 86_400]);

  const embedding = Float32Array.from({ length: 384 }, (_, index) => Math.sin(index));
  expect(await writeTaste(tastes, embedding)).toEqual([...embedding]);
});

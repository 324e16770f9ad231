import { Ttl } from '../../lib';
import { DAY } from '../enforcer/account';
import { Scene, SECRET, type Declared } from '../enforcer/scene';
import { glueKey } from '../operations/offline-scene';
import { runCommand, runForJson } from '../support/command';
import { N, S } from '../support/fake-table';

// An enforcer with a promise of 30 days, and the commands that judge it.

export const PROMISED: Declared = { days: { sessions: 22 }, goneWithin: 30 };
export const offline = (days: number) => ({ group: { offlineStore: { ttl: Ttl.days(days) } } });
export const ALL_STORES: Declared = { ...PROMISED, ...offline(26), table: { days: 22, kinds: ['session'] } };

export const command = (scene: Scene, ...args: string[]) => runForJson(scene.clock, [scene], args);
export const textOf = async (scene: Scene, ...args: string[]) => (await runCommand(scene.clock, [scene], args)).stdout;
export const promiseOf = async (scene: Scene, ...args: string[]) => {
  const { code, targets } = await command(scene, 'report', ...args);
  const { verdict, daysNotKept, daysNotProven } = targets[0].history.promise;
  return [code, verdict, ...[...daysNotKept, ...daysNotProven].map((day: string) => day.slice(5))];
};

export async function runDays(scene: Scene, days: number): Promise<Scene> {
  for (let day = 0; day < days; day++) await scene.runAfter(1);
  return scene;
}

/** Deployed on 1 January, with a run on each day until the 6th. */
export async function running(declared = PROMISED): Promise<Scene> {
  const scene = await Scene.with(declared);
  await scene.run();
  return runDays(scene, 5);
}

export async function addHistory(scene: Scene, ...ages: number[]): Promise<void> {
  const group: any = await scene.store.call('DescribeFeatureGroup', { FeatureGroupName: 'sessions' });
  const [, bucket, root] = /^s3:..([^/]+).(.*)data$/.exec(
    group.OfflineStoreConfig.S3StorageConfig.ResolvedOutputS3Uri,
  )!;
  for (const age of ages) {
    const hour = new Date(scene.clock.now() - age * DAY).toISOString().slice(0, 13);
    scene.s3.bucket(bucket).put(glueKey(hour, 'rows.parquet', root), Buffer.from('rows'));
  }
}

export const addItem = (scene: Scene, id: string, ageDays: number, kind = 'session') =>
  scene.tables
    .get('carts')!
    .put({ [SECRET + id]: { kind: S(kind), at: N(scene.clock.now() / 1_000 - ageDays * 86_400) } });

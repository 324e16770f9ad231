import { EnforcementMode } from '../../lib';
import { N, S } from '../support/fake-table';
import { DAY } from './account';
import { rulesOf, Scene, SECRET, type Declared } from './scene';

const withLimit = (days: number, more: Declared = {}): Declared => ({
  days: { sessions: days },
  table: { days, kinds: ['session'] },
  ...more,
});

/** A group and a table, which count the passes over all of their data. */
class Stores {
  readonly scans = { online: 0, table: 0 };

  constructor(readonly scene: Scene) {
    scene.runtime.beforeCall = ({ operation, input }) => {
      if (operation === 'ListRecords' && !input.NextToken) this.scans.online++;
      if (operation === 'Scan' && input.Segment === 0 && !input.ExclusiveStartKey) this.scans.table++;
    };
  }

  get table() {
    return this.scene.tables.get('carts')!;
  }

  /** A record and an item, which are set to live for `ttlDays`. */
  async write(id: string, ageDays: number, ttlDays = 90): Promise<void> {
    const at = Math.floor((this.scene.clock.now() - ageDays * DAY) / 1_000);
    await this.scene.write(id, ageDays, { ttlDays });
    this.table.put({ [SECRET + id]: { kind: S('session'), at: N(at), ttl: N(at + ttlDays * 86_400) } });
  }

  /** What has neither expired nor been deleted. */
  async left(): Promise<{ online: string[]; table: string[] }> {
    const live = [...this.table.items].filter(([, { ttl }]) => ttl.N * 1_000 > this.scene.clock.now());
    return { online: await this.scene.ids(), table: live.map(([id]) => id.slice(SECRET.length)).sort() };
  }
}

/** The limit of 30 days is in force, and a scan has just listed the data of these ages. */
async function afterScan(...ages: number[]): Promise<Stores> {
  const stores = new Stores(await Scene.settled(withLimit(30)));
  for (const age of ages) await stores.write(`aged-${age}`, age);
  await stores.scene.run();
  Object.assign(stores.scans, { online: 0, table: 0 });
  return stores;
}

test.each([false, true])(
  '90 days become 30 with at most 7 scans in a month, and all goes within a day (with a lasting finding: %p)',
  async (hasFinding) => {
    const scene = await Scene.settled(withLimit(90, { topic: {} }));
    const stores = new Stores(scene);
    const ages = Array.from({ length: 180 }, (_, index) => index / 2 + 0.25);
    for (const age of ages) await stores.write(String(age), age);
    if (hasFinding) await stores.write('future', -900);
    await scene.declare(withLimit(30, { topic: {} }));
    const totals = { online: 0, table: 0 };
    const firstSeen = new Map<string, number>();

    for (let day = 0; day <= 30; day++) {
      const reports = await scene.runAfter(day === 0 ? 0 : 1.0001);
      for (const { store, figures } of reports)
        totals[store as 'online'] += (figures?.deleted ?? 0) + (figures?.repaired ?? 0);
      const young = ages.filter((age) => age + day < (day < 3 ? 90 : 30)).map(String);
      const wanted = [...young, ...(hasFinding ? ['future'] : [])].sort();
      expect(await stores.left()).toEqual({ online: wanted, table: wanted });
      if (day >= 3) expect(reports.map(({ result }) => result)).toEqual(Array(2).fill(hasFinding ? 'finding' : 'pass'));
      for (const [key] of scene.objects('work/')) {
        firstSeen.set(key, firstSeen.get(key) ?? day);
        expect(day - firstSeen.get(key)!).toBeLessThan(7);
      }
    }
    expect(stores.scans).toEqual({ online: 6, table: 6 });
    // The first six expired by themselves, during the waiting period.
    expect(totals).toEqual({ online: 174, table: 174 });
    expect(scene.runtime.denied).toEqual([]);
    expect(scene.visibleText).not.toContain(SECRET);
  },
);

test('due data that was written again, or is gone, is left alone and is not counted', async () => {
  const stores = await afterScan(29.1, 29.2, 29.3, 20);
  const { scene, table } = stores;
  await stores.write('aged-29.1', 0);
  const gone = {
    FeatureGroupName: 'sessions',
    RecordIdentifierValueAsString: `${SECRET}aged-29.2`,
    DeletionMode: 'HardDelete',
  };
  await scene.store.call('DeleteRecord', { ...gone, EventTime: new Date(scene.clock.now()).toISOString() });
  table.items.delete(`${SECRET}aged-29.2`);

  const reports = await scene.runAfter(1);
  expect(await stores.left()).toEqual({ online: ['aged-20', 'aged-29.1'], table: ['aged-20', 'aged-29.1'] });
  expect(reports.map(({ result, figures }) => [result, figures!.deleted + figures!.repaired])).toEqual(
    Array(2).fill(['pass', 1]),
  );
  expect(stores.scans).toEqual({ online: 0, table: 0 });
});

test('a due item that has left the selection is not written', async () => {
  const stores = await afterScan(29.5);
  stores.table.items.get(`${SECRET}aged-29.5`).kind = S('user');
  await stores.scene.runAfter(1);
  expect((await stores.left()).table).toEqual(['aged-29.5']);
});

test('a longer limit saves the data in the list, and the list is removed', async () => {
  const stores = await afterScan(29.5);
  await stores.scene.declare(withLimit(60));
  await stores.scene.runAfter(1);
  expect(await stores.left()).toEqual({ online: ['aged-29.5'], table: ['aged-29.5'] });
  expect(stores.scene.objects('work/')).toEqual([]);
});

test('REPORT_ONLY saves the data in the list, and so does the wait after going back to ENFORCE', async () => {
  const stores = await afterScan(29.5);
  const { scene } = stores;
  const kept = { online: ['aged-29.5'], table: ['aged-29.5'] };
  expect(scene.objects('work/due/')).toHaveLength(2);
  await scene.declare(withLimit(30, { mode: EnforcementMode.REPORT_ONLY }));
  const reports = await scene.runAfter(1);
  expect([await stores.left(), reports.map(({ figures }) => figures?.backlog)]).toEqual([kept, [1, 1]]);

  await scene.declare(withLimit(30));
  await scene.runAfter(1);
  expect(await stores.left()).toEqual(kept);
  await scene.runAfter(3.1);
  expect(await stores.left()).toEqual({ online: [], table: [] });
});

test('the list of a target that was removed goes with the next run', async () => {
  const { scene } = await afterScan(29.5);
  expect(scene.objects('work/')).toHaveLength(2);
  await scene.declare({ targets: [] });
  await scene.run();
  expect(scene.objects('work/')).toEqual([]);
});

test('a list that is lost is not a pass, and the next run scans', async () => {
  const stores = await afterScan(29.5);
  const { scene } = stores;
  for (const [key] of scene.objects('work/')) for (const bucket of scene.s3.buckets.values()) bucket.delete(key);
  expect((await scene.runAfter(1)).map((report) => rulesOf(report)[0])).toEqual(['file-damaged', 'file-damaged']);
  await scene.runAfter(1);
  expect(await stores.left()).toEqual({ online: [], table: [] });
});

test('a soft-deleted identifier goes within a day of its limit, although its age is unknown', async () => {
  const scene = await Scene.settled();
  await scene.write('soft', 28.5);
  const EventTime = new Date(scene.clock.now() - 28.4 * DAY).toISOString();
  await scene.store.call('DeleteRecord', {
    FeatureGroupName: 'sessions',
    RecordIdentifierValueAsString: `${SECRET}soft`,
    EventTime,
  });
  const listed = [];
  for (const days of [0, 1, 1]) listed.push(await scene.runAfter(days).then(() => scene.ids('sessions', true)));
  expect(listed).toEqual([['soft'], ['soft'], []]);
});

test('lists of several files, and crashes between them, lose no entry and change no count', async () => {
  const stores = new Stores(await Scene.settled(withLimit(30, { workers: 1, rate: 100 })));
  const { scene } = stores;
  for (let id = 0; id < 4_500; id++) await stores.write(String(id), 29.5 - (id % 2));
  let chunks = 0;
  scene.runtime.beforeCall = ({ input, crash }) =>
    input.Key?.includes?.('work/due/') && ++chunks % 5 === 2 && crash(true);

  await scene.run();
  for (const left of [2_250, 0]) {
    const reports = await scene.runAfter(1);
    expect(reports.map(({ figures }) => figures!.deleted + figures!.repaired)).toEqual([2_250, 2_250]);
    expect(Object.values(await stores.left()).map(({ length }) => length)).toEqual([left, left]);
  }
});

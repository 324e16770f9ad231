import { MAX_BATCH_READS, MAX_DELETIONS } from '../../lib/core/quotas';
import { Ttl } from '../../lib/core/ttl';
import { OnlineRetention } from '../../lib/operations/retention/online/work';
import type { RetentionJob as Job } from '../../lib/operations/retention/job';
import { FakeClock } from '../support/fake-clock';
import { answeredBy, awsError, inProcessStore } from '../support/in-process';
import { runWork } from '../support/steps';
import { MemoryJournal } from './online-support';

const DAY = 86_400_000;
const LIMIT = 30 * 86_400;

/** A group with no TTL and one record of each age, and a store that runs one job on it. */
async function setUp(ages: number[], assumptions = {}) {
  const clock = new FakeClock();
  const { call, sagemaker, records } = inProcessStore(clock, { assumptions });
  const FeatureDefinitions = ['id', 'at'].map((FeatureName) => ({ FeatureName, FeatureType: 'String' }));
  const names = { FeatureGroupName: 'g', RecordIdentifierFeatureName: 'id', EventTimeFeatureName: 'at' };
  await call('CreateFeatureGroup', { ...names, FeatureDefinitions, OnlineStoreConfig: { EnableOnlineStore: true } });
  for (const age of ages) {
    const values = { id: String(age), at: new Date(clock.now() - age * DAY).toISOString() };
    const Record = Object.entries(values).map(([FeatureName, ValueAsString]) => ({ FeatureName, ValueAsString }));
    await call('PutRecord', { FeatureGroupName: 'g', Record });
  }
  const hooks: { before?: (operation: string, input: any) => unknown } = {};
  answeredBy(records, async (operation, input) => (await hooks.before?.(operation, input)) ?? call(operation, input));
  const store = new OnlineRetention({ sagemaker, records, name: 'g', ttl: Ttl.days(30), journal: new MemoryJournal() });

  /** Each step lasts a second, so at one record a second each chunk has one record. */
  async function run(changes: Partial<Job> = {}, inspected = {}, options = {}) {
    const job = {
      startedAt: clock.now(),
      limitSeconds: LIMIT,
      enforcedSeconds: LIMIT,
      mayRepair: false,
      scans: true,
      rate: 1,
      workers: 2,
      ...changes,
    };
    const { progress } = await runWork(store, job, clock, { stepMs: 1_000, ...options }, inspected);
    const { findings, figures } = store.summarize({
      ...progress,
      job: { ...job, schedule: { isEnforcing: true, intervalSeconds: 1, fullScanIntervalSeconds: 1 } },
    });
    return {
      phases: progress.phases.map(({ name, makesChanges, parts }: any) => `${name} ${makesChanges} ${parts.length}`),
      rules: findings.map(({ rule }) => rule),
      figures,
    };
  }
  const left = async () =>
    ((await call('ListRecords', { FeatureGroupName: 'g' })) as any).RecordIdentifiers.map(Number).sort(
      (a: number, b: number) => a - b,
    );
  return { clock, run, left, hooks };
}

test.each([
  ['a repair', { mayRepair: true }, {}, ['repair true 1', 'scan false 1', 'delete true 1'], [10]],
  ['no drift', { mayRepair: true }, { liveSeconds: LIMIT }, ['scan false 1', 'delete true 1'], [10]],
  ['an earlier start', { isResumed: true }, {}, ['scan false 1', 'delete true 1', 'check false 1'], [10]],
  ['no scan', { scans: false }, {}, [], [10, 40, 50, 60]],
  ['no group', {}, { unavailable: 'group-missing' }, [], [10, 40, 50, 60]],
  ['no limit in force', { enforcedSeconds: undefined }, {}, ['scan false 1'], [10, 40, 50, 60]],
  ['an earlier limit in force', { enforcedSeconds: 45 * 86_400 }, {}, ['scan false 1', 'delete true 1'], [10, 40]],
  ['nothing old enough', { enforcedSeconds: 90 * 86_400 }, {}, ['scan false 1'], [10, 40, 50, 60]],
])('the phases of a job with %s', async (_, job, inspection, phases, ages) => {
  const { run, left } = await setUp([10, 40, 50, 60]);
  expect([(await run(job, inspection)).phases, await left()]).toEqual([phases, ages]);
});

test.each([
  [LIMIT - 1, 'repair true 1'],
  [LIMIT, 'scan false 1'],
  [LIMIT + 1, 'scan false 1'],
])('while a shorter limit waits, a live TTL of %i seconds starts the job with: %s', async (liveSeconds, phase) => {
  const { run } = await setUp([10]);
  const { phases } = await run({ mayRepair: true, enforcedSeconds: 2 * LIMIT }, { liveSeconds });
  expect(phases[0]).toBe(phase);
});

test.each([
  ['the workers', { rate: 3 }, {}, 2, 3],
  ['the chunks', { rate: 6, workers: 8 }, {}, 4, 6],
  ['the rate', { rate: 3, workers: 8 }, {}, 3, 3],
  ['half of the read capacity', { rate: 100, workers: 8 }, { capacity: { read: 4, write: 100 } }, 2, 2],
  ['half of the write capacity', { rate: 4, workers: 8 }, { capacity: { read: 100, write: 4 } }, 2, 2],
])(
  'the parts are limited by %s, share one rate, and delete each record once',
  async (_, job, inspection, parts, rate) => {
    const { clock, run, left, hooks } = await setUp(Array.from({ length: 24 }, (_, index) => 40 + index));
    const times: number[] = [];
    hooks.before = (operation) => void (operation === 'DeleteRecord' && times.push(clock.now()));
    const { phases } = await run(job, inspection);
    expect([phases.at(-1), times.length, await left()]).toEqual([`delete true ${parts}`, 24, []]);
    expect(Math.round((24 - parts) / ((times.at(-1)! - times[0]) / 1_000))).toBe(rate);
  },
);

test('with a share of the quotas, the calls keep to that share, whatever the rate', async () => {
  const { clock, run, hooks } = await setUp(Array.from({ length: 800 }, (_, index) => 40 + index));
  const times: Record<string, number[]> = { ListRecords: [], BatchGetRecord: [], DeleteRecord: [] };
  hooks.before = (operation) => void times[operation].push(clock.now());
  await run({ rate: 9 }, {}, { quotaShare: 0.002, stepMs: 600_000 });
  const perSecond = (all: number[]) => (all.length - 1) / ((all.at(-1)! - all[0]) / 1_000);
  expect(perSecond(times.ListRecords)).toBeCloseTo(0.002 * MAX_BATCH_READS, 1);
  expect(perSecond(times.DeleteRecord) / (0.002 * MAX_DELETIONS)).toBeCloseTo(1, 1);
});

test('reading back keeps to that share too, when every deletion needs a read of its own', async () => {
  const { clock, run, hooks } = await setUp(Array.from({ length: 60 }, (_, index) => 40 + index));
  const reads: number[] = [];
  let isDeleting = false;
  hooks.before = (operation) => {
    if (operation === 'BatchGetRecord' && isDeleting) reads.push(clock.now());
    if (operation === 'DeleteRecord') throw ((isDeleting = true), awsError('ValidationError'));
  };
  await run({ rate: 9 }, {}, { quotaShare: 0.002, stepMs: 600_000 });
  expect((reads.length - 1) / ((reads.at(-1)! - reads[0]) / 1_000)).toBeCloseTo(0.002 * MAX_BATCH_READS, 1);
});

test('a repair waits 15 minutes for its update to show', async () => {
  const [quick, slow] = [await setUp([], { updateSeconds: 800 }), await setUp([], { updateSeconds: 1_000 })];
  expect((await quick.run({ mayRepair: true })).rules).toEqual(['ttl-drift-repaired']);
  expect((await slow.run({ mayRepair: true })).rules).toEqual(['ttl-repair-failed']);
});

test('a deletion is verified', async () => {
  const { run, hooks } = await setUp([40]);
  hooks.before = (operation) => (operation === 'DeleteRecord' ? {} : undefined);
  expect((await run()).rules).toContain('deletions-failed');
});

test('an expired token starts the scan again, and any other error ends it', async () => {
  const { run, hooks } = await setUp([10, 40]);
  hooks.before = (_, { NextToken }) => {
    if (!NextToken) return undefined;
    hooks.before = undefined;
    throw awsError('ValidationError');
  };
  expect((await run()).figures).toMatchObject({ deleted: 1, counts: { scanned: 2 } });
  hooks.before = () => Promise.reject(awsError('AccessDeniedException'));
  await expect(run()).rejects.toMatchObject({ name: 'AccessDeniedException' });
});

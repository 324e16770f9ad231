import fc from 'fast-check';
import { lifetimeOf, Ttl } from '../../lib/core/ttl';
import { toTtlDuration } from '../../lib/core/ttl-duration';
import { logLines } from '../support/fake-lambda';
import { sequences, TAG_SETS, TTLS, type Step, type World } from './draws';
import { NAME, Simulation, type Declared, type Run } from './simulation';

const SEED = Number(process.env.SEED ?? 1);

async function writeRecord({ byHand }: Simulation, id: string): Promise<void> {
  const values = { user_id: id, event_time: new Date().toISOString() };
  const Record = Object.entries(values).map(([FeatureName, ValueAsString]) => ({ FeatureName, ValueAsString }));
  await byHand('PutRecord', { FeatureGroupName: NAME, Record, TtlDuration: toTtlDuration(Ttl.weeks(52)) });
}

async function drift({ byHand }: Simulation, ttl: Ttl): Promise<void> {
  // Under one reading SageMaker refuses a removal, and then there is no drift.
  await byHand('UpdateFeatureGroup', {
    FeatureGroupName: NAME,
    OnlineStoreConfig: { TtlDuration: toTtlDuration(ttl) ?? {} },
  }).catch(() => {});
  jest.advanceTimersByTime(600_000);
}

/** A handler that always failed would be safe, so each failure needs a cause that no retry removes. */
function mayFail(run: Run, { outage, failure }: Step, { assumptions }: World): boolean {
  const isEndless = outage?.seconds === 3_600 && outage.kind !== 'url';
  return (
    isEndless ||
    failure === 'an update' ||
    (run.wanted.isNone && assumptions.emptyTtl !== 'removes') ||
    (run.hasCollections && assumptions.collectionAddition !== 'added')
  );
}

async function checkSequence(world: World, steps: Step[], statuses: Set<string>): Promise<void> {
  const simulation = new Simulation(world);
  const records: string[] = [];
  let extraFeatures = 0;
  let collections = 0;
  let wasEverUpgraded = false;
  let createdAt: number | undefined;

  for (const step of steps) {
    if (createdAt && step.drift !== undefined) await drift(simulation, TTLS[step.drift]);
    if (step.addsFeature) extraFeatures++;
    const { tier } = world;
    if (step.extends && tier === 'in-memory') collections++;
    const isUpgraded = step.extends && tier !== 'in-memory';
    wasEverUpgraded ||= isUpgraded;
    const declared: Declared = {
      ttl: TTLS[step.ttl],
      tags: TAG_SETS[step.tags],
      extraFeatures,
      tier,
      isUpgraded,
      collections,
    };
    const lifetimeBefore = simulation.group && lifetimeOf(simulation.group.ttl);
    const { status, runs } = await simulation.deploy(declared, step);
    const { group } = simulation;
    statuses.add(status);

    // The account has checked that each request got exactly one well-formed answer.
    expect(simulation.account.violations).toEqual([]);
    for (const run of runs) {
      expect(run).toMatchObject({ isInTime: true, ...(!run.reason && { isLive: true }) });
      if (!mayFail(run, step, world)) expect(run.reason).toBeUndefined();
    }

    if (/^(CREATE|UPDATE)_COMPLETE$/.test(status)) {
      // CloudFormation runs nothing for a group that wasn't edited, so drift then stays as it was.
      expect(lifetimeOf(group!.ttl)).toBe(runs.length > 0 ? lifetimeOf(declared.ttl) : lifetimeBefore);
      if (runs.length > 0) expect(Object.fromEntries(group!.tags)).toEqual(declared.tags);
      if (isUpgraded) expect(group!.storageType).toBe('Standard_V2');
      expect(group!.features.filter(({ CollectionType }) => CollectionType)).toHaveLength(collections);
      if (!createdAt) ({ createdAt } = group!);
      await writeRecord(simulation, String(records.push(String(records.length + 1))));
    }
    if (status === 'UPDATE_ROLLBACK_COMPLETE' && runs.length > 0) {
      expect(lifetimeOf(group!.ttl)).toBe(lifetimeOf(runs.at(-1)!.wanted));
    }

    if (!wasEverUpgraded) expect(group?.storageType).not.toBe('Standard_V2');
    expect(group?.createdAt).toBe(createdAt);
    for (const id of records) {
      const found = await simulation.byHand('GetRecord', { FeatureGroupName: NAME, RecordIdentifierValueAsString: id });
      expect(found.Record).toContainEqual(expect.objectContaining({ ValueAsString: id }));
    }
    // A stack in this state needs a person to repair it.
    if (status.endsWith('FAILED')) return;
  }
}

/** Checks random sequences of deployments, and returns the stack statuses that they reached. */
export async function checkSequences(numRuns: number): Promise<string[]> {
  const statuses = new Set<string>();
  await fc.assert(
    fc.asyncProperty(sequences, ({ world, steps }) => {
      logLines.length = 0;
      return checkSequence(world, steps, statuses);
    }),
    { seed: SEED, numRuns },
  );
  return [...statuses].sort();
}

import { holdFinding } from '../../../lib/core/legal-hold';
import { StoppedError } from '../../../lib/engine/stop';
import { readRequests } from '../../../lib/hosts/enforcer/erasure/intake';
import { ERASURE } from '../../../lib/hosts/enforcer/erasure/operation';
import { NO_LOOK } from '../../../lib/hosts/enforcer/erasure/store-history';
import { TargetFiles } from '../../../lib/hosts/enforcer/target-files';
import { CARTS, DAY, finding, rulesOf, ScriptedRun, START } from './scripted-run';

// What goes into a store's history, however the run ends.

const KEY = 'erase/table/carts';
const WATCHED = { ...NO_LOOK, quietSince: 0, isSettled: true };
const NOTHING = { found: 0, erased: 0, left: 0, isClean: true, wasAbsent: true, seen: '', findings: [] };
const LEFT = { found: 3, erased: 1, left: 2, isClean: false, wasAbsent: false };
const DONE = { state: { isDone: true } };
const AT_WORK = { state: { isDone: false }, claimedUntil: Infinity };
let scene: ScriptedRun;
beforeEach(() => void (scene = new ScriptedRun()));

const filesOf = () => new TargetFiles(scene.invocation, KEY, scene.run);

/** A run that looks for the requests a and b, beside the open request c. `result` is that of a. */
function workWith({ result = {}, record = {}, parts = [DONE], findings = [], vacuumAt }: any = {}): any {
  const summary = {
    isScanned: true,
    knownAttributes: ['user_id'],
    vacuumAt,
    results: [{ ...NOTHING, ...result }, NOTHING],
  };
  scene.erasureFor = () => ({ summarize: () => summary });
  const inspection = { findings, lagSeconds: 1 };
  const progress = { job: { erases: true, startedAt: START }, inspection, phases: [{ makesChanges: true, parts }] };
  const erasures = { copies: ['A stream.'], requests: { a: WATCHED, b: WATCHED, c: WATCHED } };
  const value = { target: CARTS, erasures, requests: ['a', 'b'], inWorkFiles: [], findings, progress, ...record };
  return { value, parts: parts.map((part: object) => ({ value: part })) };
}

async function end(work: any, stop?: any, state?: any): Promise<any> {
  return (await ERASURE.reportEnd(scene.invocation, filesOf(), work, stop, state)).erasures;
}

const settled = ({ requests }: any) => Object.keys(requests).filter((id) => requests[id].isSettled);

test('a target is found by its key', () => {
  const config = { erasure: { targets: [{ ...CARTS, name: 'other' }, CARTS] } } as any;
  expect([ERASURE.targetIn(config, KEY), ERASURE.targetIn({} as any, KEY)]).toEqual([CARTS, undefined]);
});

test('other subjects, or a withdrawn request, stop a run', async () => {
  const key = scene.submit('a');
  await readRequests(scene.invocation, scene.run);
  const record: any = { target: CARTS, requests: [scene.entries[0].id] };
  const editTo = (subjects: object) => ERASURE.findEdit(scene.invocation, filesOf(), { ...CARTS, subjects }, record);
  expect([await editTo(CARTS.subjects), await editTo({ user: 'email' })]).toEqual([undefined, 'subjects-changed']);
  scene.bucket.delete(key);
  expect(await editTo(CARTS.subjects)).toBe('request-withdrawn');
});

test('each request gets its own result, and only a look of this run settles it', async () => {
  const [all, own] = [finding('all'), finding('own')];
  const history = await end(workWith({ findings: [all], result: { ...LEFT, findings: [all, own] } }));
  expect(history).toMatchObject({
    runId: scene.id,
    copies: ['A stream.'],
    knownAttributes: ['user_id'],
  });
  expect(history).toMatchObject({ findings: [all], requests: { a: { erased: 1, left: 2, findings: [own] } } });
  expect([settled(history), history.requests.c]).toEqual([['b'], { ...WATCHED, isSettled: false }]);
});

test('a run that was stopped, or that never looked, settles nothing', async () => {
  const stopped = await end(workWith(), finding('run-stopped'));
  expect([settled(stopped), rulesOf(stopped.findings)]).toEqual([[], ['run-stopped']]);
  expect(settled(await end(workWith({ record: { progress: undefined } })))).toEqual([]);
});

test('a hold that stopped one part is on record, beside the failure of another', async () => {
  const [hold, failure] = [holdFinding({ references: ['LH-42'] }), finding('check-failed')];
  const parts = [failure, hold].map((stop) => ({ ...AT_WORK, stop }));
  expect(await end(workWith({ parts }), failure)).toMatchObject({
    isHeld: true,
    heldAt: START,
    findings: [failure, hold],
  });
  expect((await end(workWith({ parts }), hold)).findings).toEqual([hold]);
  expect((await end(workWith({ record: { erasures: { isHeld: true } } }))).isHeld).toBe(true);
});

test('old work files keep a request open that would be settled', async () => {
  const { requests } = await end(workWith({ result: LEFT, record: { inWorkFiles: ['a', 'b'] } }));
  expect([requests.a.findings, requests.b]).toMatchObject([
    [],
    { isSettled: false, isClean: true, findings: [{ rule: 'erasure-work-files' }] },
  ]);
});

test.each([
  [2 * DAY - 1, 'note'],
  [2 * DAY, 'problem'],
])('rows that VACUUM could remove %i ms ago are a %s', async (ms, level) => {
  const result = { ...LEFT, findings: [finding('erasure-needs-vacuum')] };
  expect((await end(workWith({ result, vacuumAt: START - ms }))).requests.a.findings[0].level).toBe(level);
});

test('the count may be too low if a worker never gave up its claim', async () => {
  expect((await end(workWith({ result: LEFT, parts: [AT_WORK] }))).requests.a.mayBeMore).toBe(true);
});

describe('once the work files have gone', () => {
  const STATE = { erasures: { isHeld: true, requests: { a: { ...WATCHED, erased: 7, left: 1 } } } };
  function save(parts: object[]): Promise<void> {
    const work = workWith({ result: LEFT, parts });
    return ERASURE.reportProgress(scene.invocation, filesOf(), work, undefined);
  }

  test.each([
    ['had ended', [DONE, { ...AT_WORK, stop: finding('run-stopped') }], undefined],
    ['may have gone on', [DONE, AT_WORK], true],
  ])('the last progress of workers that %s is used', async (_, parts, mayBeMore) => {
    await save(parts);
    const history = await end({ parts: [] }, undefined, STATE);
    expect(history).toMatchObject({ runId: scene.id, copies: ['A stream.'], findings: [{ rule: 'erasure-not-run' }] });
    expect(history.requests).toMatchObject({ a: { erased: 1, mayBeMore }, b: { mayBeMore: undefined } });
    expect(settled(history)).toEqual([]);
  });

  test("an earlier run's progress is not", async () => {
    await save([AT_WORK]);
    scene.next();
    expect(await end({ parts: [] }, finding('run-failed'), STATE)).toEqual({
      ...{ runId: scene.id, isHeld: true, findings: [finding('run-failed')] },
      requests: { a: { ...WATCHED, erased: 7, left: 1, isSettled: false } },
    });
  });

  test('the finding says why they cannot be used', async () => {
    const history = await end({ parts: [], unusable: new StoppedError('version-changed') }, finding('run-failed'));
    expect(history).toMatchObject({ requests: {}, findings: [{ details: { reason: 'version-changed' } }] });
  });
});

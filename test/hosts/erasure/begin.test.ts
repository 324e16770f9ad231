import { beginErasure, erasureOf } from '../../../lib/hosts/enforcer/erasure/begin';
import { closeRequests } from '../../../lib/hosts/enforcer/erasure/close';
import { readRequests } from '../../../lib/hosts/enforcer/erasure/intake';
import { NO_LOOK, onBasis } from '../../../lib/hosts/enforcer/erasure/store-history';
import { runId } from '../../../lib/hosts/enforcer/run';
import { TargetFiles } from '../../../lib/hosts/enforcer/target-files';
import { awsError } from '../../support/in-process';
import { CARTS, DAY, finding, rulesOf, ScriptedRun, START } from './scripted-run';

const NOW = START + DAY;
const KEY = 'erase/table/carts';
const HOLD = { hold: { references: ['LH-42'] } };
const WATCHED = { ...onBasis(NO_LOOK, 'table', 'first', 'user_id'), isClean: true, cleanAt: START, quietSince: START };
let scene: ScriptedRun;
let [a, b]: string[] = [];

/** Ann and Bob each have a request, and a device has one that no target here looks for. */
beforeEach(async () => {
  scene = new ScriptedRun();
  scene.config.erasure.targets = [CARTS, { ...CARTS, name: 'logins', subjects: { device: 'id' } }];
  scene.submit('a');
  scene.submit('b', { identifiers: ['bob'] });
  scene.submit('c', { subject: 'device', identifiers: ['phone'] });
  await readRequests(scene.invocation, scene.run);
  await closeRequests(scene.invocation, scene.run);
  scene.clock.advance(-3_000);
  scene.next();
  await readRequests(scene.invocation, scene.run);
  [a, b] = scene.entries.map(({ id }) => id);
});

const filesOf = () => new TargetFiles(scene.invocation, KEY, scene.run);

async function begin({ found = {}, erasures = {}, damaged, target = CARTS }: any = {}) {
  const inspection = { identity: 'first', findings: [], copies: ['A stream.'], lagSeconds: 2 * 86_400, ...found };
  scene.erasureFor = () => ({ inspect: async () => inspection });
  const record = await beginErasure(scene.invocation, filesOf(), target, { erasures, damaged } as any);
  return { ...record, job: record.progress?.job as any, rules: rulesOf(record.findings) };
}

test("a run looks for the requests with the target's subjects", async () => {
  const record = await begin({ erasures: { knownAttributes: ['user_id'] } });
  expect(record).toMatchObject({ isEnforcing: true, requests: [a, b], inWorkFiles: [], findings: [] });
  expect(record.erasures).toMatchObject({
    lagSeconds: 2 * 86_400,
    copies: ['A stream.'],
    knownAttributes: ['user_id'],
  });
  expect([record.progress!.phases, record.job]).toEqual([
    [],
    {
      ...{ startedAt: NOW, erases: true, isInterim: false, requests: 2, rate: 5, workers: 2 },
      ...{ knownAttributes: ['user_id'], attributeOf: ['user_id', 'user_id'] },
    },
  ]);
});

test("each identifier is looked for only in its subject's attribute, and the batch is read once", async () => {
  let [spec, files]: any[] = [];
  scene.erasureFor = (...args) => ([spec, , files] = args);
  erasureOf(scene.invocation, filesOf(), { ...CARTS, subjects: { user: 'user_id', payer: 'user_id', device: 'id' } });
  const people = await files.people();
  expect(spec).toMatchObject({ store: 'table', name: 'carts', attributes: ['user_id', 'id'] });
  expect([people.identifiersIn(0), people.identifiersIn(1)]).toEqual([['ann', 'bob'], ['phone']]);
  expect(await files.people()).toBe(people);
});

test('nobody is looked for in a store that the group lacks', async () => {
  const record = await begin({ found: { isAbsent: true, identity: undefined }, erasures: { wasHeld: true } });
  expect(record).toMatchObject({ requests: [], rules: [], erasures: { isAbsent: true, wasHeld: undefined } });
});

test('an error is a finding, and the history stays, with the wait that a damaged state needs', async () => {
  scene.once('GetObject', 'identifiers.json', () => Promise.reject(awsError('AccessDenied', 403)));
  const { progress, ...record } = await begin({ erasures: { isHeld: true }, damaged: 's3://b/state' });
  expect([progress, record.erasures, record.rules]).toEqual([
    undefined,
    { isHeld: true, wasHeld: true },
    ['file-damaged', 'check-failed'],
  ]);
  expect([record.requests, record.inWorkFiles, record.findings[0]!.details]).toEqual([[], [], { uri: 's3://b/state' }]);
});

test('a run whose ledger and its copy have gone keeps every history, and looks for nobody', async () => {
  scene.loseLedgers();
  const erasures = { requests: { other: WATCHED } };
  const record = await begin({ erasures });
  expect([record.job, record.erasures, record.rules]).toEqual([undefined, erasures, ['check-failed']]);
});

test('a hold is remembered, even if the run then fails or cannot use the store', async () => {
  const HELD = { isHeld: true, heldAt: NOW, wait: undefined };
  const erasures = { wait: { at: 7 } };
  expect((await begin({ found: { ...HOLD, identity: undefined }, erasures })).erasures).toMatchObject(HELD);
  scene.loseLedgers();
  expect((await begin({ found: HOLD, erasures })).erasures).toEqual(HELD);
});

describe('a run only counts', () => {
  test('in REPORT_ONLY mode, in which the stack does not matter', async () => {
    Object.assign(scene, { config: { ...scene.config, mode: 'REPORT_ONLY' }, stackFinding: finding('stack-busy') });
    expect(await begin()).toMatchObject({ isEnforcing: false, job: { erases: false }, rules: [] });
  });

  test('while the stack is not stable', async () => {
    scene.stackFinding = finding('stack-busy');
    expect(await begin()).toMatchObject({ job: { erases: false }, rules: ['stack-busy'] });
  });

  test('during a hold', async () => {
    const record = await begin({ found: HOLD });
    expect(record).toMatchObject({ job: { erases: false }, rules: ['legal-hold'], erasures: { isHeld: true } });
  });

  test('if the store cannot be used, and then keeps what it knew', async () => {
    const found = { identity: undefined, findings: [finding('table-missing')] };
    const record = await begin({ found, erasures: { isHeld: true, requests: { [a!]: WATCHED } } });
    expect(record).toMatchObject({ job: { erases: false }, rules: ['table-missing'] });
    expect(record.erasures).toMatchObject({ isHeld: true, requests: { [a!]: WATCHED } });
    expect((await begin({ found, damaged: 'uri' })).erasures.wasHeld).toBe(true);
    expect((await begin({ found, erasures: { wasHeld: true } })).erasures.wasHeld).toBe(true);
  });
});

describe('the wait after a hold', () => {
  const WAITS = { job: { erases: false }, erasures: { wait: { at: NOW }, isHeld: undefined, wasHeld: undefined } };
  const ERASES = { job: { erases: true }, erasures: { wait: undefined, tagsReadAt: NOW }, rules: [] };
  const NOT_BEGUN = {
    job: { erases: false },
    erasures: { wasHeld: true, wait: undefined },
    rules: ['erasure-will-wait'],
  };
  const SESSIONS = { ...CARTS, store: 'online', name: 'sessions' };

  test.each([{ isHeld: true }, { wasHeld: true }, { isHeld: true, wait: { at: 0 } }])(
    'starts after %j, and says when it ends',
    async (erasures) => {
      const findings = [{ rule: 'erasure-resumes', details: { at: '2027-01-05T00:00:00Z', count: 2 } }];
      expect(await begin({ erasures })).toMatchObject({ ...WAITS, findings });
    },
  );

  test('lasts for the waiting period', async () => {
    const since = (at: number) => begin({ erasures: { wait: { at } } });
    expect(await since(NOW - 2 * DAY)).toMatchObject({
      ...{ job: { erases: false }, erasures: { wait: { at: NOW - 2 * DAY } } },
      findings: [{ details: { at: '2027-01-03T00:00:00Z' } }],
    });
    expect(await since(NOW - 3 * DAY)).toMatchObject(ERASES);
  });

  test('takes one run, even with no waiting period', async () => {
    scene.config.waitingPeriodSeconds = 0;
    expect(await begin({ erasures: { isHeld: true } })).toMatchObject(WAITS);
  });

  describe('with topics', () => {
    const wait = { at: 7, topics: ['A', 'B'], waitSeconds: 3 * 86_400 };
    const told = (time: number, at = 7) => ({ targets: {}, erasures: { [`erasure-resumes table/carts/${at}`]: time } });

    function beginAfter(topics: object, changes: object = {}) {
      scene.config.topics = wait.topics;
      scene.put('state/messages.json', { formatVersion: 1, topics });
      return begin({ erasures: { wait: { ...wait, ...changes } } });
    }

    test('counts from when the last one accepted the notice', async () => {
      expect(await beginAfter({ A: told(7), B: told(NOW - 3 * DAY) })).toMatchObject(ERASES);
      expect(await beginAfter({ A: told(7), B: told(NOW - DAY) })).toMatchObject({
        ...{ job: { erases: false }, erasures: { wait: { at: 7, noticedAt: NOW - DAY } } },
        findings: [{ details: { at: '2027-01-04T00:00:00Z' } }],
      });
    });

    test.each([undefined, { targets: {} }, told(7, 6)])('has not begun while one knows only %j', async (B) => {
      expect(await beginAfter({ A: told(7), B })).toMatchObject({
        ...{ job: { erases: false }, erasures: { wait } },
        findings: [{ details: { at: '2027-01-05T00:00:00Z' } }],
      });
    });

    test.each([{ topics: ['A'] }, { waitSeconds: 14 * 86_400 }])(
      'starts again if its notice had %j',
      async (changes) => {
        expect(await beginAfter({}, { ...changes, noticedAt: 7 })).toMatchObject(WAITS);
      },
    );
  });

  test('does not run in REPORT_ONLY mode, or with no request, since nobody is warned', async () => {
    const erasures = { wait: { at: 0 } };
    expect(await begin({ erasures, target: { ...CARTS, subjects: { payer: 'id' } } })).toMatchObject(NOT_BEGUN);
    scene.config.mode = 'REPORT_ONLY';
    expect(await begin({ erasures })).toMatchObject(NOT_BEGUN);
  });

  test('starts if the state is damaged', async () => {
    expect(await begin({ damaged: 'uri' })).toMatchObject({ ...WAITS, rules: ['file-damaged', 'erasure-resumes'] });
  });

  test('starts if the history of a request was lost, whose counts may then be too low', async () => {
    scene.editEntries({ histories: { [KEY]: [WATCHED.basis, 'earlier'] } });
    const lost = { mayBeMore: true, wasLost: true, wasFound: true };
    const record = await begin({ erasures: { requests: { [a!]: WATCHED } } });
    expect(record).toMatchObject({ ...WAITS, erasures: { requests: { [a!]: WATCHED, [b!]: lost } } });
    expect(record.erasures.requests![b!]!.unfinished).toEqual({ earlier: 0 });
    expect(await begin({ erasures: { requests: record.erasures.requests } })).toMatchObject(ERASES);
  });

  test('also if that request is not looked for any more', async () => {
    scene.editEntries({ histories: { [KEY]: [] } });
    expect(await begin({ erasures: { requests: { [a!]: WATCHED, [b!]: WATCHED } } })).toMatchObject(WAITS);
  });

  test.each([
    ['table/carts', CARTS, false],
    ['online/sessions', SESSIONS, false],
    ['offline/sessions', SESSIONS, false],
    ['erase/offline/sessions', SESSIONS, false],
    ['erase/online/sessions', SESSIONS, true],
    ['online/carts', CARTS, true],
    ['table/sessions', SESSIONS, true],
  ])('and a hold in the state of %s', async (key, target, erases) => {
    scene.putState(key, { [key.startsWith('erase') ? 'erasures' : 'history']: { heldAt: 7 } });
    expect((await begin({ target })).job.erases).toBe(erases);
  });

  test('leaves out that hold only if the erasure has read the tags since', async () => {
    scene.putState('table/carts', { history: { heldAt: 7 } });
    expect(await begin({ erasures: { tagsReadAt: 7 } })).toMatchObject(WAITS);
    expect(await begin({ erasures: { tagsReadAt: 8 } })).toMatchObject(ERASES);
  });
});

describe('a later look', () => {
  const after = (ofB: object, more = {}) =>
    begin({ erasures: { requests: { [a!]: WATCHED, [b!]: { ...WATCHED, ...ofB } } }, ...more });

  test('reads what is newer than the oldest clean look', async () => {
    expect((await after({ cleanAt: 7 })).job).toMatchObject({ isInterim: true, cleanAt: 7 });
  });

  test('reads everything if one request has had none', async () => {
    expect((await after({ cleanAt: undefined })).job.cleanAt).toBeUndefined();
  });

  test.each([{ isClean: false }, { quietSince: undefined }, { quietSince: START - DAY }])(
    'is a full one if a request has %j',
    async (ofB) => expect((await after(ofB)).job.isInterim).toBe(false),
  );

  test('starts again in a new store', async () => {
    expect((await after({}, { found: { identity: 'second' } })).job).toMatchObject({
      isInterim: false,
      cleanAt: undefined,
    });
  });

  test('keeps the history of every open request, and of no closed one', async () => {
    const ids = scene.entries.map(({ id }) => id);
    const { erasures } = await begin({ erasures: { requests: { closed: WATCHED, [ids[2]]: WATCHED } } });
    expect(Object.keys(erasures.requests!).sort()).toEqual(ids.sort());
  });
});

describe('work files', () => {
  const item = (...pairs: string[][]) => JSON.stringify(pairs.map(([name, text]) => [name, 'S', text]));
  const ANN = item(['id', 'x'], ['user_id', 'ann']);
  const CHUNK = 'work/due/table/carts/1/chunk-0.json';
  const due = (...ids: string[]) => ids.map((id) => [id, id ? 1 : 0]);

  test("a table's due list loses the keys that have the person in the subject's attribute", async () => {
    const others = [item(['id', 'ann']), item(['user_id', 'cyd']), ''];
    scene.put(CHUNK, due(ANN, ...others));
    const untouched = scene.bucket.put(CHUNK.replace('-0', '-1'), JSON.stringify(due(...others)));
    await begin();
    expect([scene.read(CHUNK), scene.bucket.current(untouched.key)]).toEqual([due('', ...others), untouched]);
  });

  test.each([
    [[true, false], due('', 'cyd')],
    [[false], due('ann', 'cyd')],
  ])("a group's loses the person only if the subject is the record identifier: %j", async (areIdentifiers, after) => {
    scene.put('work/due/online/g/1/chunk-0.json', due('ann', 'cyd'));
    const features = areIdentifiers.map((isRecordIdentifier) => ({ isRecordIdentifier }));
    await begin({ target: { ...CARTS, store: 'online', name: 'g' }, found: { features } });
    expect(scene.read('work/due/online/g/1/chunk-0.json')).toEqual(after);
  });

  test('a list that changes meanwhile is read again, and one that goes stays gone', async () => {
    scene.put(CHUNK, due(ANN));
    scene.once('PutObject', CHUNK, () => scene.put(CHUNK, due(ANN, item(['id', 'y']))));
    await begin();
    expect(scene.read(CHUNK)).toEqual(due('', item(['id', 'y'])));
    scene.once('GetObject', CHUNK, () => scene.bucket.delete(CHUNK));
    expect([(await begin()).rules, scene.keys(CHUNK)]).toEqual([[], []]);
  });

  test('a damaged list is not a pass', async () => {
    scene.put(CHUNK, 'ann');
    expect(await begin()).toMatchObject({ job: undefined, rules: ['file-damaged'] });
  });

  test.each([
    ['during a hold', () => ({ found: HOLD })],
    ['between the first look and the last', () => ({ erasures: { requests: { [a!]: WATCHED, [b!]: WATCHED } } })],
  ])('they are left %s', async (_, settings) => {
    scene.put(CHUNK, due(ANN));
    await begin(settings());
    expect(scene.read(CHUNK)).toEqual(due(ANN));
  });

  test.each([
    ['table', 1],
    ['offline', 0],
  ])("an earlier run's may name those who were erased after its start, in the %s store", async (store, count) => {
    scene.put(
      `work/${store}/carts/${runId({ ...scene.run, startedAt: new Date(START - 1).toISOString() })}/run.json`,
      {},
    );
    const requests = { [a!]: WATCHED, [b!]: { ...WATCHED, quietSince: START - 1, isClean: false } };
    expect((await begin({ target: { ...CARTS, store }, erasures: { requests } })).inWorkFiles).toEqual(
      [a].slice(0, count),
    );
  });
});

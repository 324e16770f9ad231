import { holdFinding } from '../../../lib/core/legal-hold';
import { closeRequests } from '../../../lib/hosts/enforcer/erasure/close';
import { readRequests } from '../../../lib/hosts/enforcer/erasure/intake';
import { NO_LOOK } from '../../../lib/hosts/enforcer/erasure/store-history';
import { runId } from '../../../lib/hosts/enforcer/run';
import { awsError } from '../../support/in-process';
import { CARTS, finding, rulesOf, ScriptedRun } from './scripted-run';

const [KEY, LEDGER] = ['erase/table/carts', 'erasure/ledger.json'];
const SETTLED = { isSettled: true };
let scene: ScriptedRun;
beforeEach(() => void (scene = new ScriptedRun()));

const read = () => readRequests(scene.invocation, scene.run);
const close = () => closeRequests(scene.invocation, scene.run);
const outcome = () => scene.read('state/erasures.json');
const overview = () => scene.read('receipts/E.json');
const receiptWrites = () =>
  scene.s3.calls
    .splice(0)
    .filter(({ operation, input }) => operation === 'PutObject' && /^receipts\/E\//.test(input.Key));

/** Reads the requests, and stores what a look has shown of each, by its reference. */
async function look(results: Record<string, object>, history = {}, key = KEY): Promise<void> {
  await read();
  const requests = scene.entries
    .filter(({ reference }) => results[reference])
    .map(({ id, reference }) => [id, { ...NO_LOOK, ...results[reference] }]);
  scene.putState(key, { erasures: { runId: scene.id, requests: Object.fromEntries(requests), ...history } });
}

test('a complete request leaves only its receipt, and the others stay', async () => {
  const [, open] = [scene.submit('done'), scene.submit('open')];
  await look({ done: SETTLED, open: {} });
  await close();
  expect(scene.receipts().map(({ status }) => status)).toEqual(['complete', 'open']);
  expect([scene.keys('erasure/'), scene.keys('work/')]).toEqual([['erasure/ledger-copy.json', LEDGER, open], []]);
  expect(scene.entries).toMatchObject([{ reference: 'open', histories: { [KEY]: [] }, isClosed: false }]);
  expect(outcome()).toEqual({
    runId: scene.id,
    findings: [],
    events: [{ name: `complete ${scene.receipts()[0].id}`, at: scene.clock.now(), reference: 'done' }],
  });
  expect(overview()).toEqual({ formatVersion: 1, updatedAt: '2027-01-01T00:00:02Z', open: 1, findings: [] });
  expect(scene.metrics).toEqual([{ Enforcer: 'E', Findings: 0 }]);
});

test('a withdrawn request closes, also if it has no receipt, and is not called complete', async () => {
  const keys = [scene.submit('a'), scene.submit('unnamed', { reference: '' })];
  await read();
  for (const key of keys) scene.bucket.delete(key);
  await look({});
  await close();
  expect([scene.receipts(), scene.entries, outcome().events]).toMatchObject([[{ status: 'withdrawn' }], [], []]);
});

test('a crash before the file is deleted is made good with no second receipt', async () => {
  const key = scene.submit('a');
  await look({ a: SETTLED });
  scene.once('DeleteObject', key, () => Promise.reject(awsError('InternalError', 500)));
  await expect(close()).rejects.toThrow('InternalError');
  scene.submit('b');
  await look({ b: {} });
  await close();
  expect(scene.receipts().map(({ status }) => status)).toEqual(['complete', 'open']);
  expect([scene.keys(key), scene.entries.length]).toEqual([[], 1]);
});

test('a file that is written again just before its deletion stays', async () => {
  const key = scene.submit('a');
  await look({ a: SETTLED });
  scene.once('DeleteObject', key, () => scene.submit('a', { identifiers: ['bob'] }));
  await close();
  expect(scene.read(key).identifiers).toEqual(['bob']);
});

test('a receipt is written only with news, or after another run has written the ledger', async () => {
  scene.submit('a');
  await look({ a: {} });
  await close();
  receiptWrites();
  await close();
  expect(receiptWrites()).toHaveLength(0);
  scene.once('PutObject', LEDGER, () => scene.put(LEDGER, { ...scene.read(LEDGER), waiting: 1 }));
  await close();
  expect([receiptWrites().length, overview().open]).toEqual([1, 2]);
});

test('with no request, the ledger is not written again', async () => {
  await read();
  const ledger = scene.bucket.current(LEDGER);
  await close();
  expect([scene.bucket.current(LEDGER) === ledger, overview().open]).toEqual([true, 0]);
});

test('if the ledger and its copy are lost during a run, nothing is written, and the identifiers still go', async () => {
  scene.submit('a');
  await read();
  scene.loseLedgers();
  await close();
  expect([scene.keys('state/'), scene.keys('work/')]).toEqual([[], []]);
});

test('the ledger remembers where the people may still be in each store that has had a history', async () => {
  scene.submit('a');
  scene.putState('erase/table/other', {});
  await look({ a: { basis: 'now', wasFound: true, unfinished: { earlier: 0 } } });
  await close();
  await look({});
  await close();
  expect(scene.entries[0].histories).toEqual({ [KEY]: ['earlier', 'now'] });
});

test('a removed target keeps a request open, even if its state is lost', async () => {
  scene.submit('a');
  await look({ a: {} });
  await close();
  scene.bucket.delete(`state/${KEY}.json`);
  scene.config.erasure.targets = [{ ...CARTS, name: 'orders' }];
  await look({ a: SETTLED }, {}, 'erase/table/orders');
  await close();
  expect(scene.receipts()).toMatchObject([
    { status: 'open', stores: [{ status: 'erased' }, { name: 'carts', status: 'not-checked', mayBeMore: true }] },
  ]);
});

test.each([
  ['no TTL', 'other', ['legal-hold', 'erasure-will-wait']],
  ['a TTL, whose runs tell of it', 'carts', []],
])('a hold on a target with %s raises no alarm', async (_, name, rules) => {
  scene.config.targets = [
    { store: 'online', name: 'carts' },
    { store: 'table', name },
  ];
  const findings = [
    holdFinding({ references: ['A', 'B'] }),
    finding('erasure-will-wait', 'note'),
    finding('x', 'note'),
  ];
  await look({}, { findings });
  await close();
  expect([rulesOf(overview().findings), scene.metrics]).toMatchObject([rules, [{ Findings: 0 }]]);
  expect(outcome().findings[0]?.about).toBe(rules.length > 0 ? 'table/carts/A/B' : undefined);
});

describe('what is complete, and who came back', () => {
  const events = () =>
    outcome().events.map(({ reference, finding }: any) => `${reference} ${finding?.rule ?? 'complete'}`);

  beforeEach(async () => {
    for (const name of ['a', 'b']) scene.submit(name);
    await look({ a: SETTLED, b: { findings: [finding('erasure-returned')] } });
    await close();
  });

  test('is on record once, also if the step is repeated, and a return raises the alarm', async () => {
    await close();
    expect([events(), outcome().findings]).toEqual([['a complete', 'b erasure-returned'], []]);
    expect(rulesOf(overview().findings)).toEqual(['erasure-returned']);
  });

  test.each([
    [1, 7],
    [5, 15],
  ])('with a run every %i days is kept for %i days', async (interval, days) => {
    scene.config.intervalSeconds = interval * 86_400;
    const countAfter = async (wait: number) => (
      scene.next(wait),
      await look({ b: {} }),
      await close(),
      events().length
    );
    expect([await countAfter(days - 1), await countAfter(1)]).toEqual([2, 0]);
  });
});

test('the notice of each wait has a name of its own', async () => {
  await look({}, { wait: { at: 7 }, findings: [finding('erasure-resumes')] });
  await close();
  expect(outcome().findings).toMatchObject([{ about: 'table/carts/7' }]);
});

describe('the findings', () => {
  test("say a store's once, and each request's with its reference, and leave out notes", async () => {
    scene.config.erasure.deadlineSeconds = 1;
    scene.submit('a');
    scene.submit('unnamed', { reference: '' });
    await look({ a: { findings: [finding('own'), finding('waiting', 'note')] } }, { findings: [finding('all')] });
    scene.put(LEDGER, { ...scene.read(LEDGER), waiting: 2 });
    await close();
    const [a, unnamed] = scene.entries.map(({ id }) => id);
    expect(outcome().findings).toMatchObject([
      { rule: 'erasure-requests-waiting', about: '', details: { count: 2 } },
      { text: 'carts (table): all.', about: 'table/carts' },
      { text: expect.stringMatching(/^a: The request is due/), about: a, reference: 'a' },
      { text: 'a, carts (table): own.', about: `${a}/table/carts`, reference: 'a' },
      { rule: 'erasure-request-refused', about: unnamed, details: { uri: 's3://b/erasure/requests/' } },
    ]);
    expect([overview().open, overview().findings[1]]).toEqual([4, { ...finding('all'), text: 'carts (table): all.' }]);
    expect(scene.metrics).toEqual([{ Enforcer: 'E', Findings: 5 }]);
  });

  test('are cut at 200, and the metric counts them all', async () => {
    await look({}, { findings: Array(201).fill(finding('all')) });
    await close();
    expect([overview().findings.length, scene.metrics]).toMatchObject([200, [{ Findings: 201 }]]);
  });

  test('of a removed target are not repeated, but it still keeps its requests open', async () => {
    scene.submit('a');
    await look({ a: {} }, { runId: 'earlier', findings: [finding('old')] }, 'erase/online/gone');
    scene.put('state/erase/online/gone.progress', {});
    await look({ a: SETTLED });
    await close();
    expect(rulesOf(overview().findings)).toEqual(['erasure-target-removed']);
    expect(scene.receipts()).toMatchObject([{ status: 'open', stores: [{}, { store: 'online', name: 'gone' }] }]);
  });

  test.each<[string, () => unknown, string]>([
    ['has no state', () => {}, 'not-checked'],
    ['was last seen by an earlier run', () => scene.putState(KEY, { erasures: { runId: 'earlier' } }), 'not-checked'],
    ['this run left unfinished', () => scene.putState(KEY, { holder: scene.run }), 'not-checked'],
    ['an earlier run still holds', () => scene.putState(KEY, { holder: scene.next() }), 'note'],
  ])('tell of a target that %s', async (_, prepare, level) => {
    scene.submit('a');
    prepare();
    await read();
    await close();
    expect(scene.receipts()[0].stores).toMatchObject([{ findings: [{ rule: 'erasure-not-run', level }] }]);
  });
});

test.each([
  ['has ended', false, 2],
  ['is still at work', true, 0],
])("the counts of a removed target's run that %s", async (_, isRunning, erased) => {
  scene.submit('a');
  await read();
  const [{ id }, holder] = [scene.entries[0], scene.next()];
  const erasures = (count: number) => ({ runId: runId(holder), requests: { [id]: { ...NO_LOOK, erased: count } } });
  scene.putState('erase/table/gone', { holder, erasures: erasures(0) });
  scene.put('state/erase/table/gone.progress', { erasures: erasures(2), hasEnded: true });
  if (isRunning) scene.running.add(holder.executionArn);
  await close();
  expect(scene.receipts()[0].stores[1].erased).toBe(erased);
});

describe('beside another run', () => {
  test('only one writes receipts, and a run that has ended blocks nobody', async () => {
    await read();
    await scene.files.claimReceipts(scene.run);
    const other = scene.next();
    scene.running.add(other.executionArn).add(scene.run.executionArn);
    await expect(close()).rejects.toMatchObject({ name: 'ReceiptsBusy', message: expect.stringContaining('Another') });
    expect([scene.keys('receipts/'), scene.keys('work/').length]).toEqual([[], 3]);
    scene.running.delete(other.executionArn);
    await close();
    expect([scene.keys('receipts/').length, scene.keys('work/')]).toEqual([1, []]);
  });

  test("its identifiers stay while it is running, and this run's go", async () => {
    await read();
    const other = scene.next();
    await read();
    scene.running.add(other.executionArn).add(scene.run.executionArn);
    await close();
    expect(scene.keys('work/').map((key) => key.split('/')[3])).toEqual([runId(other), runId(other)]);
    scene.running.clear();
    await close();
    expect(scene.keys('work/')).toEqual([]);
  });
});

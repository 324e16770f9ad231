import { digestOf, receiptOf } from '../../../lib/hosts/enforcer/erasure/receipts';
import { NO_LOOK } from '../../../lib/hosts/enforcer/erasure/store-history';
import { withPositions } from '../../../lib/operations/erase/position-set';
import { CARTS, DAY, finding, rulesOf, ScriptedRun, START } from './scripted-run';

const ENTRY = { id: 'r', reference: 'DSAR-1', subject: 'user', identifiers: 3, receivedAt: START - DAY };
const WATCHED = { ...NO_LOOK, found: 2, erased: 2, lookedAt: START, isClean: true, quietSince: START - DAY };
const SETTLED = { ...WATCHED, isSettled: true };
const scene = new ScriptedRun();

/** A store that this run has looked at, and whose late data takes 3 days. */
const store = (request?: object, history: object = {}, more: object = {}) => ({
  ...{ ...CARTS, key: 'erase/table/carts', ...more },
  history: { runId: scene.id, lagSeconds: 3 * 86_400, requests: request && { r: request }, ...history },
});
const receipt = (stores: any[], entry: object = {}, config: object = {}): any =>
  receiptOf(
    { ...scene.invocation, config: { ...scene.config, ...config } },
    scene.run,
    { ...ENTRY, ...entry } as any,
    stores,
  );
const statuses = ({ status, stores }: any) => [status, ...stores.map((one: any) => one.status)];

test('a complete receipt has the times, the counts and the copies', () => {
  const seen = (...positions: number[]) => withPositions('', positions);
  const stores = [
    store({ ...SETTLED, seen: seen(0), returns: 1, mayBeMore: true }, { copies: ['A stream.'] }),
    store({ ...SETTLED, seen: seen(0, 2) }, {}, { name: 'orders' }),
  ];
  const lookedAt = '2027-01-01T00:00:00Z';
  const row = { store: 'table', status: 'erased', found: 2, erased: 2, left: 0, lookedAt, findings: [] };
  expect(receipt(stores)).toEqual({
    ...{ formatVersion: 1, id: 'r', reference: 'DSAR-1', subject: 'user', status: 'complete' },
    ...{ enforcer: 'E', account: '123456789012', region: 'us-east-1', identifiers: 3, foundNowhere: 1 },
    ...{ receivedAt: '2026-12-31T00:00:00Z', dueAt: '2027-01-30T00:00:00Z', updatedAt: lookedAt, closedAt: lookedAt },
    stores: [
      { ...row, name: 'carts', returns: 1, mayBeMore: true, outOfReach: ['A stream.'] },
      { ...row, name: 'orders', returns: 0, outOfReach: [] },
    ],
    findings: [],
    outOfReach: expect.arrayContaining([expect.stringMatching(/backups/i)]),
  });
});

test('a request with no reference has no receipt', () => {
  expect(receipt([store(SETTLED)], { reference: undefined })).toBeUndefined();
});

test.each<[string, object[], string[]]>([
  ['no store', [], ['open']],
  ['one store that is still watched', [store(SETTLED), store(WATCHED)], ['open', 'erased', 'watched']],
  ['a store with no look', [store(SETTLED), store()], ['open', 'erased', 'not-checked']],
  ['a store that is absent', [store(SETTLED), store(undefined, { isAbsent: true })], ['complete', 'erased']],
  ['a store of another subject', [store(SETTLED), store(undefined, {}, { subjects: {} })], ['complete', 'erased']],
  ["an earlier run's last look", [store(SETTLED, { runId: 'earlier' })], ['open', 'watched']],
  ['people who are left', [store({ ...NO_LOOK, left: 1 })], ['open', 'present']],
  ['only files that wait for VACUUM', [store({ ...NO_LOOK, vacuumAt: START })], ['open', 'present']],
  ['a hold', [store(WATCHED, { isHeld: true, findings: [finding('legal-hold', 'note')] })], ['open', 'held']],
  [
    'tags that were not read',
    [store(NO_LOOK, { isHeld: true, findings: [finding('a', 'note'), finding('holds-not-read', 'not-checked')] })],
    ['open', 'not-checked'],
  ],
  [
    'a target that was removed after its last look',
    [store(SETTLED, { runId: 'earlier' }, { subjects: {} })],
    ['complete', 'erased'],
  ],
])('the status with %s', (_, stores, expected) => {
  expect(statuses(receipt(stores))).toEqual(expected);
});

test("a store has the findings of all requests, and then the request's own", () => {
  const one = store({ ...WATCHED, findings: [finding('own')] }, { findings: [finding('all')] });
  expect(rulesOf(receipt([one]).stores[0].findings)).toEqual(['all', 'own']);
});

test('a target that was removed too early keeps the request open, whatever it had shown', () => {
  expect(receipt([store(WATCHED, { isHeld: true }, { subjects: {} })])).toMatchObject({
    status: 'open',
    stores: [
      {
        status: 'not-checked',
        findings: [{ rule: 'erasure-target-removed', details: { subject: 'user' } }],
        outOfReach: [expect.stringContaining('stopped being a target')],
      },
    ],
  });
  expect(receipt([store(SETTLED, {}, { subjects: {} })]).stores[0].findings).toEqual([]);
});

test.each([
  [{ a: 2, b: 3 }, 'present', 6],
  [{ a: 0 }, 'present', 1],
])('so does an earlier attribute or folder: %j', (unfinished, status, left) => {
  const [row] = receipt([store({ ...SETTLED, left: 1, unfinished, findings: [finding('own')] })]).stores;
  expect([row.status, row.left, rulesOf(row.findings)]).toEqual([status, left, ['own', 'erasure-target-changed']]);
});

test('a withdrawn request closes with what it had erased', () => {
  const withdrawn = receipt([store(WATCHED)], { isWithdrawn: true });
  expect(withdrawn).toMatchObject({ status: 'withdrawn', closedAt: withdrawn.updatedAt, expectedAt: undefined });
  expect([withdrawn.stores[0].erased, withdrawn.findings]).toEqual([2, []]);
});

test('a withdrawn request is no longer about to be erased', () => {
  const waiting = store(WATCHED, { findings: [finding('erasure-resumes'), finding('other')] });
  const rules = (isWithdrawn: boolean) => rulesOf(receipt([waiting], { isWithdrawn }).stores[0].findings);
  expect([rules(false), rules(true)]).toEqual([['erasure-resumes', 'other'], ['other']]);
});

test('a target that was removed before any look keeps the request open, unless the group lacks that store', () => {
  const removed = (history: object) => store(undefined, history, { key: 'gone', subjects: {} });
  const statusWith = (history: object) => statuses(receipt([store(SETTLED), removed(history)], { targets: ['gone'] }));
  expect([statusWith({}), statusWith({ isAbsent: true })]).toEqual([
    ['open', 'erased', 'not-checked'],
    ['complete', 'erased'],
  ]);
});

test('a refused request stays open, has no stores, and says why', () => {
  expect(receipt([store()], { problem: 'It is wrong.' })).toMatchObject({
    ...{ status: 'refused', stores: [], closedAt: undefined, expectedAt: undefined, foundNowhere: undefined },
    findings: [
      { rule: 'erasure-request-refused', text: expect.stringMatching(/2026-12-31T00:00:00Z .* It is wrong.$/) },
    ],
  });
});

test.each<[string, object[]]>([
  ['no store', []],
  ['a store with no look', [store(WATCHED), store()]],
  ['a store whose history was lost', [store({ ...WATCHED, wasLost: true })]],
])('with %s, it does not say how many were found nowhere', (_, stores) => {
  expect(receipt(stores).foundNowhere).toBeUndefined();
});

test.each<[string, object[], string | undefined, object?]>([
  ['unknown with no store', [], undefined],
  ['a run after late data has had its time', [store({ ...WATCHED, findings: [finding('a', 'note')] })], '01-04'],
  ['the next run, if that time is over', [store({ ...WATCHED, quietSince: START - 9 * DAY })], '01-02'],
  ['two runs after VACUUM can work', [store({ ...WATCHED, vacuumAt: START + 5 * DAY })], '01-08'],
  ['that of the slowest store', [store(WATCHED), store(WATCHED, { lagSeconds: 5 * 86_400 })], '01-06'],
  ["after AWS's own delay, if the store was never inspected", [store(undefined, { lagSeconds: undefined })], '01-10'],
  ['counted from the next run during a hold', [store(WATCHED, { isHeld: true })], '01-06'],
  ['the same after a fault', [store({ ...WATCHED, findings: [finding('a', 'note'), finding('b')] })], '01-06'],
  ['the same in REPORT_ONLY mode', [store(WATCHED)], '01-06', { mode: 'REPORT_ONLY' }],
])('the expected end is %s', (...[, stores, day, config]) => {
  expect(receipt(stores, {}, config).expectedAt).toBe(day && `2027-${day}T00:00:00Z`);
});

test('a request is late only if its end is expected after the deadline', () => {
  const findingsBy = (deadlineSeconds: number) =>
    receipt([store(WATCHED)], {}, { erasure: { deadlineSeconds } }).findings;
  expect([findingsBy(4 * 86_400), findingsBy(4 * 86_400 - 1)]).toMatchObject([
    [],
    [{ rule: 'erasure-late', details: { dueAt: '2027-01-03T23:59:59Z', expectedAt: '2027-01-04T00:00:00Z' } }],
  ]);
});

test.each<[string, object, boolean]>([
  ['a later look', { lookedAt: START + 1_000 }, false],
  ['an end that is an hour later', { quietSince: START - DAY + 3_600_000 }, false],
  ['an end that is a day later', { quietSince: START }, true],
  ['another count', { erased: 3 }, true],
])('whether %s is news', (_, change, isNews) => {
  const [before, after] = [WATCHED, { ...WATCHED, ...change }].map((one) => digestOf(receipt([store(one)])));
  expect(before !== after).toBe(isNews);
});

test("a store's first look is news, even while another has had none", () => {
  const digest = (lookedAt?: number) => digestOf(receipt([store({ ...WATCHED, lookedAt }), store()]));
  expect(digest(START)).not.toBe(digest());
});

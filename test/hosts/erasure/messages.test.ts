import { erasureDraft } from '../../../lib/hosts/enforcer/messages/erasure-draft';
import { DAY, finding, ScriptedRun } from './scripted-run';

const TARGETS = ['table/carts', 'erase/table/carts'];
const about = (name: string, rule = 'erasure-left', more = {}) => ({ ...finding(rule), about: name, ...more });
let scene: ScriptedRun;
beforeEach(() => void (scene = new ScriptedRun()));

function endWith(findings: object[], completed: string[] = [], events: object[] = []): void {
  const all = [...events, ...completed.map((reference) => ({ name: reference, at: 0, reference }))];
  scene.put('state/erasures.json', { runId: scene.id, findings, events: all });
}

/** The message to a topic that knows `before`, and what the topic knows after it. */
async function draft(before: object = {}, targets = TARGETS) {
  const now = scene.clock.now();
  const drafted = (await erasureDraft(scene.invocation, scene.run, targets))?.({ targets: {}, ...before }, now);
  return drafted && { ...drafted.message, told: drafted.toldAt(now) };
}

test('a message has the findings, the complete requests, and the command for the first that needs someone', async () => {
  endWith([about('store', 'run-stopped'), about('b', 'erasure-left', { reference: 'DSAR-2' })], ['DSAR-1']);
  expect(await draft()).toMatchObject({
    isUrgent: true,
    subject: expect.stringContaining('erasure requests in Shop'),
    body: [
      ...['Account 123456789012, region us-east-1, stack Shop', ''],
      ...['- run-stopped. [run-stopped]', '- erasure-left. [erasure-left]', '- Complete: DSAR-1.', ''],
      'To see more: npx --no-install feature-ttl report --erasure=DSAR-2 --region us-east-1',
    ].join('\n'),
  });
  expect(scene.metrics).toEqual([]);
});

test('a complete request is only information', async () => {
  endWith([about('a', 'run-stopped')], ['DSAR-1']);
  expect(await draft()).toMatchObject({ isUrgent: false, body: expect.stringContaining('report --erasure=DSAR-1 ') });
});

test('a finding is sent again after a week, or if it comes back', async () => {
  const findings = [about('a'), about('b'), about('a', 'erasure-late')];
  const sentAfter = async (days: number, now: object[], before: object) => {
    scene.next(days);
    endWith(now);
    const { body = '', told } = (await draft(before))!;
    return { count: body.split('\n- ').length - 1, body, told };
  };
  const first = await sentAfter(0, findings.slice(0, 1), {});
  const second = await sentAfter(6, findings, first.told);
  const third = await sentAfter(1, findings, second.told);
  const quiet = await sentAfter(1, findings.slice(0, 1), third.told);
  const back = await sentAfter(1, findings, quiet.told);
  expect([first, second, third, quiet, back].map(({ count }) => count)).toEqual([1, 2, 1, 0, 2]);
  expect([first.body, quiet.body]).toEqual([expect.stringMatching(/\n\nTo see more: .* report --region/), '']);
  expect(Object.values(quiet.told.erasures!)).toEqual([scene.clock.now() - 2 * DAY]);
});

test('a note is information, and is sent once', async () => {
  endWith([about('a', 'legal-hold', { level: 'note' })]);
  const first = await draft();
  scene.next(8);
  endWith([about('a', 'legal-hold', { level: 'note' })]);
  expect([first!.isUrgent, (await draft(first!.told))!.body]).toEqual([false, undefined]);
});

test('what is complete, and who came back, is sent once', async () => {
  const returned = { name: 'returned', at: 0, reference: 'DSAR-2', finding: finding('erasure-returned') };
  endWith([], ['DSAR-1'], [returned]);
  const { body, told } = (await draft())!;
  expect(body).toMatch(/\n\n- erasure-returned. .*\n- Complete: DSAR-1.\n[^]*--erasure=DSAR-2/);
  scene.next(8);
  endWith([], ['DSAR-1'], [returned]);
  expect(await draft(told)).toEqual({ told });
});

test('the time of a notice outlasts the runs that fail, for a week', async () => {
  endWith([about('a', 'erasure-resumes'), about('a')]);
  const { told } = (await draft())!;
  const namesAfter = async (days: number) => (
    scene.next(days),
    endWith([]),
    Object.keys((await draft(told))!.told.erasures!)
  );
  expect([await namesAfter(6), await namesAfter(1)]).toEqual([['erasure-resumes a'], []]);
});

test('findings over 50 follow after the next run', async () => {
  endWith(Array.from({ length: 51 }, (_, index) => about(String(index))));
  const first = await draft();
  expect([first, await draft(first!.told)].map((one) => one!.body!.split('\n- ').length - 1)).toEqual([50, 1]);
});

test.each([
  ['never', () => {}, false],
  ['in an earlier run', () => (endWith([], ['DSAR-1']), scene.next()), true],
])('if the requests were last closed %s, the alarm is raised', async (_, prepare, hasUntoldEvent) => {
  prepare();
  const { body, isUrgent } = (await draft())!;
  expect([isUrgent, body, scene.metrics]).toEqual([
    true,
    expect.stringContaining('did not finish'),
    [{ Enforcer: 'E', Findings: 1 }],
  ]);
  expect(body!.includes('Complete')).toBe(hasUntoldEvent);
});

test('an enforcer with no subjects says nothing, unless it has had some and requests are open', async () => {
  const key = scene.submit('a');
  expect(await draft({}, ['table/carts'])).toBeUndefined();
  endWith([]);
  expect((await draft({}, ['table/carts']))!.body).toContain('s3://b/erasure/requests/, but no target has subjects');
  scene.bucket.delete(key);
  expect([await draft({}, ['table/carts']), scene.metrics.length]).toEqual([undefined, 1]);
});

import { Allowance } from '../../lib/engine/allowance';
import { SafeError } from '../../lib/engine/errors';
import { Runner } from '../../lib/engine/runner';
import { FakeClock } from '../support/fake-clock';

const OUTAGE = new SafeError('Down', 'Down.', { kind: 'unavailable' });

/** A scripted store. It has a phase that reads and one that changes, and a part is done after `steps` steps. */
class Script {
  readonly clock = new FakeClock(0);
  readonly interruption = new AbortController();
  /** What the runner asked of the host and of the store, in order. */
  readonly log: string[] = [];
  parts = 1;
  steps = 1;
  deadline = Infinity;
  identity = 'first';
  hold?: object;
  reason?: any;
  phases = ['read', 'change'];
  /** The states of one step, before its last. */
  during: (context: any, part: any, phase: string) => AsyncIterable<object> | Promise<unknown> | unknown = () => {};
  last: object = {};
  runner!: Runner<any>;

  readonly host: any = {
    stepMs: 10_000,
    save: (index: number, { count, mark = '' }: any) => void this.log.push(`save ${index}:${count}${mark}`),
    mayRead: async () => void this.log.push('mayRead'),
    mayChange: async () => (this.log.push('mayChange'), this.reason),
  };

  readonly work: any = {
    inspect: async () => (this.log.push('inspect'), { identity: this.identity, hold: this.hold }),
    nextPhase: ({ phases: { length } }: any) => {
      const parts = Array.from({ length: this.parts }, (_, index) => ({ isDone: false, count: 0, index }));
      return (
        this.phases[length] && { name: this.phases[length], makesChanges: this.phases[length] === 'change', parts }
      );
    },
    step: (part: any, { phases }: any, context: any) => this.step(part, phases.at(-1).name, context),
    cancel: async ({ index }: any) => {
      this.log.push(`cancel ${index}`);
      throw new Error('Too late.');
    },
  };

  constructor(changes: Partial<Script> = {}) {
    Object.assign(this, changes);
  }

  /** The reason or the message of the error, if there is one. */
  run(phases: object[] = [], act = (runner: Runner<any>) => runner.runPhases()): Promise<string | undefined> {
    const { clock, deadline } = this;
    const progress = { job: { startedAt: 0 }, inspection: { identity: 'first' }, phases };
    this.runner = new Runner(this.work, progress, this.host, { clock, deadline, signal: this.interruption.signal });
    return act(this.runner).then(
      () => undefined,
      (error) => error.reason ?? error.message,
    );
  }

  private async *step(part: any, phase: string, context: any) {
    this.log.push(`${phase} ${part.index}`);
    const states: any = await this.during(context, part, phase);
    if (states?.[Symbol.asyncIterator]) for await (const state of states) yield { ...part, ...state };
    yield { index: part.index, count: part.count + 1, isDone: part.count + 1 >= this.steps, ...this.last };
  }
}

const changing = (changes: Partial<Script> = {}) => new Script({ phases: ['change'], ...changes });
const only = ({ log }: Script, start: string) => log.filter((line) => line.startsWith(start));

test('each step is allowed first, and its state is stored after it', async () => {
  const script = new Script({ steps: 2 });
  expect(await script.run()).toBeUndefined();
  expect(script.log.join(', ')).toBe(
    'mayRead, read 0, save 0:1, mayRead, read 0, save 0:2, ' +
      'mayChange, inspect, change 0, save 0:1, mayChange, inspect, change 0, save 0:2',
  );
});

test.each([
  [
    [true, false],
    ['read 1', 'change 0'],
    ['read', 'change'],
  ],
  [[true, true], ['change 0'], ['change']],
])('a run with the finished parts %j resumes with what is left', async (areDone, steps, started) => {
  const script = new Script();
  const names: string[] = [];
  const parts = areDone.map((isDone, index) => ({ isDone, index, count: 0 }));
  await script.run([{ name: 'read', parts }], (runner) =>
    runner.runPhases((phase, { phases }, run) => (names.push(phases.at(-1) === phase ? phase.name : ''), run())),
  );
  expect([script.log.filter((line) => /^(read|change)/.test(line)), names]).toEqual([steps, started]);
});

test('a phase that is not started is not in the progress', async () => {
  const script = new Script();
  await script.run([], (runner) =>
    runner.runPhases((phase, _, run) => (phase.makesChanges ? Promise.reject(OUTAGE) : run())),
  );
  expect(script.runner.progress.phases).toMatchObject([{ name: 'read' }]);
});

describe('no step changes anything', () => {
  test.each([
    [{ reason: 'mode-changed' }, 'mode-changed', ['mayChange', 'cancel 0']],
    [{ identity: 'second' }, 'created-again', ['mayChange', 'inspect', 'cancel 0']],
  ])('with %j', async (changes, reason, log) => {
    const script = changing(changes);
    expect([await script.run(), script.log]).toEqual([reason, log]);
  });

  test('if the host cannot say whether it may', async () => {
    const script = changing();
    script.host.mayChange = () => Promise.reject(OUTAGE);
    expect([await script.run(), only(script, 'change')]).toEqual(['Down.', []]);
  });
});

test('parts share a check for 5 seconds, and each step of one part has a new one', async () => {
  const script = changing({ parts: 3, steps: 3 });
  script.during = (_, { index, count }) => script.clock.sleep(count > 0 ? 100_000 : [1, 5_000, 5_001][index]);
  await script.run([], (runner) => runner.runPhases());
  const firstSteps = script.log.filter((line) => /^(change|inspect)/.test(line)).slice(0, 8);
  expect(firstSteps.join(', ')).toBe('inspect, change 0, change 1, change 2, inspect, change 0, change 1, inspect');
});

test('a call is tried again after the length of a step only with a new check, which calls share', async () => {
  const script = changing();
  const counts: number[] = [];
  script.during = async ({ beforeRetry }) => {
    for (const ms of [9_999, 1, 9_999]) {
      await script.clock.sleep(ms);
      await Promise.all([beforeRetry(), beforeRetry()]);
      counts.push(only(script, 'inspect').length);
    }
    script.reason = 'limit-changed';
    await script.clock.sleep(1).then(beforeRetry);
  };
  expect([await script.run(), counts]).toEqual(['limit-changed', [1, 2, 2]]);
});

test.each([
  [4_999, undefined],
  [5_000, 'created-again'],
])('after %i ms of reading, a store that was created again gives %s', async (ms, reason) => {
  const script = new Script({ phases: ['read'], parts: 2, identity: 'second' });
  script.during = (_, { index }) => script.clock.sleep(ms + index / 10);
  expect([await script.run(), only(script, 'inspect').length]).toEqual([reason, reason ? 1 : 0]);
});

test('a step has its deadline and the limits of the host, and waits as long as it asks, up to a step', async () => {
  const script = changing({ steps: 9, deadline: 25_000, last: { waitMs: 60_000 } });
  const seen: number[][] = [];
  script.host.limits = () => ({ quotaShare: 0.1 });
  script.during = ({ deadline, quotaShare }) => void seen.push([script.clock.now(), deadline, quotaShare]);
  const phase = script.work.nextPhase({ phases: [] });
  expect(await script.run([phase], (runner) => runner.runPart(0))).toBeUndefined();
  expect(seen).toEqual([
    [0, 10_000, 0.1],
    [10_000, 20_000, 0.1],
    [20_000, 25_000, 0.1],
  ]);
  expect(only(script, 'cancel')).toEqual([]);
});

test.each([
  [undefined, ['save 0:0b', 'save 0:1']],
  [250, ['save 0:0b', 'save 0:0d', 'save 0:1']],
])('a host that saves every %s ms also stores a state that announces a change', async (saveMs, saves) => {
  const script = changing();
  script.host.saveMs = saveMs;
  script.during = async function* () {
    for (const [mark, ms] of [
      ['a', 100],
      ['b', 100],
      ['c', 249],
      ['d', 1],
    ] as const) {
      await script.clock.sleep(ms);
      yield { mark, savesFirst: mark === 'b' };
    }
  };
  await script.run();
  expect(only(script, 'save')).toEqual(saves);
});

test('a state is stored once, and a step whose announcement is not stored does not go on', async () => {
  const script = changing({ last: { savesFirst: true } });
  await script.run();
  expect(only(script, 'save')).toHaveLength(1);

  const failing = changing();
  failing.host.save = () => Promise.reject(new Error('Full.'));
  failing.during = async function* () {
    yield { savesFirst: true };
    failing.log.push('written');
  };
  expect([await failing.run(), only(failing, 'written')]).toEqual(['Full.', []]);
});

describe('a step that fails', () => {
  const failing = (error: Error, act: (script: Script) => unknown = () => {}) => {
    const script = changing({ deadline: 1_000 });
    script.during = async function* () {
      yield { mark: 'a' };
      await act(script);
      throw error;
    };
    return script;
  };
  const runPart = (script: Script) =>
    script.run([script.work.nextPhase({ phases: [] })], (runner) => runner.runPart(0));

  test.each<[string, Error, (script: Script) => unknown, string]>([
    ['its own error', OUTAGE, () => {}, 'Down.'],
    ['the reason of the host', OUTAGE, (script) => (script.reason = 'mode-changed'), 'mode-changed'],
    ['that the store is another', OUTAGE, (script) => (script.identity = 'second'), 'created-again'],
    [
      'its own error if the host fails too',
      OUTAGE,
      ({ host }) => (host.mayChange = () => Promise.reject(new Error())),
      'Down.',
    ],
    ['an interruption, in an outage', OUTAGE, (script) => script.interruption.abort(), 'interrupted'],
    ['a lasting error, even at the deadline', new Error('Denied.'), ({ clock }) => clock.sleep(1_000), 'Denied.'],
  ])('keeps its count, is cancelled, and gives %s', async (_, error, act, result) => {
    const script = failing(error, act);
    expect([await runPart(script), only(script, 'save'), only(script, 'cancel')]).toEqual([
      result,
      ['save 0:0a'],
      ['cancel 0'],
    ]);
  });

  test('in an outage at the deadline is only paused', async () => {
    const script = failing(OUTAGE, ({ clock }) => clock.sleep(1_000));
    expect([await runPart(script), script.log.slice(-1)]).toEqual([undefined, ['save 0:0a']]);
  });

  test('looks at the store once more, with no retries', async () => {
    const script = failing(OUTAGE);
    const inspect = jest.spyOn(script.work, 'inspect');
    await runPart(script);
    expect(inspect.mock.calls.map(([policy]: any) => policy.maxAttempts)).toEqual([undefined, 1]);
  });

  test('looks with the recheck of a work that has one', async () => {
    const script = failing(OUTAGE);
    const recheck = jest.fn(async () => ({ identity: script.identity }));
    Object.assign(script.work, { recheck });
    await runPart(script);
    expect([recheck.mock.calls.length, script.log.includes('inspect')]).toEqual([2, false]);
  });

  test('stops the other parts', async () => {
    const script = changing({ parts: 2, steps: 9 });
    script.during = ({ signal }, { index }) =>
      index === 0 ? Promise.reject(OUTAGE) : script.clock.sleep(9_000, signal);
    expect([await script.run(), only(script, 'change'), script.clock.now()]).toEqual([
      'Down.',
      ['change 0', 'change 1'],
      0,
    ]);
  });
});

test.each([
  [1, undefined],
  [2, 'interrupted'],
])('an interruption in the first of %i steps gives %s', async (steps, result) => {
  const script = changing({ steps });
  script.during = () => script.interruption.abort();
  expect([await script.run(), only(script, 'change')]).toEqual([result, ['change 0']]);
});

test('an allowance refuses all of a change that does not fit', () => {
  const allowance = new Allowance(3, OUTAGE);
  allowance.take(2);
  expect(() => allowance.take(2)).toThrow(OUTAGE);
  allowance.giveBack(1);
  allowance.take(2);
  expect(() => allowance.take(1)).toThrow(OUTAGE);
});

describe('a legal hold', () => {
  const hold = { references: ['LH-42'] };

  test('stops the steps that change, and not those that read', async () => {
    const script = new Script({ hold });
    expect(await script.run()).toBe('legal-hold');
    expect(script.log.filter((line) => /^(read|change|cancel)/.test(line))).toEqual(['read 0', 'cancel 0']);
  });

  test('does not hide why a read failed', async () => {
    expect(await new Script({ hold, during: () => Promise.reject(OUTAGE) }).run()).toBe('Down.');
  });

  test('is seen after a wait for the limits', async () => {
    const script = changing();
    script.host.limits = () => script.clock.sleep(70_000).then(() => ((script.hold = hold), {}));
    expect([await script.run(), script.log.includes('change 0')]).toEqual(['legal-hold', false]);
  });

  test.each<[string, Partial<Script>]>([
    ['a step', { during: ({ clock, deadline }) => clock.sleep(deadline - clock.now()) }],
    ['the pause between steps', { last: { waitMs: 600_000 } }],
    [
      'the retries of a call',
      {
        during: async ({ clock, beforeRetry }) => {
          for (let attempt = 0; attempt < 600; attempt++) await clock.sleep(1_000).then(beforeRetry);
        },
      },
    ],
  ])("ends %s after 30 seconds, however long the host's steps are", async (_, changes) => {
    const script = changing({ steps: 9, ...changes });
    script.host.stepMs = 600_000;
    void script.clock.sleep(1).then(() => (script.hold = hold));
    expect([await script.run(), script.clock.now()]).toEqual(['legal-hold', 30_000]);
  });
});

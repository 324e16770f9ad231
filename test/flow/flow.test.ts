import { tmpdir } from 'node:os';
import { PassThrough } from 'node:stream';
import { shown } from './shown-progress';
import { CheckpointError } from '../../lib/cli/flow/checkpoint';
import { RefusedError, runFlow } from '../../lib/cli/flow/flow';
import { asProcess, type Surroundings } from '../support/as-process';
import { FakeClock } from '../support/fake-clock';

// The flow of every command that changes data, with a scripted store.

const RESUME = "Run the same command to resume from saved. That file holds keys, so delete it if you don't.";

class Command {
  readonly clock = new FakeClock(0);
  readonly log: string[] = [];
  /** What the count finds, and what is there when the changes are made. */
  counted = 3;
  present = 3;
  earlier = 0;
  identity = 'first';
  hold?: object;
  hasResult = true;
  changed = 0;
  saves: number[] = [];
  before: (phase: string, done: number) => unknown = () => {};
  file: any = { path: 'saved', exists: true, remove: () => this.log.push('remove') };

  private async *step({ done }: any, phase: string, { allowance, clock, deadline }: any) {
    for (const size = phase === 'count' ? this.counted : this.present; done < size && clock.now() < deadline;) {
      await this.before(phase, done);
      allowance?.take(1);
      if (phase === 'change') this.changed++;
      await clock.sleep(100);
      yield { done: ++done, isDone: done === size };
    }
  }

  async run(options: object = { yes: true }, typed?: Surroundings['typed']): Promise<any> {
    const flow: any = {
      work: {
        inspect: async () => ({ identity: this.identity, hold: this.hold }),
        nextPhase: ({ phases: { length } }: any) =>
          length < 2 && { name: length ? 'change' : 'count', makesChanges: length > 0, parts: [{ done: 0 }] },
        step: (part: any, { phases }: any, context: any) => this.step(part, phases.at(-1).name, context),
      },
      start: { job: { startedAt: 0 }, inspection: { identity: 'first' }, phases: [] },
      clock: this.clock,
      target: { noun: 'group', name: 'g' },
      maximum: { flag: '--max', noun: 'item' },
      checkpoint: this.file && { file: this.file, holds: 'keys', save: () => this.saves.push(this.clock.now()) },
      meter: ({ phases }: any) => ({ label: phases.at(-1).name, total: 9, done: phases.at(-1).parts[0].done }),
      review: () => ({ total: this.counted + this.earlier, earlier: this.earlier, question: 'Name: ' }),
      prepare: async () => this.log.push(`prepare after ${this.changed}`),
      hasResult: () => this.hasResult,
      outcome: (_: unknown, json: object) => ({ exit: 0, json, text: 'result' }),
      ...options,
    };
    let outcome: any;
    const { stderr } = await asProcess({ cwd: tmpdir(), env: {}, typed }, async () => {
      outcome = await runFlow(flow).catch((thrown) => ({ thrown }));
      return 0;
    });
    return { ...outcome, stderr, changed: this.changed, log: this.log };
  }
}

const command = (changes: Partial<Command> = {}) => Object.assign(new Command(), changes);
const maximum = (value: number) => ({ maximum: { flag: '--max', noun: 'item', value } });
const failingIn = (wanted: string, error = new Error('Broken.')) => ({
  before: (phase: string) => phase === wanted && Promise.reject(error),
});

describe('the question', () => {
  const DONE = { exit: 0, text: 'result', changed: 3, log: ['prepare after 0', 'remove'] };

  test.each(['g\n', '  g \r\nmore\n', 'g'])('is answered by the name: %j', async (typed) => {
    expect(await command().run({}, typed)).toEqual({
      ...DONE,
      json: { complete: true, hasAsked: true },
      stderr: 'Name: ',
    });
  });

  test.each([
    ['--yes', { yes: true }],
    ['nothing to ask', { review: () => ({ total: 3, earlier: 0 }) }],
  ])('is left out with %s', async (_, options) => {
    expect(await command().run(options)).toEqual({ ...DONE, json: { complete: true, hasAsked: false }, stderr: '' });
  });

  test.each([
    ['G\n', 'Name: '],
    ['\ng\n', 'Name: '],
    ['', 'Name: \n'],
  ])('changes nothing after %j', async (typed, stderr) => {
    expect(await command().run({}, typed)).toEqual({
      exit: 2,
      json: { complete: false, hasAsked: true },
      text: "That is not the group's name, so this run changed nothing.",
      stderr,
      changed: 0,
      log: ['remove'],
    });
  });

  test('is not asked if a legal hold was placed during the count', async () => {
    const hold = { references: ['case-7'] };
    const { json, stderr, changed } = await command({ hold }).run({}, 'g\n');
    expect([json, stderr, changed]).toEqual([{ complete: false, hasAsked: false, hold }, '', 0]);
  });

  test('lets go of the terminal', async () => {
    const typed = new PassThrough();
    typed.write('g\n');
    await command().run({}, typed);
    expect(typed.isPaused()).toBe(true);
  });

  test.each([
    ['at', 'Name: \n'],
    ['just before', ''],
  ])('ends with Ctrl-C %s it, and the run can be resumed', async (when, stderr) => {
    const interrupt = () => process.emit('SIGINT');
    const review = () => (when === 'at' ? setImmediate(interrupt) : interrupt(), { total: 3, question: 'Name: ' });
    const result = await command().run({ review }, new PassThrough());
    const error = `The run ended early, because it was interrupted. ${RESUME}`;
    expect(result).toMatchObject({ error, stderr, changed: 0, log: [] });
  });
});

describe('the number of changes', () => {
  const MORE = 'There are more items to change than were counted, so the run stopped within the';
  const AGAIN = 'Run it again for a new count.';

  test('is checked against the maximum before the question', async () => {
    expect(await command().run(maximum(2), 'g\n')).toMatchObject({
      error:
        'The count found 3 items to change, but --max is 2, so this run changed nothing. Check the limit, or raise --max.',
      stderr: '',
      changed: 0,
      log: ['remove'],
    });
  });

  test.each([
    ['what was confirmed', maximum(9), 0, 3, `${MORE} 3 that you confirmed. ${AGAIN}`],
    ['the maximum', { yes: true, ...maximum(4) }, 0, 4, `${MORE} --max of 4. ${AGAIN}`],
    ['the maximum with those of an earlier run', { yes: true, ...maximum(5) }, 2, 3, `${MORE} --max of 5. ${AGAIN}`],
    ['nothing with only --yes', { yes: true }, 0, 6, undefined],
  ])('stays within %s when more data arrives', async (_, options, earlier, changed, error) => {
    const result = await command({ present: 6, earlier }).run(options, 'g\n');
    expect([result.changed, result.error, result.log.at(-1)]).toEqual([changed, error, 'remove']);
  });
});

describe('after an error', () => {
  test.each<[string, Partial<Command>, string, boolean]>([
    ['with a checkpoint', failingIn('count'), `Broken. ${RESUME}`, false],
    ['with a checkpoint that has gone', { ...failingIn('change'), file: { exists: false } }, 'Broken.', false],
    ['of the checkpoint', failingIn('change', new CheckpointError('Edited.')), 'Edited.', false],
    ['that refuses the run', failingIn('change', new RefusedError('No.')), 'No.', true],
    ['in a count with no checkpoint', { ...failingIn('count'), file: undefined }, 'Broken.', false],
    [
      'in a change with no checkpoint',
      { ...failingIn('change'), file: undefined },
      'Broken. Run the same command again to go on.',
      false,
    ],
    [
      'that refuses a run with no checkpoint',
      { ...failingIn('count', new RefusedError('No.')), file: undefined },
      'No.',
      false,
    ],
    ['in a store that was created again', { identity: 'second' }, expect.stringMatching(/was changed\.$/), true],
  ])('%s, it says whether the run can go on', async (_, changes, error, isRemoved) => {
    const result = await command(changes).run();
    expect(result).toMatchObject({ error, text: 'result', json: { complete: false }, changed: 0 });
    expect(result.log.includes('remove')).toBe(isRemoved);
  });

  test.each([
    ['refused', { yes: true, ...maximum(2) }, 'error', true],
    ['declined', {}, 'text', true],
    ['failed', { yes: true, prepare: () => Promise.reject(new CheckpointError('Edited.')) }, 'error', false],
  ])('a resumed run that was %s says whether its checkpoint was removed', async (_, options, member, isRemoved) => {
    const phases = [{ name: 'count', parts: [{ done: 1 }] }];
    const start = { job: { startedAt: 0 }, inspection: { identity: 'first' }, phases };
    const result = await command().run({ ...options, start }, 'no\n');
    expect(result[member].endsWith(". The earlier run's checkpoint was removed.")).toBe(isRemoved);
    expect(result.log.includes('remove')).toBe(isRemoved);
  });

  test('with nothing to show, the checkpoint goes, and there is only the error', async () => {
    const result = await command({ ...failingIn('count'), hasResult: false }).run();
    expect(result).toEqual({ thrown: new Error('Broken.'), stderr: '', changed: 0, log: ['remove'] });
  });
});

test('a command needs neither a checkpoint nor a preparation', async () => {
  const result = await command({ file: undefined }).run({ yes: true, prepare: undefined });
  expect([result.error, result.json.complete, result.changed]).toEqual([undefined, true, 3]);
});

test('the place is saved and shown four times a second, and at the end of a phase', async () => {
  shown.length = 0;
  const one = command({ counted: 4, present: 1 });
  await one.run();
  expect(one.saves).toEqual([300, 400, 500]);
  expect(shown).toEqual(['count 0', 'count 3', 'count 4', 'change 0', 'change 1'].map((line) => `${line} of 9`));
});

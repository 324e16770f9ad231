import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import lockfile from 'proper-lockfile';
import { Checkpoint } from '../../lib/cli/flow/checkpoint';
import { formatLine } from '../../lib/cli/flow/checkpoint-lines';
import { withCheckpoint } from '../../lib/cli/flow/lock';

let folder: string;
let path: string;
beforeEach(() => {
  folder = realpathSync(mkdtempSync(join(tmpdir(), 'checkpoint-')));
  writeFileSync((path = join(folder, 'file')), '');
});
afterEach(() => rmSync(folder, { recursive: true }));

const START_OVER = 'Pass another --checkpoint, or delete the file to start over.';
const open = (at = path) => new Checkpoint<object, object, string>(at, 'test');
const edit = (change: (text: string) => string) => writeFileSync(path, change(readFileSync(path, 'utf8')));
const editLines = (change: (lines: string[]) => string[]) => edit((text) => change(text.split('\n')).join('\n'));
const modeOf = (file: string) => statSync(file).mode & 0o777;

/** Five lines: the header, and two chunks that each have a state after them. */
function written() {
  const checkpoint = open();
  checkpoint.start({ name: 'one' });
  for (const page of [1, 2]) checkpoint.save({ page, end: checkpoint.append([`id${page}`]), none: undefined });
  return checkpoint;
}

describe('a checkpoint file', () => {
  test('is resumed from its two ends, whatever lies between them', () => {
    const checkpoint = open();
    checkpoint.start({ name: 'one' });
    for (let page = 0; page < 500; page++) checkpoint.append([`id${page}`.padEnd(100, '.')]);
    checkpoint.save({ page: 500 });
    // A resume that read this line would refuse it.
    writeFileSync(path, readFileSync(path, 'utf8').replace('id250', 'xx250'));
    expect([open().readHeader(), open().resume()]).toMatchObject([{ name: 'one' }, { page: 500 }]);
  });

  test('drops the chunks that a crash left after the last state', () => {
    const crashed = open();
    crashed.start({});
    const end = crashed.append(['é\u2028'.repeat(20_000)]);
    crashed.save({ end });
    crashed.append(['lost'.repeat(20_000)]);

    const resumed = open();
    expect(resumed.resume()).toEqual({ end });
    const next = resumed.append(['again']);
    expect(resumed.read(0)).toEqual({ items: ['é\u2028'.repeat(20_000)], next: end });
    expect(resumed.read(end)).toEqual({ items: ['again'], next });
    expect(() => resumed.read(next)).toThrow('damaged');
  });
});

describe('the header', () => {
  const header = (members: object) => formatLine({ format: 'feature-ttl-test', formatVersion: 2, ...members });

  test('of an empty file is undefined, and a file with only a header has no state', () => {
    expect([open().readHeader(), open().resume()]).toEqual([undefined, undefined]);
    open().start({});
    const resumed = open();
    expect(resumed.resume()).toBeUndefined();
    resumed.save({ page: 1 });
    expect([open().readHeader(), open().resume()]).toMatchObject([{ formatVersion: 2 }, { page: 1 }]);
  });

  test('of format 1 is read', () => {
    writeFileSync(path, header({ formatVersion: 1 }));
    expect(open().readHeader()).toMatchObject({ formatVersion: 1 });
  });

  test.each([
    ['my notes', 'is not a checkpoint of test in UTF-8. Pass another --checkpoint.'],
    [header({ format: 'feature-ttl-other' }), 'is not a checkpoint of test in UTF-8. Pass another --checkpoint.'],
    [header({ formatVersion: 3 }), `is from another version of feature-ttl. ${START_OVER}`],
    [header({ name: 'one' }).replace('one', 'two'), `is damaged at entry 1. ${START_OVER}`],
  ])('%s is refused, and the file stays', (text, problem) => {
    writeFileSync(path, text);
    expect(() => open().readHeader()).toThrow(`${path} ${problem}`);
    expect(readFileSync(path, 'utf8')).toBe(text);
  });
});

describe('an edited checkpoint', () => {
  const reversed = (_: string, value: any) =>
    value?.constructor.name === 'Object' ? Object.fromEntries(Object.entries(value).reverse()) : value;

  test.each<[string, (lines: string[]) => string[]]>([
    ['line breaks of Windows', (lines) => lines.map((line) => `${line}\r`)],
    ['a byte order mark', ([first, ...rest]) => [`\ufeff${first}`, ...rest]],
    ['blank lines', (lines) => lines.flatMap((line) => [line, ' '])],
    ['spaces after its last line', (lines) => lines.with(-1, `${lines.at(-1)}  `)],
    ['members in another order', (lines) => lines.map((line) => JSON.stringify(JSON.parse(line, reversed)))],
    ['a last line that was cut short', (lines) => ['', ...lines, '{"state":{"pa']],
  ])('is resumed with %s', (_, change) => {
    written();
    const { size } = statSync(path);
    editLines(change);
    const resumed = open();
    expect([resumed.resume(), resumed.read(0).items]).toMatchObject([{ page: 2 }, ['id1']]);
    expect([statSync(path).size, modeOf(path), readdirSync(folder)]).toEqual([size, 0o600, ['file']]);
  });

  test('whose last state was changed is resumed from the one before', () => {
    written();
    edit((text) => text.replace('"page":2', '"page":3'));
    expect(open().resume()).toMatchObject({ page: 1 });
  });

  test.each<[string, (lines: string[]) => string[], number]>([
    ['a line that was removed', (lines) => lines.toSpliced(1, 1), 2],
    ['a line that was made longer', (lines) => lines.with(3, lines[3].replace('id2', 'id22')), 4],
  ])('is refused with %s, and stays as it is', (_, change, entry) => {
    written();
    editLines(change);
    const text = readFileSync(path, 'utf8');
    expect(() => open().resume()).toThrow(`is damaged at entry ${entry}.`);
    expect([readFileSync(path, 'utf8'), readdirSync(folder)]).toEqual([text, ['file']]);
  });

  test.each<[string, (lines: string[]) => string[]]>([
    ['changed', (lines) => lines.with(1, lines[1].replace('id1', 'id9'))],
    ['moved', (lines) => lines.with(1, lines[3]).with(3, lines[1])],
  ])('never gives a chunk that was %s', (_, change) => {
    const checkpoint = written();
    editLines(change);
    expect(() => checkpoint.read(0)).toThrow('was edited or is damaged');
  });

  describe.each([
    ['deleted', () => rmSync(path)],
    ['emptied', () => writeFileSync(path, '')],
  ])('that is %s while in use', (_, act) => {
    test.each(['read', 'save'] as const)('stops %s, and leaves no file', (method) => {
      const checkpoint = written();
      act();
      expect(() => checkpoint[method](0 as never)).toThrow('was deleted or emptied while in use');
      expect(checkpoint.exists).toBe(false);
    });
  });
});

test.each(['start', 'resume'] as const)('only its owner can read a checkpoint after %s', (method) => {
  written();
  chmodSync(path, 0o644);
  open()[method]({});
  expect(modeOf(path)).toBe(0o600);
});

test('a copy that a crash left does not get in the way of the next', () => {
  writeFileSync(`${path}.partial`, 'left');
  open().replace((copy) => {
    expect(modeOf(copy.path)).toBe(0o600);
    copy.start({ name: 'new' });
  });
  expect([open().readHeader(), readdirSync(folder)]).toMatchObject([{ name: 'new' }, ['file']]);
});

describe('the lock', () => {
  const use = (
    at: string,
    work = async (checkpoint: Checkpoint<object, unknown>): Promise<unknown> => checkpoint.path,
  ) => withCheckpoint(at, 'test', work);
  afterEach(() => jest.restoreAllMocks());

  test('is on the target of a link, and is released after an error too', async () => {
    symlinkSync(path, join(folder, 'link'));
    expect(await use(join(folder, 'link'))).toBe(path);
    await expect(use(path, () => Promise.reject(new Error(String(existsSync(`${path}.lock`)))))).rejects.toThrow(
      'true',
    );
    expect(readdirSync(folder)).toEqual(['file', 'link']);
  });

  test('creates a file that only its owner can read', async () => {
    expect(modeOf((await use(join(folder, 'new'))) as string)).toBe(0o600);
  });

  test('of a command that was killed is taken over, and a lost one is no error', async () => {
    mkdirSync(`${path}.lock`);
    utimesSync(`${path}.lock`, ...([1, 2].map(() => new Date(Date.now() - 4_100)) as [Date, Date]));
    expect(await use(path, () => lockfile.unlock(path).then(() => 'done'))).toBe('done');
  });

  test('is waited for, and the file is created again if its holder removed it', async () => {
    const { second } = (await use(path, async (checkpoint) => {
      const second = use(path, async ({ exists }) => exists);
      await new Promise((resolve) => setTimeout(resolve, 20));
      checkpoint.remove();
      return { second };
    })) as any;
    expect(await second).toBe(true);
  });

  test.each([
    ['ELOCKED', 2, /^Another test is using .*file\. Wait/],
    ['EROFS', 1, /^The checkpoint can't be written\. .*\(Refused\.\)$/],
  ])('that fails with %s says why', async (code, attempts, message) => {
    const cause = Object.assign(new Error('Refused.'), { code });
    const lock = jest.spyOn(lockfile, 'lock').mockRejectedValue(cause);
    await expect(use(path)).rejects.toMatchObject({ message: expect.stringMatching(message), cause });
    expect(lock).toHaveBeenCalledTimes(attempts);
  });

  test.each([
    ['.', "is not a file. Pass a file's path"],
    ['missing/file', "The checkpoint can't be written"],
  ])('refuses the path %s', async (name, message) => {
    await expect(use(join(folder, name))).rejects.toThrow(message);
  });
});

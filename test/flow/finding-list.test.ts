import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { Command } from 'commander';
import { listOption, refuseListOnResume, withFindingList } from '../../lib/cli/flow/finding-list';
import { Exit, type Outcome } from '../../lib/cli/outcome';
import type { FindingList } from '../../lib/operations/retention/journal';

// The file of --list, with a scripted command. test/cli/finding-list.test.ts runs the real ones.

const OUTCOME: Outcome = { exit: Exit.FINDINGS, json: { complete: true }, text: 'The result.' };
const EARLIER = 'An earlier list\n';
const ADVICE = 'Delete that file when you no longer need it.';

let folder: string;
let path: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'finding-list-'));
  path = join(folder, 'list.jsonl');
});
afterEach(() => rmSync(folder, { recursive: true }));

function run(script: (list: FindingList) => unknown, outcome = OUTCOME, checkpoint?: string) {
  return withFindingList({ list: path }, checkpoint, async (list) => {
    script(list!);
    return outcome;
  });
}

function addRecords(list: FindingList, count: number): void {
  for (let id = 0; id < count; id++) list.add('old', { id: String(id) });
}

const written = () => readFileSync(path, 'utf8');
const linesOfRecords = (count: number) =>
  Array.from({ length: count }, (_, id) => `{"rule":"old","id":"${id}"}\n`).join('');

describe('the option', () => {
  const command = () => new Command().addOption(listOption('keys'));

  test('gives an absolute path', () => {
    const parsed = command().parse(['--list', relative('.', path)], { from: 'user' });
    expect(parsed.opts()).toEqual({ list: path });
  });

  test('says in the help what the file holds', () => {
    expect(command().helpInformation()).toMatch(/--list <file> +write the keys behind each finding/);
  });

  test('is not needed: the command then gets no list, and keeps its outcome', async () => {
    const scripted = jest.fn(async () => OUTCOME);
    expect(await withFindingList({}, path, scripted)).toEqual(OUTCOME);
    expect(scripted.mock.calls).toEqual([[]]);
  });
});

describe('the file', () => {
  test('has one line of JSON for each record or item', async () => {
    await run((list) => {
      list.add('records-in-future', { id: 'user-17' });
      list.add('items-without-from-time', { key: { id: { S: 'CART#9' } } });
    });
    expect(written()).toBe(
      '{"rule":"records-in-future","id":"user-17"}\n{"rule":"items-without-from-time","key":{"id":{"S":"CART#9"}}}\n',
    );
  });

  test('escapes what a terminal would act on, and still gives the exact identifier', async () => {
    const id = 'a\n\u009b\u202e';
    await run((list) => list.add('old', { id }));
    expect(written()).toBe('{"rule":"old","id":"a\\n\\u009b\\u202e"}\n');
    expect(JSON.parse(written()).id).toBe(id);
  });

  test('replaces an earlier list, even if there is no finding', async () => {
    writeFileSync(path, EARLIER);
    await run(() => {});
    expect(written()).toBe('');
  });

  test('can be read only by its owner, whether it is new or not', async () => {
    await run(() => {});
    expect(statSync(path).mode & 0o777).toBe(0o600);
    chmodSync(path, 0o644);
    await run(() => {});
    expect(statSync(path).mode & 0o777).toBe(0o600);
  });

  test('gets each 1,000 lines at once, so that a long list is not kept in memory', async () => {
    await run((list) => {
      addRecords(list, 2_500);
      expect(written()).toBe(linesOfRecords(2_000));
    });
    expect(written()).toBe(linesOfRecords(2_500));
  });

  test.each([2, 1_002])('loses its first %i lines when the scan starts again', async (count) => {
    const { json } = await run((list) => {
      addRecords(list, count);
      list.clear();
      addRecords(list, 1);
    });
    expect(written()).toBe(linesOfRecords(1));
    expect(json).toMatchObject({ list: { lines: 1 } });
  });

  test('stays as it was if the command is refused', async () => {
    writeFileSync(path, EARLIER);
    const refused = withFindingList({ list: path }, undefined, () => Promise.reject(new Error('Refused.')));
    await expect(refused).rejects.toThrow('Refused.');
    expect(written()).toBe(EARLIER);
  });
});

describe('the outcome', () => {
  test('names the file and its number of lines, and no identifier', async () => {
    expect(await run((list) => addRecords(list, 2))).toEqual({
      exit: Exit.FINDINGS,
      json: { complete: true, list: { file: path, lines: 2 } },
      text: `The result.\nListed 2 lines in ${path}. ${ADVICE}`,
    });
  });

  test('of a command that ended early calls the list incomplete, and keeps the error', async () => {
    const ended = { ...OUTCOME, json: { complete: false }, error: 'Broken.' };
    expect(await run((list) => addRecords(list, 1), ended)).toMatchObject({
      text: `The result.\nThe list is incomplete. It has 1 line in ${path}. ${ADVICE}`,
      error: 'Broken.',
    });
  });
});

describe('with a checkpoint', () => {
  test('the same file is refused before the command starts, also by a relative path', async () => {
    const script = jest.fn();
    await expect(run(script, OUTCOME, relative('.', path))).rejects.toThrow('--list names the checkpoint.');
    expect([script.mock.calls, existsSync(path)]).toEqual([[], false]);
  });

  test('another file is fine', async () => {
    await run((list) => addRecords(list, 1), OUTCOME, join(folder, 'checkpoint'));
    expect(written()).toBe(linesOfRecords(1));
  });

  test('only a command that resumes refuses a list', () => {
    const list = { add: () => {}, clear: () => {} };
    expect(() => refuseListOnResume(list, true)).toThrow('--list would be incomplete');
    expect(() => refuseListOnResume(list, false)).not.toThrow();
    expect(() => refuseListOnResume(undefined, true)).not.toThrow();
  });
});

import { spawn, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { version } from '../../package.json';
import { BIN, eachWorld, type World } from './world';

let world: World;
eachWorld((next) => (world = next));

function start(args: string[], stdio: StdioOptions, environment = {}) {
  return spawn(process.execPath, [BIN, ...args], { env: { ...world.environment, ...environment }, stdio });
}

test.each([[['status', '--max', '1d']], [['adopt', 'missing']], [['status', '--typo']]])(
  '%j gives the same result when built as in process',
  async (args) => {
    await world.createGroup('sessions');
    const built = await world.spawn(args);
    expect(built.code).not.toBe(0);
    expect(await world.run(args)).toEqual(built);
  },
);

test("--version is the package's", async () => {
  expect(await world.spawn(['--version'])).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
});

test('with both streams closed, the command finishes and keeps its exit code', async () => {
  await world.createGroup('sessions');
  // The profile causes a warning on stderr before any call is made.
  const child = start(['status', '--max', '1d'], ['ignore', 'pipe', 'pipe'], { AWS_PROFILE: 'unused' });
  child.stdout!.destroy();
  child.stderr!.destroy();
  expect(await once(child, 'exit')).toEqual([2, null]);
});

test("a stdout that can't be written is one line on stderr", async () => {
  const file = join(world.folder, 'result');
  writeFileSync(file, '');
  const readOnly = openSync(file, 'r');
  const child = start(['status'], ['ignore', readOnly, 'pipe']);
  closeSync(readOnly);
  const [stderr, [code]] = await Promise.all([text(child.stderr!), once(child, 'exit')]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: The command has run, but its result[^\n]+\n$/)]);
});

test('erase takes 1,000,000 identifiers, and refuses one more before any call', async () => {
  const erase = (count: number) => {
    writeFileSync(join(world.folder, 'ids.txt'), Array.from({ length: count }, (_, index) => index).join('\n'));
    return world.spawn(['erase', '--ids', 'ids.txt', '--group', 'missing']);
  };
  expect([(await erase(1_000_001)).stderr, world.calls]).toEqual([expect.stringContaining('over 1,000,000'), []]);
  expect((await erase(1_000_000)).stderr).toContain('no feature group "missing"');
});

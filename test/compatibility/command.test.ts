import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInProcess } from '../cli/run-in-process';
import { ROOT } from '../support/run';

const SHARED = ['--profile <name>', '--region <region>', '--json'];

/** What users' scripts can rely on. Add to it, but remove nothing. */
const ACCOUNTS = '--regions --role --own-account --external-id --name --html';
const RELEASED = {
  plan: ['[cdk.out]', '--stack <name>', '--parameters <[stack:]key=value>', '--fail-on', '--allow'],
  status: ['--max <duration>'],
  sweep: [
    '<group>',
    '--older-than <duration>',
    '--delete',
    '--yes',
    '--rate <records>',
    '--checkpoint <file>',
    '--max-delete',
    '--offline',
    '--work-group',
    '--list',
  ],
  adopt: '[groups...] --ttl-only --name --tag --language --schemas-only'.split(' '),
  backfill:
    '<table> --ttl --from --convert --write --yes --rate --checkpoint --where --all-items --max-write --writers-set-expiry --allow-global-table --list'.split(
      ' ',
    ),
  audit: `--max --offline-max --settings-only --app --tag --from --where --rate --bucket ${ACCOUNTS}`.split(' '),
  report: `--month --since --until --max --offline-max --enforcer --bucket --erasure ${ACCOUNTS}`.split(' '),
  erase:
    '--ids --column --group --table --delete --yes --max-delete --rate --checkpoint --work-group --submit --subject --reference'.split(
      ' ',
    ),
  run: ['--enforcer', '--wait'],
  serve: '[cdk.out] --port --stack --parameters --assume --now --account'.split(' '),
};

const COMMANDS = Object.keys(RELEASED);

const read = (page: string) => readFileSync(join(ROOT, page), 'utf8');
const flagsIn = (text: string): string[] => text.match(/(?<![\w-])--[a-z][a-z-]*/g) ?? [];
const helpOf = async (...command: string[]) =>
  (await runInProcess([...command, '--help'], { cwd: ROOT, env: process.env })).stdout;

/**
 * The command's arguments, and each option with and without its value. They come only from the usage line and the left
 * column of the help: descriptions and examples also name flags, and go on doing so when an option is removed.
 */
async function syntaxOf(command: string): Promise<string[]> {
  const help = await helpOf(command);
  const options = [...help.matchAll(/^ {2}(--[a-z-]+)( <\S+>)?/gm)];
  return [...help.split('\n')[0].split(' '), ...options.flatMap(([, flag, value = '']) => [flag, flag + value])];
}

/** The flags in the first column of the reference's tables, under each heading that covers the command. */
function referenceFlagsOf(command: string): string[] {
  return read('docs/reference/commands.md')
    .split(/^## /m)
    .filter((section) => section.startsWith('Every command') || section.split('\n')[0].includes(`\`${command}\``))
    .flatMap((section) => section.match(/^\| `--[^|]+/gm) ?? [])
    .flatMap(flagsIn);
}

/** The flags that follow the command's name in the manual's code, such as `sweep --delete`. */
function exampleFlagsOf(command: string): string[] {
  const pages = readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' }).map((file) =>
    join('docs', file),
  );
  const call = new RegExp(`(?:feature-ttl |\`)${command} [^\`\\n]*`, 'g');
  return ['README.md', ...pages.filter((file) => file.endsWith('.md'))]
    .flatMap((page) => read(page).match(call) ?? [])
    .flatMap(flagsIn);
}

test.each(Object.entries(RELEASED))('feature-ttl %s still takes what it was released with', async (command, own) => {
  const syntax = await syntaxOf(command);
  expect([...own, ...SHARED].filter((part) => !syntax.includes(part))).toEqual([]);
  expect(await helpOf(command)).toContain('Exit codes: 0 fine, 2 findings, 1 error.');
});

test.each(COMMANDS)('feature-ttl %s takes exactly the flags that the manual shows for it', async (command) => {
  const taken = new Set((await syntaxOf(command)).flatMap(flagsIn));
  expect(new Set(referenceFlagsOf(command))).toEqual(taken);
  expect(exampleFlagsOf(command).filter((flag) => !taken.has(flag))).toEqual([]);
});

test('these tests cover every command', async () => {
  const listed = (await helpOf()).split('Commands:')[1].split('\n\n')[0];
  expect(listed.match(/(?<=^ {2})[a-z]+/gm)!.sort()).toEqual([...COMMANDS, 'help'].sort());
});

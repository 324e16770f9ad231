import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '../support/run';

const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');
const filesIn = (folder: string, ending: string, recursive = false) =>
  readdirSync(join(ROOT, folder), { recursive, encoding: 'utf8' })
    .filter((file) => file.endsWith(ending))
    .map((file) => join(folder, file));

const GENERATED_API = join('docs', 'reference', 'api');
const PAGES = [...filesIn('.', '.md'), ...filesIn('docs', '.md', true)].filter(
  (page) => dirname(page) !== GENERATED_API,
);
const squeeze = (code: string) => code.replace(/\s+/g, ' ').trim();
const EXAMPLES = filesIn('examples', '.ts', true).map((file) => squeeze(read(file)));

function anchorsOf(page: string): string[] {
  // A comment in a shell or Python block looks like a heading.
  const prose = read(page).replace(/^```[^]*?^```/gm, '');
  return [...prose.matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('every TypeScript block is an excerpt of an example, which the compiler checks', () => {
  const blocks = PAGES.flatMap((page) =>
    [...read(page).matchAll(/^```(?:ts|typescript)\n([^]*?)^```/gm)].map(([, code]) => ({ page, code })),
  );
  const isExcerpt = (code: string) => {
    // A block's imports may be far above its body in the file.
    const parts = code.split(/(^import [^;]+;$)/m).map(squeeze);
    return EXAMPLES.some((example) => parts.every((part) => example.includes(part)));
  };
  expect(blocks.length).toBeGreaterThan(10);
  expect(blocks.filter(({ code }) => !isExcerpt(code))).toEqual([]);
});

test.each(PAGES)('every link in %s leads somewhere', (page) => {
  const links = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)];
  const broken = links.filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the README links to every page', () => {
  const reached = [...read('README.md').matchAll(/\]\((?!https?:)([^)#]+\.md)/g)].map(([, path]) => join(path));
  expect(PAGES.filter((page) => page !== 'README.md' && !reached.includes(page))).toEqual([]);
});

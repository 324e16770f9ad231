import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT, runNode } from '../support/run';

const withoutTimes = (text: string) =>
  text
    .replace(/\d{4}-\d\d-\d\d(T\S+Z| \S+ UTC)?/g, '[time]')
    .replace(/(?<=page: +)\S+|(?<=--enforcer |Enforcer: +)\S+/g, '[name]');

test('npm start tells its story, agrees with any excerpt in the README, and writes a report without identifiers', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'demo-'));
  const file = join(folder, 'report.html');
  try {
    const { code, stdout, stderr } = await runNode(['--import', 'tsx', 'test/rehearsal/demo.ts', file]);
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(withoutTimes(stdout)).toMatchSnapshot();
    expect(stdout).toMatch(/: kept\.\n$/);

    const html = readFileSync(file, 'utf8');
    for (const text of ['sessions', 'carts', '<svg']) expect(html).toContain(text);
    expect(html).not.toMatch(/(user-|CART#|CUSTOMER#)\d/);

    const excerpts = [...readFileSync(join(ROOT, 'README.md'), 'utf8').matchAll(/```text\n(\d\/\d [^`]+)```/g)];
    const parts = excerpts.flatMap(([, excerpt]) => withoutTimes(excerpt).split('...\n'));
    for (const part of parts) expect(withoutTimes(stdout)).toContain(part.trim());
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
});

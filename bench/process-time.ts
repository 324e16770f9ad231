import { execFileSync } from 'node:child_process';
import { buildSync } from 'esbuild';
import { median } from './figure';

/** Compiles one file to plain JavaScript, so that no TypeScript loader is timed with it. */
export function compile(file: string): string {
  const outfile = `build/${file.replace(/\.ts$/, '.js')}`;
  buildSync({ entryPoints: [file], outfile, format: 'cjs', platform: 'node', logLevel: 'error' });
  return outfile;
}

/** The median wall time in milliseconds of each Node.js command. They take turns, so a slow spell hits all alike. */
export function medianTimes<Name extends string>(
  commands: Record<Name, string[]>,
  rounds: number,
  env: NodeJS.ProcessEnv = {},
): Record<Name, number> {
  const entries = Object.entries<string[]>(commands).map(([name, args]) => ({ name, args, times: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    const first = round % entries.length;
    for (const { args, times } of [...entries.slice(first), ...entries.slice(0, first)]) {
      const start = performance.now();
      execFileSync(process.execPath, args, { env: { ...process.env, ...env }, stdio: 'pipe' });
      times.push(performance.now() - start);
    }
  }
  const medians = entries.map(({ name, times }) => [name, median(times)]);
  return Object.fromEntries(medians) as Record<Name, number>;
}

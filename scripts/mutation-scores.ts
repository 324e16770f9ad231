// Stryker counts a mutant that timed out as killed. A busy machine would raise that score, so ours leaves them out.
import { readFileSync } from 'node:fs';

interface StrykerReport {
  readonly files: Record<string, { readonly mutants: readonly { readonly status: string }[] }>;
}

const LEAST_PERCENT = 90;

const scores = process.argv.slice(2).map((area) => {
  const { files } = JSON.parse(readFileSync(`build/mutation/${area}.json`, 'utf8')) as StrykerReport;
  const mutants = Object.values(files).flatMap((file) => file.mutants);
  const countOf = (...statuses: string[]): number => mutants.filter(({ status }) => statuses.includes(status)).length;
  const [killed, survived] = [countOf('Killed'), countOf('Survived', 'NoCoverage')];
  const percent = Math.floor((1_000 * killed) / (killed + survived)) / 10;
  return { area, killed, survived, percent, timedOut: countOf('Timeout'), crashed: countOf('RuntimeError') };
});

console.table(scores);
for (const { area } of scores.filter(({ percent }) => !(percent >= LEAST_PERCENT))) {
  console.error(`The tests kill less than ${LEAST_PERCENT}% of the mutants in the area "${area}".`);
  process.exitCode = 1;
}

import { spawnSync } from 'node:child_process';
import { availableParallelism, cpus } from 'node:os';

const BENCHMARKS = ['synth', 'handler', 'get-many', 'sweep', 'backfill', 'offline', 'enforcer', 'erasure', 'audit'];

const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !BENCHMARKS.includes(name));
if (unknown.length > 0) throw new Error(`There is no benchmark ${unknown.join(', ')}. Use ${BENCHMARKS.join(', ')}.`);

console.log(`Node.js ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
for (const name of asked.length > 0 ? asked : BENCHMARKS) {
  console.log(`\n${name}`);
  const { status } = spawnSync(process.execPath, ['--import', 'tsx', `bench/${name}.ts`], { stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}

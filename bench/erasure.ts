import '../test/support/setup';
import { sum } from '../lib/core/lists';
import { runCostOf } from './enforcer-prices';
import { LATENCY_MS } from './enforcer-simulation';
import { bareCalls, erase, HOLDER_EVERY } from './erasure-command';
import { simulateErasures, type ErasureUsage } from './erasure-simulation';
import { reportParts, type Figure } from './figure';

// To try some parts quickly: FILES=10000 npx tsx bench/erasure.ts cost workers

const FILES = Number(process.env.FILES ?? 100_000);
const REQUESTS = 500;
/** The memory of the function that erases. All Lambda time is priced as its time. */
const GIGABYTES = 3_008 / 1_024;

const count = (value: number): string => value.toLocaleString('en-US');

function centsOf(usage: ErasureUsage): number {
  return 100 * sum(Object.values(runCostOf({ ...usage, lambdaSeconds: usage.lambdaSeconds * GIGABYTES })), Number);
}

function costFigure(what: string, usage: ErasureUsage): Figure {
  const { GetObject = 0, PutObject = 0, ListObjectVersions = 0, ListObjectsV2 = 0 } = usage.calls;
  const calls = `${count(GetObject)} GET, ${count(PutObject)} PUT, ${count(ListObjectVersions + ListObjectsV2)} LIST`;
  return { name: `${what}: ${usage.runs} runs, ${calls}`, value: centsOf(usage), unit: 'cents' };
}

async function cost(): Promise<Figure[]> {
  const figures: Figure[] = [];
  // Both sides rewrite the same files, so that only the number of requests differs.
  for (const present of [1, REQUESTS]) {
    const one = await simulateErasures({ files: FILES, requests: 1, present });
    figures.push(costFigure(`1 request, ${present} found`, one));
    const many = await simulateErasures({ files: FILES, requests: REQUESTS, present });
    figures.push(costFigure(`${REQUESTS} requests, ${present} found`, many), {
      name: `  over the cost of 1 request, on ${count(FILES)} files`,
      value: centsOf(many) / centsOf(one),
      unit: 'times',
      atMost: 1.2,
    });
  }
  return figures;
}

async function command(): Promise<Figure[]> {
  const small = await erase(FILES / 10);
  const [large, bare] = await Promise.all([erase(FILES), bareCalls(FILES)]);
  const what = (files: number): string => `erase --delete, ${files / HOLDER_EVERY} of ${count(files)} files`;
  return [
    { name: `${what(FILES / 10)}: peak memory`, value: small.megabytes, unit: 'MB' },
    { name: `${what(FILES)}: peak memory`, value: large.megabytes, unit: 'MB' },
    { name: '  over that of a tenth', value: large.megabytes / small.megabytes, unit: 'times', atMost: 1.2 },
    { name: `${what(FILES)}: time on loopback`, value: large.seconds, unit: 's' },
    {
      name: `  over the ${bare.seconds.toFixed(1)} s of the bare reads and writes`,
      value: large.seconds / bare.seconds,
      unit: 'times',
      atMost: 1.3,
    },
  ];
}

async function workers(): Promise<Figure[]> {
  const one = await simulateErasures({ files: FILES, requests: 1, present: 1, workers: 1 });
  const eight = await simulateErasures({ files: FILES, requests: 1, present: 1, workers: 8 });
  const speedUp = (what: string, time: 'storeSeconds' | 'firstRunSeconds'): Figure => ({
    name: `${what}: 1 worker's ${one[time].toFixed(1)} s over 8 workers' ${eight[time].toFixed(1)} s`,
    value: one[time] / eight[time],
    unit: 'times',
  });
  return [
    { ...speedUp(`a store of ${count(FILES)} files at ${LATENCY_MS} ms`, 'storeSeconds'), atLeast: 6 },
    speedUp('the whole run', 'firstRunSeconds'),
  ];
}

reportParts({ cost, command, workers });

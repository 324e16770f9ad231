import '../test/support/setup';
import { MAX_LIST_PAGE } from '../lib/core/record-rules';
import { CHUNK_SIZE } from '../lib/hosts/enforcer/target-files';
import { templateOf } from '../test/support/stacks';
import { HIGHEST_RATE, stackWith } from './enforcer-account';
import { month } from './enforcer-month';
import { billedS3Calls, runCostOf } from './enforcer-prices';
import { runInProcesses } from './enforcer-processes';
import { LATENCY_MS, simulate, withRecordCalls, type Usage } from './enforcer-simulation';
import { reportParts, type Figure } from './figure';

// To run only some parts: npx tsx bench/enforcer.ts simulation workers

const HUGE = 100_000_000;
/** The real steps are timed at this size, which gives each of 8 workers the same number of work files. */
const SAMPLE = 400_000;
/** So long that 8 workers, with 32 calls each at a time, leave the CPU mostly idle. */
const DELETE_LATENCY_MS = 1_000;
const LIMITS = { events: 25_000, payloadBytes: 262_144, definitionBytes: 1_000_000 };

const count = (value: number): string => value.toLocaleString('en-US');

function resources(): Figure[] {
  const size = (...args: Parameters<typeof stackWith>): number =>
    Object.keys((templateOf(stackWith(...args)) as { Resources: object }).Resources).length;
  return [1, 100].map((targets) => ({
    name: `resources that an enforcer adds, for ${targets} online ${targets === 1 ? 'store' : 'stores'}`,
    value: size(targets, {}) - size(targets),
    unit: 'resources',
    atMost: 40,
  }));
}

async function memory(): Promise<Figure[]> {
  const small = await runInProcesses({ size: 100_000 });
  const large = await runInProcesses({ size: 1_000_000 });
  const name = (size: string): string => `${size} records, a fifth old: peak memory of a function`;
  return [
    { name: name('100,000'), value: small.megabytes, unit: 'MB', atMost: 256 },
    { name: name('1,000,000'), value: large.megabytes, unit: 'MB', atMost: 256 },
    {
      name: 'peak memory of 1,000,000 over that of 100,000',
      value: large.megabytes / small.megabytes,
      unit: 'times',
      atMost: 1.2,
    },
    { name: 'a run over 1,000,000 records on loopback', value: large.seconds, unit: 's' },
  ];
}

/** Each worker gets one work file, because one worker would need minutes for the records of 8. */
async function workers(): Promise<Figure[]> {
  const rateOf = async (workers: number): Promise<number> =>
    (await runInProcesses({ size: workers * CHUNK_SIZE, oldEvery: 1, workers, deleteLatencyMs: DELETE_LATENCY_MS }))
      .deletionsPerSecond;
  const [one, eight] = await Promise.all([rateOf(1), rateOf(8)]);
  const name = `deletions a second at ${DELETE_LATENCY_MS} ms: 8 workers' ${eight.toFixed(0)} over 1 worker's ${one.toFixed(0)}`;
  return [{ name, value: eight / one, unit: 'times', atLeast: 6 }];
}

function limitFigures(what: string, { events, payloadBytes }: Usage): Figure[] {
  return [
    { name: `${what}: longest history`, value: events, unit: 'events', atMost: LIMITS.events },
    { name: `${what}: largest payload`, value: payloadBytes, unit: 'bytes', atMost: LIMITS.payloadBytes },
  ];
}

function costFigures(what: string, usage: Usage): Figure[] {
  const { ListRecords: pages = 0, DeleteRecord: deletions = 0 } = usage.calls;
  const { featureStore, lambda, stepFunctionsAndS3 } = runCostOf(usage);
  const cents = (name: string, dollars: number): Figure => ({ name: `  ${name}`, value: dollars * 100, unit: 'cents' });
  return [
    { name: `${what}: duration`, value: usage.seconds, unit: 's' },
    cents(`${count(pages)} pages, ${count(usage.recordsRead)} reads, ${count(deletions)} deletions`, featureStore),
    cents(`${count(Math.round(usage.lambdaSeconds))} s of Lambda in ${count(usage.invocations)} invocations`, lambda),
    cents(`${count(usage.transitions)} state transitions, ${count(billedS3Calls(usage))} S3 calls`, stepFunctionsAndS3),
  ];
}

/** Real steps would need too much CPU for 100 million records, so timed steps take their place at that size. */
async function simulation(): Promise<Figure[]> {
  const fast = { rate: HIGHEST_RATE };
  const sample = await simulate(SAMPLE, fast);
  const hugeFast = withRecordCalls(await simulate(HUGE, fast, sample.throughput), sample, HUGE / SAMPLE);
  const million = await simulate(1_000_000, {});
  const timedMillion = await simulate(1_000_000, {}, million.throughput);
  const huge = withRecordCalls(await simulate(HUGE, {}, million.throughput), million, HUGE / 1_000_000);
  const fleet = await simulate(1_000, { targets: 100 });
  const overListing = ({ seconds }: Usage): number => seconds / ((HUGE / MAX_LIST_PAGE) * (LATENCY_MS / 1_000));
  return [
    {
      name: '100 million at rate 10,000, over the serial listing',
      value: overListing(hugeFast),
      unit: 'times',
      atMost: 1.25,
    },
    { name: '100 million with default settings', value: huge.seconds / 3_600, unit: 'hours', atMost: 13 },
    {
      name: '1 million: duration with timed steps over that with real steps',
      value: timedMillion.seconds / million.seconds,
      unit: 'times',
      atLeast: 0.95,
      atMost: 1.05,
    },
    ...limitFigures('100 million at rate 10,000', hugeFast),
    ...limitFigures('100 million at the default rate', huge),
    ...limitFigures('100 targets', fleet),
    {
      name: '100 targets: largest definition',
      value: fleet.definitionBytes,
      unit: 'bytes',
      atMost: LIMITS.definitionBytes,
    },
    ...costFigures('10,000 records', await simulate(10_000, {})),
    ...costFigures('1 million records', million),
    ...costFigures('100 million records', huge),
    ...costFigures('100 million records at rate 10,000', hugeFast),
    ...costFigures('100 targets of 1,000 records', fleet),
  ];
}

reportParts({ resources, memory, workers, simulation, month });

import { SingleBar } from 'cli-progress';
import { formatNumber } from '../core/words';
import { CONTROL_PLANE_CONCURRENCY, mapConcurrently } from '../engine/concurrency';

const LOG_INTERVAL_MS = 10_000;

/** Runs `work` with its progress on stderr: one line that is redrawn on a terminal, and a line now and then in a log. */
export async function withProgress<T>(
  label: string,
  total: number | undefined,
  work: (setDone: (done: number) => void) => Promise<T>,
): Promise<T> {
  const bar = new SingleBar({
    stream: process.stderr,
    format: total === undefined ? `${label}: {value}` : `${label}: {bar} {value} of {total}, {eta_formatted} left`,
    formatValue: (value) => formatNumber(value),
    barsize: 20,
    etaBuffer: 100,
    clearOnComplete: true,
    linewrap: true,
    noTTYOutput: true,
    notTTYSchedule: LOG_INTERVAL_MS,
  });
  let done = 0;
  // Work that ends at once needs no progress.
  const start = setTimeout(() => bar.start(total ?? Infinity, done), process.stderr.isTTY ? 300 : LOG_INTERVAL_MS);
  try {
    return await work((value) => {
      done = value;
      if (bar.isActive) bar.update(value);
    });
  } finally {
    clearTimeout(start);
    bar.stop();
  }
}

/** Maps `items` by control-plane calls, a few at a time, and shows how many are done. */
export function mapWithProgress<Item, Result>(
  label: string,
  items: readonly Item[],
  map: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  let done = 0;
  return withProgress(label, items.length, (setDone) =>
    mapConcurrently(items, CONTROL_PLANE_CONCURRENCY, (item) => map(item).finally(() => setDone(++done))),
  );
}

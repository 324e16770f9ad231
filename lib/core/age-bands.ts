import type { AgeBand } from './report';

// `edges` are the ages, in seconds and in rising order, at which one band ends and the next begins.

/** Counts one more of this age. `counts` has a band before the first edge, and one after the last. */
export function addAge(counts: number[], edges: readonly number[], ageMs: number): void {
  const band = edges.findLastIndex((edge) => ageMs > edge * 1_000) + 1;
  counts[band] = (counts[band] ?? 0) + 1;
}

export function ageBands(counts: readonly number[], edges: readonly number[]): AgeBand[] {
  return counts.map((count, band) => ({
    overSeconds: edges[band - 1] ?? null,
    upToSeconds: edges[band] ?? null,
    count,
  }));
}

const MAX_FAILURES_KEPT = 100;

/** Why a record couldn't be read or deleted. AWS's message might contain the identifier, but the name never does. */
export interface Problem {
  readonly errorName: string;
  readonly message: string;
}

export interface FailedRecord extends Problem {
  readonly id: string;
}

/** Keeps the first few, so that a state stays small. */
export function addFailures(kept: readonly FailedRecord[], more: readonly FailedRecord[]): FailedRecord[] {
  return [...kept, ...more].slice(0, MAX_FAILURES_KEPT);
}

import * as v from 'valibot';
import type { ErasureTarget } from '../../../core/enforcer-config';
import { STATE_PREFIX } from '../../../core/enforcer-protocol';
import type { Finding } from '../../../core/finding';
import { DAY_MS } from '../../../core/time';
import type { Receipt } from '../../../reports/receipt';
import { FINDING } from '../history';
import { JsonBucket } from '../json-bucket';
import type { Invocation } from '../run';

const OUTCOME_KEY = `${STATE_PREFIX}erasures.json`;
/** An event is kept for the longer of these. */
const [EVENT_DAYS, EVENT_RUNS] = [7, 3];

/** That a request is complete, or with a `finding` that its people came back. No later run would find that again. */
const EVENT = v.object({ name: v.string(), at: v.number(), reference: v.string(), finding: v.optional(FINDING) });

/** The end of the last run, for the message that follows it. Its function may not read receipts. */
const OUTCOME = v.object({
  runId: v.string(),
  /** Each has the request and the store that it is about in its text, and in `about` with no words. */
  findings: v.array(v.object({ ...FINDING.entries, about: v.string(), reference: v.optional(v.string()) })),
  /** Also those of earlier runs, whose messages may not have been sent. */
  events: v.array(EVENT),
});

export type ErasureOutcome = v.InferOutput<typeof OUTCOME>;

/** The `about` of a store's finding. With another `which`, such as another hold, it is news again. */
export function aboutStore({ store, name }: Pick<ErasureTarget, 'store' | 'name'>, which: readonly unknown[]): string {
  return [store, name, ...which].join('/');
}

/** The name by which it is remembered that a topic has been told. */
export function nameOfNews({ rule, about }: { rule: string; about: string }): string {
  return `${rule} ${about}`;
}

export async function readOutcome({ s3, config }: Invocation): Promise<ErasureOutcome | undefined> {
  return (await new JsonBucket(s3, config.workBucket).read(OUTCOME_KEY, OUTCOME)).value;
}

export async function writeOutcome(
  invocation: Invocation,
  runId: string,
  found: ErasureOutcome['findings'],
  completed: readonly Pick<Receipt, 'id' | 'reference'>[],
): Promise<void> {
  const { s3, config, clock } = invocation;
  const at = clock.now();
  const isEvent = ({ rule }: Finding): boolean => rule === 'erasure-returned';
  const keptMs = Math.max(EVENT_DAYS * DAY_MS, EVENT_RUNS * config.intervalSeconds * 1_000);
  const all = [
    ...((await readOutcome(invocation))?.events ?? []).filter((event) => at - event.at < keptMs),
    ...completed.map(({ id, reference }) => ({ name: `complete ${id}`, at, reference })),
    ...found
      .filter(isEvent)
      .map(({ about, reference = '', ...finding }) => ({ name: `${runId} ${about}`, at, reference, finding })),
  ];
  // This step can be repeated.
  const events = [...new Map(all.map((event) => [event.name, event])).values()];
  const outcome: ErasureOutcome = { runId, findings: found.filter((finding) => !isEvent(finding)), events };
  await new JsonBucket(s3, config.workBucket).write(OUTCOME_KEY, outcome);
}

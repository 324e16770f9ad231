import * as v from 'valibot';
import { STATE_PREFIX } from '../../../core/enforcer-protocol';
import { FINDING } from '../history';
import { JsonBucket } from '../json-bucket';
import type { Invocation } from '../run';

const OUTCOME_KEY = `${STATE_PREFIX}erasures.json`;

/** The end of the last run, for the message that follows it. Its function may not read receipts. */
const OUTCOME = v.object({
  runId: v.string(),
  /** Each has the request and the store that it is about in its text, and in `about` with no words. */
  findings: v.array(v.object({ ...FINDING.entries, about: v.string(), reference: v.optional(v.string()) })),
  /** The references of the requests that this run completed. */
  completed: v.array(v.string()),
  /** The requests that are still open. If the ledger is lost, they keep their receipts by this. */
  open: v.array(
    v.object({ id: v.string(), reference: v.optional(v.string()), receivedAt: v.number(), identifiers: v.number() }),
  ),
});

export type ErasureOutcome = v.InferOutput<typeof OUTCOME>;

export async function readOutcome({ s3, config }: Invocation): Promise<ErasureOutcome | undefined> {
  return (await new JsonBucket(s3, config.workBucket).read(OUTCOME_KEY, OUTCOME)).value;
}

export function writeOutcome({ s3, config }: Invocation, outcome: ErasureOutcome): Promise<void> {
  return new JsonBucket(s3, config.workBucket).write(OUTCOME_KEY, outcome);
}

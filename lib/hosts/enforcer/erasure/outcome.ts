import * as v from 'valibot';
import type { ErasureTarget } from '../../../core/enforcer-config';
import { STATE_PREFIX } from '../../../core/enforcer-protocol';
import { FINDING } from '../history';
import { JsonBucket } from '../json-bucket';
import type { Invocation } from '../run';

const OUTCOME_KEY = `${STATE_PREFIX}erasures.json`;

export const ERASURE_NEWS = v.object({
  /** Each has the request and the store that it is about in its text, and in `about` with no words. */
  findings: v.array(v.object({ ...FINDING.entries, about: v.string(), reference: v.optional(v.string()) })),
  /** The references of the requests that were completed. */
  completed: v.array(v.string()),
});

/** The end of the last run, for the message that follows it. Its function may not read receipts. */
const OUTCOME = v.object({ ...ERASURE_NEWS.entries, runId: v.string() });

export type ErasureNews = v.InferOutput<typeof ERASURE_NEWS>;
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

export function writeOutcome({ s3, config }: Invocation, outcome: ErasureOutcome): Promise<void> {
  return new JsonBucket(s3, config.workBucket).write(OUTCOME_KEY, outcome);
}

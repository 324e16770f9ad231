import { targetKey, type ErasureTarget } from '../../../core/enforcer-config';
import { WORK_PREFIX } from '../../../core/enforcer-protocol';
import { mapConcurrently } from '../../../engine/concurrency';
import type { ErasureInspection } from '../../../operations/erase/job';
import type { OnlineErasureInspection } from '../../../operations/erase/online';
import type { People } from '../../../operations/erase/people';
import type { JournalEntry } from '../../../operations/retention/journal';
import type { StoredKey } from '../../../stores/table/requests';
import { JsonBucket } from '../json-bucket';
import { timeOfRun, type Invocation } from '../run';
import { CHUNK_FILE, dueFolderOf } from '../target-files';

// The runs that enforce a TTL keep record identifiers and item keys in their work files.

const CONCURRENT_CALLS = 16;
/** It is never due. A chunk may not be empty, and a run that is reading one counts its place in it. */
const BLANK: JournalEntry = ['', 0];

/** Takes the people out of a store's due lists. Gives the time of the oldest work files that may still name them. */
export async function clearWorkFiles(
  invocation: Invocation,
  target: ErasureTarget,
  inspection: ErasureInspection,
  people: People,
): Promise<number> {
  if (target.store === 'offline') return Infinity;
  await clearDueLists(invocation, target, inspection, people);
  return oldestWorkTime(invocation, target);
}

async function clearDueLists(
  { s3, config }: Invocation,
  target: ErasureTarget,
  { features = [] }: Partial<OnlineErasureInspection>,
  people: People,
): Promise<void> {
  const bucket = new JsonBucket(s3, config.workBucket);
  const has = (column: number, text: string): boolean => people.withValue(column, text).length > 0;
  const namesPerson = ([id]: JournalEntry): boolean =>
    target.store === 'table'
      ? id !== '' && (JSON.parse(id) as StoredKey).some(([name, , text]) => has(people.attributes.indexOf(name), text))
      : features.some(({ isRecordIdentifier }, column) => isRecordIdentifier && has(column, id));
  const clear = async (key: string): Promise<void> => {
    const chunk = await bucket.read(key, CHUNK_FILE);
    if (chunk.damage) throw chunk.damage;
    if (!chunk.value?.some(namesPerson)) return;
    const cleared = chunk.value.map((entry) => (namesPerson(entry) ? BLANK : entry));
    if (!(await bucket.replace(key, chunk, cleared))) await clear(key);
  };
  for await (const keys of bucket.list(dueFolderOf(targetKey(target))))
    await mapConcurrently(keys, CONCURRENT_CALLS, clear);
}

/** The start of the oldest run that has work files for the store. They are that run's own, so they are not changed. */
async function oldestWorkTime({ s3, config }: Invocation, target: ErasureTarget): Promise<number> {
  const prefix = `${WORK_PREFIX}${targetKey(target)}/`;
  for await (const [oldest] of new JsonBucket(s3, config.workBucket).list(prefix, '/')) {
    if (oldest !== undefined) return timeOfRun(oldest.slice(prefix.length));
  }
  return Infinity;
}

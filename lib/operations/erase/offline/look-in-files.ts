import type { S3Client } from '@aws-sdk/client-s3';
import { ATHENA_RESULTS_FOLDER, IDENTIFIERS_FOLDER } from '../../../core/athena-folders';
import type { OfflineStore } from '../../../stores/offline/inspect';
import type { Version } from '../../../stores/offline/versions';
import { holdsData } from '../../../stores/offline/walk';
import type { ErasureInspection, LookPage, Step } from '../job';
import { Matches } from '../people';
import type { FileReader } from './file-reader';
import { listShare } from './list-share';
import { matchesInIdentifierFile, matchesInManifest } from './traces';

const CONCURRENT_READS = 32;
/** An object's time is about the start of its upload, and S3's clock is not ours. */
const UPLOAD_MARGIN_MS = 15 * 60_000;
/** So that a batch rewrites about 16 MB of files at once. */
const BYTES_PER_WEIGHT = 160_000;

/** Iceberg's bookkeeping that has only paths, dates and hashes, and Hadoop's checksums. */
const HOLDS_NO_VALUES =
  /(^|\/)metadata\/(snap-[^/]+\.avro|[^/]+\.(metadata\.json(\.gz)?|stats)|version-hint\.text)$|(^|\/)\.[^/]+\.crc$/;
const MANIFEST = /(^|\/)metadata\/[^/]+\.avro$/;

/** Reads the subject's column in every version of this part's objects, except those that an earlier look has cleared. */
export function lookInFiles(
  s3: S3Client,
  store: OfflineStore,
  reader: FileReader,
  { job, part, pipeline, known }: Step<ErasureInspection>,
): AsyncIterable<LookPage> {
  const { location } = store;
  const clearedBefore = ((known ? job.startedAt : job.cleanAt) ?? -Infinity) - UPLOAD_MARGIN_MS;
  // An upload in parts has the time at which it began, which can be days before it can be listed.
  const isCleared = ({ writtenAt, etag = '-' }: Version): boolean => writtenAt < clearedBefore && !etag.includes('-');

  const lookIn = async (versions: readonly Version[]): Promise<Omit<LookPage, 'cursor'>> => {
    const key = String(versions[0]?.key);
    const path = key.slice(location.root.length);
    const traceReader = path.startsWith(IDENTIFIERS_FOLDER)
      ? (version: Version) => matchesInIdentifierFile(reader, version)
      : MANIFEST.test(path) && ((version: Version) => matchesInManifest(reader, location, version));
    const isSkipped = HOLDS_NO_VALUES.test(path) || (!traceReader && path.startsWith(ATHENA_RESULTS_FOLDER));
    // What a manifest gives away changes when its files go, so it is never cleared.
    const unread = versions.filter((one) => holdsData(one) && (traceReader || known?.has(key) || !isCleared(one)));
    if (isSkipped || unread.length === 0) return { read: 0, hits: [] };
    try {
      const holders = await reader.holdersAmong(unread, traceReader || undefined);
      const read = unread.length;
      if (traceReader || holders.length === 0) return { read, hits: [], traces: holders.map(({ matches }) => matches) };
      const hit = {
        at: key,
        matches: holders.reduce((all, { matches }) => all.add(matches), new Matches()),
        weight: Math.ceil(Math.max(...holders.map(({ version }) => version.size)) / BYTES_PER_WEIGHT),
        oldVersions: holders.filter(({ version }) => !version.isCurrent).length,
      };
      return { read, hits: [hit] };
    } catch (error) {
      return { read: 0, hits: [], failures: [reader.failureOf(key, error)] };
    }
  };

  return pipeline.map(listShare(s3, store, part, pipeline), CONCURRENT_READS, async ({ objects, cursor }) => {
    const pages: Omit<LookPage, 'cursor'>[] = [];
    for (const versions of objects) pages.push(await lookIn(versions));
    return {
      read: pages.reduce((total, { read }) => total + read, 0),
      hits: pages.flatMap(({ hits }) => hits),
      traces: pages.flatMap(({ traces = [] }) => traces),
      failures: pages.flatMap(({ failures = [] }) => failures),
      cursor,
    };
  });
}

import { sum } from '../../../core/lists';
import { ignoring } from '../../../engine/errors';
import type { StepContext } from '../../../engine/step';
import { CHANGED, type StoredObject } from '../../../stores/offline/objects';
import { MAX_REWRITE_BYTES, rewriteWithout } from '../../../stores/offline/parquet/rewrite';
import { UnsupportedFileError } from '../../../stores/offline/parquet/unsupported';
import type { Version } from '../../../stores/offline/versions';
import { Matches } from '../people';
import { FileError, type FileReader, type Holder } from './file-reader';

/** A rewrite, the old versions and a last look take three. The others are for conflicts. */
const MAX_ROUNDS = 7;

/**
 * Takes the people out of every version of one object in the Glue format. It throws if they stay.
 *
 * Each round decides from a new listing, so it can be killed at any point. No old version is deleted until the
 * current one has been read, and has none of the people.
 */
export async function eraseFromFile(reader: FileReader, key: string, context: StepContext): Promise<void> {
  const read = new Map<string, Matches>();
  const readOnce = async (version: Version): Promise<Matches> => {
    const matches = read.get(nameOf(version)) ?? (await reader.matchesIn(version));
    read.set(nameOf(version), matches);
    return matches;
  };
  let allowed = 0;

  for (let round = 0; round < MAX_ROUNDS; round++) {
    const holders = await reader.holdersAmong(await reader.versionsOf(key), readOnce);
    if (holders.length === 0) return;
    const rows = sum(holders, ({ matches }) => sum(Object.values(matches.rows), Number));
    if (rows > allowed) context.allowance?.take(rows - allowed);
    allowed = Math.max(allowed, rows);

    const current = holders.find(({ version }) => version.isCurrent);
    if (current) {
      const written = await rewriteCurrent(reader, current, context).catch(ignoring(...CHANGED));
      if (written) read.set(nameOf({ id: written.VersionId, etag: written.ETag }), new Matches());
      continue;
    }
    for (const { version } of holders) {
      await context.checkAgain?.();
      await reader.objects.deleteVersion(version);
    }
  }
  throw new FileError('it kept changing, or S3 kept a deleted version');
}

/** Gives the new version as it was read back, unless no row was left. */
async function rewriteCurrent(
  reader: FileReader,
  { version }: Holder,
  context: StepContext,
): Promise<StoredObject | undefined> {
  const { objects, columns, people } = reader;
  if (version.size > MAX_REWRITE_BYTES) throw new UnsupportedFileError('too-large');
  const source = await objects.readCurrent(version.key, version.etag);
  const { bytes, kept, removed } = await rewriteWithout(source.bytes, columns, (row) => people.inRow(row).length > 0);
  await context.checkAgain?.();
  if (!bytes) {
    if (removed > 0 && kept === 0) await objects.deleteCurrent(source);
    return undefined;
  }
  const etag = await objects.replace(source, bytes);
  const written = await objects.readCurrent(version.key, etag);
  if (Buffer.compare(written.bytes, bytes) === 0) return written;
  // Without versioning, only this process still has the other people's rows.
  await objects.replace(source, source.bytes, etag);
  throw new FileError('it was not read back as it was written, so it was restored');
}

/** Without versioning, only the ETag tells two versions apart. */
function nameOf({ id = 'null', etag }: Partial<Version>): string {
  return `${id}/${etag}`;
}

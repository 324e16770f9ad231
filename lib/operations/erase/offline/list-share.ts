import type { S3Client } from '@aws-sdk/client-s3';
import { groupBy } from '../../../core/lists';
import { DAY_MS } from '../../../core/time';
import type { Pipeline } from '../../../engine/pipeline';
import { mustStop } from '../../../engine/step';
import type { OfflineStore } from '../../../stores/offline/inspect';
import { listPage, type Version } from '../../../stores/offline/versions';
import type { PendingFolder } from '../../../stores/offline/walk';
import type { ErasurePart } from '../job';

/** The folders that every part lists, down to the days. */
const OPENED = /^data\/(year=\d+\/(month=\d+\/)?)?$/;
const DAY_FOLDER = /^data\/year=(\d+)\/month=(\d+)\/day=(\d+)\/$/;

/** A folder that is still to be listed. All parts list one that `isShared`, and each takes some of what is in it. */
interface Folder extends PendingFolder {
  readonly isShared?: boolean;
}

/** Some objects, each with all of its versions, and where the listing goes on after them. */
export interface ListedObjects {
  readonly objects: readonly (readonly Version[])[];
  readonly cursor: readonly Folder[] | undefined;
}

/** The objects in a group's folder that belong to one part, until the step has to end. */
export async function* listShare(
  s3: S3Client,
  { format, location: { bucket, root } }: OfflineStore,
  { cursor, index, total }: ErasurePart,
  pipeline: Pipeline,
): AsyncGenerator<ListedObjects> {
  // Iceberg has a folder for each file, so opening them would take a call for each.
  let pending = (cursor as Folder[] | undefined) ?? [{ path: '', byFolder: format === 'Glue', isShared: true }];
  for (let [folder, ...rest] = pending; folder && (await pipeline.waitForTurn(0)); [folder, ...rest] = pending) {
    const page = await listPage(s3, { ...folder, bucket, prefix: root + folder.path });
    const { isShared } = folder;
    const isOwn = (path: string): boolean => !isShared || numberOf(path) % total === index;
    const own = page.versions.filter(({ key }) => isOwn(key.slice(root.length)));
    const objects = [...groupBy(own, ({ key }) => key)].sort(([one], [other]) => compareKeys(one, other));
    const opened = page.folders
      .map((prefix) => prefix.slice(root.length))
      .filter((path) => OPENED.test(path) || isOwn(path))
      .map((path) => (OPENED.test(path) ? { path, byFolder: true, isShared } : { path, byFolder: false }));

    // A listing that goes on after a key would leave out the folders before that key.
    for (const [key, versions] of folder.byFolder ? [] : objects) {
      yield { objects: [versions], cursor: [{ ...folder, after: key }, ...rest] };
      // Only after an object, because the listing can take a whole step.
      if (mustStop(pipeline.context)) return;
    }
    pending = [...opened, ...(page.next === undefined ? [] : [{ ...folder, after: page.next }]), ...rest];
    const together = folder.byFolder ? objects.map(([, versions]) => versions) : [];
    yield { objects: together, cursor: pending.length > 0 ? pending : undefined };
  }
}

/** Days go to the parts in turn, which is more even than a hash of so few names. */
function numberOf(path: string): number {
  const [, year, month, day] = DAY_FOLDER.exec(path) ?? [];
  const dayNumber = Date.UTC(Number(year), Number(month) - 1, Number(day)) / DAY_MS;
  return dayNumber >= 0 ? dayNumber : Buffer.from(path).reduce((hash, byte) => (hash * 31 + byte) % 1_000_003, 0);
}

/** As S3 orders them. */
function compareKeys(one: string, other: string): number {
  return Buffer.compare(Buffer.from(one), Buffer.from(other));
}

import type { S3Client } from '@aws-sdk/client-s3';
import type { Layout, Span, YoungTimes } from './layout';
import type { Location } from './location';
import { listPage, type Version } from './versions';

/** A folder that is still to be listed. Its path is below the group's root. */
export interface PendingFolder {
  readonly path: string;
  readonly byFolder: boolean;
  readonly after?: string;
}

export const WHOLE_STORE: readonly PendingFolder[] = [{ path: '', byFolder: true }];

/** A young folder is not opened. Only the Glue layout has such folders. */
export interface Walk extends YoungTimes {
  readonly s3: S3Client;
  readonly location: Location;
  readonly layout: Layout;
}

export interface DatedVersion extends Version, Span {}

/** What one page of a walk showed. */
export interface WalkedPage {
  readonly dated: readonly DatedVersion[];
  /** The objects with data that don't fit the layout. */
  readonly strays: readonly { readonly path: string; readonly isUndated: boolean }[];
  /** The folders that were not opened. */
  readonly young: readonly (Span & { readonly path: string })[];
  readonly pending: readonly PendingFolder[];
}

/** Lists one page of the first pending folder. */
export async function walkPage(walk: Walk, folder: PendingFolder, rest: readonly PendingFolder[]): Promise<WalkedPage> {
  const { s3, layout } = walk;
  const { bucket, root } = walk.location;
  const page = await listPage(s3, { ...folder, bucket, prefix: root + folder.path });

  const dated: DatedVersion[] = [];
  const strays: WalkedPage['strays'][number][] = [];
  for (const version of page.versions) {
    const { key, id, isCurrent, size, writtenAt } = version;
    const path = key.slice(root.length);
    const span = layout.object(path);
    if (typeof span === 'object') dated.push({ key, id, isCurrent, size, writtenAt, start: span.start, end: span.end });
    else if (span !== 'other' && holdsData(version)) strays.push({ path, isUndated: span === 'undated' });
  }

  const opened: PendingFolder[] = [];
  const young: (Span & { path: string })[] = [];
  for (const path of page.folders.map((prefix) => prefix.slice(root.length))) {
    const kind = layout.folder(path, walk);
    if (typeof kind === 'object') young.push({ ...kind, path });
    else if (kind !== 'other') opened.push({ path, byFolder: kind === 'open' });
  }

  const unfinished = page.next === undefined ? [] : [{ ...folder, after: page.next }];
  return { dated, strays, young, pending: [...opened, ...unfinished, ...rest] };
}

/** False for a delete marker, and for an empty object such as a folder's placeholder or Spark's `_SUCCESS`. */
export function holdsData({ size }: Version): boolean {
  return size > 0;
}

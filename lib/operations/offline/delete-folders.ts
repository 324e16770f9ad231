import { DeleteObjectsCommand, type _Error as S3Refusal } from '@aws-sdk/client-s3';
import type { Part } from '../retention/store';
import { mustStop, type StepContext } from '../step';
import type { Version } from './versions';
import { holdsData, walkPage, WHOLE_STORE, type PendingFolder, type Walk } from './walk';

export interface DeleteFoldersState extends Part {
  readonly kind: 'delete-folders';
  readonly pending: readonly PendingFolder[];
  readonly deleted: number;
  /** Versions that S3 Object Lock protects. */
  readonly locked: number;
  /** The other refusals, by S3's error code. */
  readonly refused: Readonly<Record<string, number>>;
}

export const NEW_DELETION: DeleteFoldersState = {
  kind: 'delete-folders',
  isDone: false,
  pending: WHOLE_STORE,
  deleted: 0,
  locked: 0,
  refused: {},
};

const MAX_KEYS_PER_CALL = 1_000;
const TEMPORARY_CODES = ['InternalError', 'ServiceUnavailable', 'SlowDown'];
const RETRY_PAUSES_MS = [1_000, 4_000];

/** Deletes every version of the objects whose rows are all before `walk.cutoff`. Only for the Glue format. */
export async function deleteFoldersStep(
  state: DeleteFoldersState,
  walk: Walk,
  context: StepContext,
): Promise<DeleteFoldersState> {
  let { pending, deleted, locked } = state;
  const refused = { ...state.refused };
  for (let [folder, ...rest] = pending; folder && !mustStop(context); [folder, ...rest] = pending) {
    const page = await walkPage(walk, folder, rest);
    const old = page.dated.filter(({ end }) => end <= walk.cutoff);

    const earlier = old.filter(({ isCurrent }) => !isCurrent);
    const refusals = await deleteVersions(walk, earlier, context);
    // Without its current version or its delete marker, a version that stays would be visible to queries again.
    const staying = new Set(refusals.map(({ Key }) => Key));
    const current = old.filter(({ isCurrent, key }) => isCurrent && !staying.has(key));
    refusals.push(...(await deleteVersions(walk, current, context)));

    deleted += without([...earlier, ...current], refusals).filter(holdsData).length;
    for (const { Code = 'Unknown', Message = '' } of refusals) {
      if (/object lock|WORM protected/i.test(Message)) locked++;
      else refused[Code] = (refused[Code] ?? 0) + 1;
    }
    pending = page.pending;
  }
  return { ...state, isDone: pending.length === 0, pending, deleted, locked, refused };
}

/** Gives what S3 refused. `DeleteObjects` succeeds even if it deletes nothing. */
async function deleteVersions(walk: Walk, versions: readonly Version[], context: StepContext): Promise<S3Refusal[]> {
  let refusals = await send(walk, versions);
  for (const pauseMs of RETRY_PAUSES_MS) {
    const lasting = refusals.filter(({ Code = '' }) => !TEMPORARY_CODES.includes(Code));
    if (lasting.length === refusals.length) break;
    await context.clock.sleep(pauseMs, context.signal);
    const again = without(versions, lasting).filter(isAmong(refusals));
    refusals = [...lasting, ...(await send(walk, again))];
  }
  return refusals;
}

async function send({ s3, location }: Walk, versions: readonly Version[]): Promise<S3Refusal[]> {
  const refusals: S3Refusal[] = [];
  for (let start = 0; start < versions.length; start += MAX_KEYS_PER_CALL) {
    const Objects = versions
      .slice(start, start + MAX_KEYS_PER_CALL)
      .map(({ key, id }) => ({ Key: key, VersionId: id }));
    const { Errors = [] } = await s3.send(
      new DeleteObjectsCommand({ Bucket: location.bucket, Delete: { Objects, Quiet: true } }),
    );
    refusals.push(...Errors);
  }
  return refusals;
}

function isAmong(refusals: readonly S3Refusal[]): (version: Version) => boolean {
  const names = new Set(refusals.map(({ Key, VersionId = 'null' }) => `${VersionId}/${Key}`));
  return ({ key, id }) => names.has(`${id}/${key}`);
}

function without(versions: readonly Version[], refusals: readonly S3Refusal[]): Version[] {
  const isRefused = isAmong(refusals);
  return versions.filter((version) => !isRefused(version));
}

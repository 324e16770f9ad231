import { DeleteObjectsCommand, type _Error as S3Refusal } from '@aws-sdk/client-s3';
import { Retries } from '../../../engine/retries';
import { mustStop, type StepContext } from '../../../engine/step';
import type { Part } from '../../../engine/work';
import type { Version } from '../../../stores/offline/versions';
import { holdsData, walkPage, WHOLE_STORE, type PendingFolder, type Walk } from '../../../stores/offline/walk';

export interface DeleteFoldersState extends Part {
  readonly kind: 'delete-folders';
  readonly pending: readonly PendingFolder[];
  /** The deletions that S3 accepted. */
  readonly deleted: number;
  /** Of `deleted`: the objects that were written during the run. */
  readonly deletedNew: number;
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
  deletedNew: 0,
  locked: 0,
  refused: {},
};

const MAX_KEYS_PER_CALL = 1_000;
const TEMPORARY_CODES = ['InternalError', 'ServiceUnavailable', 'SlowDown'];
/** About 5 seconds, so that a few objects don't hold up the others. */
const MAX_ATTEMPTS = 7;

/** Deletes every version of the objects whose rows are all before `walk.cutoff`. Only for the Glue format. */
export async function* deleteFoldersStep(
  start: DeleteFoldersState,
  walk: Walk,
  startedAt: number,
  context: StepContext,
): AsyncGenerator<DeleteFoldersState> {
  let state = start;
  for (let [folder, ...rest] = state.pending; folder && !mustStop(context); [folder, ...rest] = state.pending) {
    const page = await walkPage(walk, folder, rest);
    const old = page.dated.filter(({ end }) => end <= walk.cutoff);
    context.allowance?.take(old.filter(holdsData).length);

    const refusals: S3Refusal[] = [];
    for (const areCurrent of [false, true]) {
      // Without its current version or its delete marker, a version that stays would be visible to queries again.
      const staying = new Set(refusals.map(({ Key }) => Key));
      const versions = old.filter(({ isCurrent, key }) => isCurrent === areCurrent && !staying.has(key));
      while (versions.length > 0) {
        const batch = versions.splice(0, MAX_KEYS_PER_CALL);
        refusals.push(...(await deleteVersions(walk, batch, context)));
        const gone = without(batch, refusals).filter(holdsData);
        const deletedNew = state.deletedNew + gone.filter(({ writtenAt }) => writtenAt >= startedAt).length;
        yield (state = { ...state, deleted: state.deleted + gone.length, deletedNew });
      }
    }
    const { pending } = page;
    yield (state = { ...refusals.reduce(withRefusal, state), pending, isDone: pending.length === 0 });
  }
}

function withRefusal(state: DeleteFoldersState, { Code = 'Unknown', Message = '' }: S3Refusal): DeleteFoldersState {
  if (/object lock|WORM protected/i.test(Message)) return { ...state, locked: state.locked + 1 };
  return { ...state, refused: { ...state.refused, [Code]: (state.refused[Code] ?? 0) + 1 } };
}

/** Gives what S3 refused. `DeleteObjects` succeeds even if it deletes nothing. */
async function deleteVersions(walk: Walk, versions: readonly Version[], context: StepContext): Promise<S3Refusal[]> {
  let refusals = await send(walk, versions);
  for (const retries = new Retries({ ...context, maxAttempts: MAX_ATTEMPTS }); ;) {
    const lasting = refusals.filter(({ Code = '' }) => !TEMPORARY_CODES.includes(Code));
    if (lasting.length === refusals.length || !(await retries.mayTryAgain())) return refusals;
    const again = without(versions, lasting).filter(isAmong(refusals));
    refusals = [...lasting, ...(await send(walk, again))];
  }
}

async function send({ s3, location }: Walk, versions: readonly Version[]): Promise<S3Refusal[]> {
  const Delete = { Objects: versions.map(({ key, id }) => ({ Key: key, VersionId: id })), Quiet: true };
  return (await s3.send(new DeleteObjectsCommand({ Bucket: location.bucket, Delete }))).Errors ?? [];
}

function isAmong(refusals: readonly S3Refusal[]): (version: Version) => boolean {
  const names = new Set(refusals.map(({ Key, VersionId = 'null' }) => `${VersionId}/${Key}`));
  return ({ key, id }) => names.has(`${id}/${key}`);
}

function without(versions: readonly Version[], refusals: readonly S3Refusal[]): Version[] {
  const isRefused = isAmong(refusals);
  return versions.filter((version) => !isRefused(version));
}

import { DeleteObjectsCommand, type _Error as S3Refusal } from '@aws-sdk/client-s3';
import { Retries, withRetries } from '../../../engine/retries';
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
  /** Whether a deletion got no clear answer, so that more objects may be gone. */
  readonly hasLostAnswer?: boolean;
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

/** Deletes every version of the objects whose rows are all before `walk.cutoff`. Never for a table that is in use as Iceberg. */
export async function* deleteFoldersStep(
  start: DeleteFoldersState,
  walk: Walk,
  startedAt: number,
  context: StepContext,
): AsyncGenerator<DeleteFoldersState> {
  let state = start;
  /** Counts what S3 accepts, and gives what it refuses. `DeleteObjects` succeeds even if it deletes nothing. */
  async function* send(batch: readonly Version[]): AsyncGenerator<DeleteFoldersState, S3Refusal[]> {
    await context.checkAgain?.();
    let { hasLostAnswer } = state;
    const s3 = withRetries(walk.s3, { ...context, onUnanswered: () => (hasLostAnswer = true) });
    const Delete = { Objects: batch.map(({ key, id }) => ({ Key: key, VersionId: id })), Quiet: true };
    let refusals: S3Refusal[];
    try {
      ({ Errors: refusals = [] } = await s3.send(new DeleteObjectsCommand({ Bucket: walk.location.bucket, Delete })));
    } catch (error) {
      yield { ...state, hasLostAnswer };
      throw error;
    }
    const isRefused = isAmong(refusals);
    const gone = batch.filter((version) => holdsData(version) && !isRefused(version));
    const deletedNew = state.deletedNew + gone.filter(({ writtenAt }) => writtenAt >= startedAt).length;
    yield (state = { ...state, deleted: state.deleted + gone.length, deletedNew });
    return refusals;
  }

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
        const retries = new Retries({ ...context, maxAttempts: MAX_ATTEMPTS });
        for (let batch = versions.splice(0, MAX_KEYS_PER_CALL); batch.length > 0;) {
          const answer: S3Refusal[] = yield* send(batch);
          const temporary = answer.filter(({ Code = '' }) => TEMPORARY_CODES.includes(Code));
          const again = temporary.length > 0 && (await retries.mayTryAgain()) ? temporary : [];
          refusals.push(...answer.filter((refusal) => !again.includes(refusal)));
          batch = batch.filter(isAmong(again));
        }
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

function isAmong(refusals: readonly S3Refusal[]): (version: Version) => boolean {
  const names = new Set(refusals.map(({ Key, VersionId = 'null' }) => `${VersionId}/${Key}`));
  return ({ key, id }) => names.size > 0 && names.has(`${id}/${key}`);
}

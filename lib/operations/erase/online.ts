import { MAX_BATCH_GET, MAX_LIST_PAGE } from '../../core/record-rules';
import { AWS_LAG_SECONDS } from '../../core/worst-case';
import { withRetries, type RetryPolicy } from '../../engine/retries';
import type { StepContext } from '../../engine/step';
import { describeGroup } from '../../stores/online/describe-group';
import { isTokenRefused, OnlineRecords, type ListedPage } from '../../stores/online/online-records';
import type { StoreClients } from '../../stores/store';
import { inspectOnlineStore, type OnlineInspection } from '../retention/online/inspection';
import { ratesOf } from '../retention/online/phases';
import { onlineFinding } from '../retention/online/rules';
import { subjectFeatures, type SubjectFeature } from './group-subjects';
import type { Eraser, ErasureInspection, ErasureProgress, Hit, LookPage, Settle, Step } from './job';
import { RecordEraser } from './online-delete';
import { Matches } from './people';

const CONCURRENT_READS = 16;

export interface OnlineErasureInspection extends ErasureInspection, Pick<OnlineInspection, 'capacity' | 'group'> {
  readonly features: readonly SubjectFeature[];
}

type OnlineStep = Step<OnlineErasureInspection>;

/**
 * A group's online store. One part lists the records. If the subject is the record identifier, the others read by it,
 * because a listing can have gaps, and the listing only finds the identifiers that are soft-deleted.
 */
export class OnlineEraser implements Eraser<OnlineErasureInspection> {
  public readonly store = 'online';

  public constructor(
    private readonly clients: Pick<StoreClients, 'sagemaker' | 'records'>,
    private readonly nameOrArn: string,
    private readonly attributes: readonly string[],
  ) {}

  public async inspect(policy: RetryPolicy): Promise<OnlineErasureInspection> {
    const sagemaker = withRetries(this.clients.sagemaker, policy);
    const described = await describeGroup(sagemaker, this.nameOrArn);
    const { unavailable, status, identity, hold, capacity, group } = await inspectOnlineStore(sagemaker, described);
    const nothing = { findings: [], copies: [], features: [], lagSeconds: 0 };
    if (unavailable === 'no-online-store') return { ...nothing, isAbsent: true };
    if (!described) return { ...nothing, findings: [onlineFinding('group-missing', {})] };
    if (unavailable) return { ...nothing, hold, findings: [onlineFinding('group-not-ready', { status })] };
    const { features, findings } = subjectFeatures(described, this.attributes);
    if (findings.length > 0) return { ...nothing, hold, findings };
    // No read shows an expired record, which AWS keeps for a few days.
    return { ...nothing, identity, hold, capacity, group, features, lagSeconds: AWS_LAG_SECONDS };
  }

  public partsOf({ job, inspection: { features } }: ErasureProgress<OnlineErasureInspection>): number {
    if (!features.some(({ isRecordIdentifier }) => isRecordIdentifier)) return 1;
    return Math.max(job.workers, 2);
  }

  public ratesOf(
    progress: ErasureProgress<OnlineErasureInspection>,
    { quotaShare }: StepContext,
  ): { read: number; write: number } {
    return ratesOf(progress, quotaShare);
  }

  public isNumeric({ features }: OnlineErasureInspection, column: number): boolean {
    return features[column]?.isNumeric === true;
  }

  public find(step: OnlineStep): AsyncIterable<LookPage> {
    const { part, pipeline } = step;
    const eraser = this.recordEraser(step);
    return part.index === 0
      ? pipeline.map(listedPages(eraser, step), CONCURRENT_READS, (page) => lookInListed(eraser, step, page))
      : pipeline.map(ownPages(eraser, step), CONCURRENT_READS, (page) => lookInOwn(eraser, step, page));
  }

  public erase(hits: readonly Hit[], step: OnlineStep, settle: Settle): Promise<void> {
    return this.recordEraser(step).erase(hits, settle);
  }

  private recordEraser({ inspection: { group, features }, people, pipeline }: OnlineStep): RecordEraser {
    const names = features.map(({ name }) => name);
    const records = new OnlineRecords(this.clients.records, group as NonNullable<typeof group>, names);
    return new RecordEraser(records, features, people, pipeline);
  }
}

interface IdPage {
  readonly ids: readonly string[];
  readonly cursor: unknown;
}

async function* listedPages(eraser: RecordEraser, step: OnlineStep): AsyncGenerator<IdPage> {
  const { job, part, pipeline, rate } = step;
  if (job.isInterim && eraser.isByIdOnly) return void (yield { ids: [], cursor: undefined });
  const size = Math.min(MAX_LIST_PAGE, Math.ceil(rate * part.total));
  let token = part.cursor as string | undefined;
  // The other parts have little to read, so the listing gets most of the rate.
  while (await pipeline.waitForTurn(eraser.isByIdOnly ? size / part.total : size)) {
    const isOld = token !== undefined && token === part.cursor;
    const page: ListedPage | undefined = await eraser.records
      .list(size, token, pipeline.context)
      .catch((error: Error) => (isOld && isTokenRefused(error) ? undefined : Promise.reject(error)));
    yield { ids: page?.ids ?? [], cursor: page ? page.nextToken : null };
    token = page?.nextToken;
    if (token === undefined) return;
  }
}

async function lookInListed(eraser: RecordEraser, { pipeline }: OnlineStep, page: IdPage): Promise<LookPage> {
  const ids = page.ids.filter((id) => !eraser.isByIdOnly || eraser.withId(id).length > 0);
  const results = await eraser.records.read(ids, pipeline.context);
  const [hits, failures]: [LookPage['hits'][number][], { reason: string }[]] = [[], []];
  for (const at of ids) {
    const [record, withId] = [results.get(at), eraser.withId(at)];
    if (!record) hits.push({ at, matches: Matches.ofRow(withId), isHidden: true });
    // Another part reads it.
    else if (withId.length > 0 && eraser.mayExist(at)) continue;
    else if ('errorName' in record) failures.push({ reason: record.errorName });
    else hits.push({ at, matches: Matches.ofRow(eraser.inRecord(at, record)) });
  }
  return { read: page.ids.length, hits: hits.filter(({ matches }) => !matches.isEmpty), failures, cursor: page.cursor };
}

/** This part's share of the identifiers. */
async function* ownPages(eraser: RecordEraser, step: OnlineStep): AsyncGenerator<IdPage> {
  const { part, people, pipeline, rate, inspection } = step;
  const all = inspection.features.flatMap(({ isRecordIdentifier }, column) =>
    isRecordIdentifier ? people.identifiersIn(column) : [],
  );
  const own = [...new Set(all)].filter((_, position) => position % (part.total - 1) === part.index - 1);
  const size = Math.min(MAX_BATCH_GET, Math.ceil(rate));
  for (let start = Number(part.cursor ?? 0); ; start += size) {
    const ids = own.slice(start, start + size).filter((id) => eraser.mayExist(id));
    if (!(await pipeline.waitForTurn(ids.length))) return;
    const isLast = start + size >= own.length;
    yield { ids, cursor: isLast ? undefined : start + size };
    if (isLast) return;
  }
}

async function lookInOwn(eraser: RecordEraser, step: OnlineStep, { ids, cursor }: IdPage): Promise<LookPage> {
  const { job, pipeline } = step;
  const results = await eraser.records.read(ids, pipeline.context);
  const [hits, failures]: [LookPage['hits'][number][], { reason: string }[]] = [[], []];
  for (const at of ids) {
    const record = results.get(at);
    if (record && 'errorName' in record) failures.push({ reason: record.errorName });
    else if (record) hits.push({ at, matches: Matches.ofRow(eraser.inRecord(at, record)) });
    // It may have expired, and still be stored.
    else if (!job.isInterim) hits.push({ at, matches: new Matches() });
  }
  return { read: 0, hits, failures, cursor };
}

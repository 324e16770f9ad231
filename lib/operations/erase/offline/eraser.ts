import type { Finding } from '../../../core/finding';
import { HOUR_SECONDS } from '../../../core/time';
import { AWS_LAG_SECONDS } from '../../../core/worst-case';
import { allWithRetries, withRetries, type RetryPolicy } from '../../../engine/retries';
import { stopQuery, workGroupWithRetries, type WorkGroup } from '../../../stores/offline/athena';
import { IdentifierTables } from '../../../stores/offline/identifier-tables';
import { inspectOfflineStore, type OfflineClients, type OfflineStore } from '../../../stores/offline/inspect';
import { settingFinding } from '../../../stores/offline/rules';
import { describeGroup } from '../../../stores/online/describe-group';
import type { Journal } from '../../retention/journal';
import { subjectFeatures, type SubjectFeature } from '../group-subjects';
import type { Eraser, ErasureInspection, ErasurePart, ErasureProgress, Hit, LookPage, Settle, Step } from '../job';
import { FileReader } from './file-reader';
import { eraseByStatements } from './iceberg';
import { lookInFiles } from './look-in-files';
import { eraseFromFile } from './rewrite-file';

const CONCURRENT_REWRITES = 16;
/** These are about data outside the group's folder. */
const COPY_RULES = ['offline-replicated', 'offline-earlier-history'];

export interface OfflineErasureInspection extends ErasureInspection {
  readonly store?: OfflineStore;
  readonly features: readonly SubjectFeature[];
}

type OfflineStep = Step<OfflineErasureInspection>;

/** A group's offline store. Files in the Glue format are rewritten, and Athena changes an Iceberg table. */
export class OfflineEraser implements Eraser<OfflineErasureInspection> {
  public readonly store = 'offline';

  public readonly byStatements: Eraser<OfflineErasureInspection>['byStatements'] = {
    appliesTo: ({ store }) => store?.format === 'Iceberg',
    step: (step, journal) => this.runStatements(step, journal),
    cancel: (part) => this.cancel(part),
  };

  /** @param workGroup needed only to erase from an Iceberg table */
  public constructor(
    private readonly clients: OfflineClients,
    private readonly nameOrArn: string,
    private readonly attributes: readonly string[],
    private readonly workGroup?: WorkGroup,
  ) {}

  public async inspect(policy: RetryPolicy): Promise<OfflineErasureInspection> {
    const clients = allWithRetries(this.clients, policy);
    const group = await describeGroup(clients.sagemaker, this.nameOrArn);
    const nothing = { findings: [], copies: [], features: [], lagSeconds: 0 };
    if (group && !group.OfflineStoreConfig) return { ...nothing, isAbsent: true };
    const { store, identity, hold, findings, onlineTtlSeconds } = await inspectOfflineStore(clients, this.nameOrArn);
    if (!group || !store) return { ...nothing, hold, findings };
    const subjects = subjectFeatures(group, this.attributes);
    if (subjects.findings.length > 0) return { ...nothing, hold, findings: subjects.findings };

    const settings = store.format === 'Iceberg' ? store.table?.settings : undefined;
    const count = settings?.references ?? 0;
    return {
      ...{ identity, hold, store, features: subjects.features, findings: [] },
      obstacles: [
        ...findings.filter((finding) => !isAboutCopy(finding) && finding.rule !== 'offline-lifecycle-rule'),
        ...(count > 0 ? [settingFinding('offline-snapshot-references', { count })] : []),
      ],
      copies: [
        ...findings.filter(isAboutCopy).map(({ text }) => text),
        ...(store.format === 'Iceberg' ? [BOUNDS] : []),
      ],
      // A write reaches S3 within 15 minutes. AWS writes a row for an expired record when it deletes it, days later.
      lagSeconds: HOUR_SECONDS + (onlineTtlSeconds === undefined ? 0 : AWS_LAG_SECONDS),
      snapshotAgeSeconds: settings?.snapshotAgeSeconds,
    };
  }

  public partsOf({ job }: ErasureProgress): number {
    return job.workers;
  }

  /** S3 takes thousands of calls a second, and no application shares a quota with them. */
  public ratesOf(): { read: number; write: number } {
    return { read: Infinity, write: Infinity };
  }

  public isNumeric({ features }: OfflineErasureInspection, column: number): boolean {
    return features[column]?.isNumeric === true;
  }

  public find(step: OfflineStep): AsyncIterable<LookPage> {
    const s3 = withRetries(this.clients.s3, step.pipeline.context);
    return lookInFiles(s3, step.inspection.store as OfflineStore, this.readerFor(step), step);
  }

  public async erase(hits: readonly Hit[], step: OfflineStep, settle: Settle): Promise<void> {
    const { pipeline } = step;
    const reader = this.readerFor(step);
    await pipeline.forEach(hits, CONCURRENT_REWRITES, (hit) =>
      eraseFromFile(reader, hit.at, pipeline.context).then(
        () => settle(hit),
        (error) => settle(hit, reader.failureOf(hit.at, error)),
      ),
    );
  }

  private readerFor({ inspection: { store, features }, people, pipeline }: OfflineStep): FileReader {
    const s3 = withRetries(this.clients.s3, pipeline.context);
    return new FileReader(s3, (store as OfflineStore).location, features, people);
  }

  private async *runStatements(step: OfflineStep, journal: Journal): AsyncGenerator<ErasurePart> {
    const { inspection, pipeline, part } = step;
    const { store, features } = inspection;
    // The inspection's obstacles say why Athena may not work on the table.
    if (store?.format !== 'Iceberg' || !store.table) return void (yield { ...part, isDone: true });
    if (!this.workGroup) throw new TypeError('An erasure from an Iceberg table needs a workgroup.');
    const workGroup = workGroupWithRetries(this.workGroup, pipeline.context);
    const clients = allWithRetries(this.clients, pipeline.context);
    const work = { workGroup, clients, location: store.location, table: store.table };
    yield* eraseByStatements(work, features, step, journal);
  }

  private async cancel({ statements, beside }: ErasurePart): Promise<void> {
    if (!statements) return;
    await stopQuery(this.workGroup, statements.queryId);
    if (beside) await new IdentifierTables(this.clients, beside.location, beside.table).removeAll();
  }
}

const BOUNDS =
  "Iceberg's manifests can keep the smallest and largest value of the other features in a deleted file, with no identifier.";

function isAboutCopy({ rule, details }: Finding): boolean {
  const { setting } = details as { setting?: string };
  return COPY_RULES.includes(rule) || setting === 'replication rules' || setting === 'neighboring folders';
}

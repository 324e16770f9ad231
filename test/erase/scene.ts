import { People } from '../../lib/operations/erase/people';
import { positionsIn } from '../../lib/operations/erase/position-set';
import type { ErasureJob } from '../../lib/operations/erase/job';
import type { ErasureSummary } from '../../lib/operations/erase/summary';
import { erasureFor, type ErasureSpec } from '../../lib/operations/erase/work-for';
import type { Journal, JournalEntry } from '../../lib/operations/retention/journal';
import type { StoreClients } from '../../lib/stores/store';
import type { WorkGroup } from '../../lib/stores/offline/athena';
import { glueKey, glueScene, URI } from '../operations/offline-scene';
import type { BucketOptions, FakeBucket } from '../support/fake-bucket';
import type { StepClock } from '../support/fake-clock';
import { FakeIcebergTable } from '../support/fake-iceberg';
import { REAL_FILES } from '../support/fake-iceberg-avro';
import { parquetOf, rowsOf, type ParquetOptions } from '../support/parquet';
import { runWork, type RunOptions } from '../support/steps';

export function memoryJournal(chunkSize = 3): Journal {
  const chunks: JournalEntry[][] = [];
  return {
    chunkSize,
    append: (position, records) => ((chunks[position] = [...records]), position + 1),
    read: (position) => ({ records: chunks[position]!, next: position + 1 }),
  };
}

export interface ErasureOptions extends RunOptions, Partial<ErasureJob> {
  readonly workGroup?: WorkGroup;
  /** For each request, its attributes, if it doesn't have all of the store's. */
  readonly attributesOf?: string[][];
}

/** Runs one erasure. Each list of identifiers is a request, and the counts at the top are those of the first. */
export async function runErasure(
  clients: Partial<StoreClients>,
  spec: ErasureSpec,
  clock: StepClock,
  lists: string[][],
  options: ErasureOptions = {},
) {
  const people = new People(
    lists.map((identifiers, index) => ({ attributes: options.attributesOf?.[index] ?? spec.attributes, identifiers })),
  );
  const work = erasureFor(
    clients as StoreClients,
    spec,
    { people: () => people, journal: memoryJournal() },
    options.workGroup,
  );
  const { erases = true, rate = 1_000, workers = 3, cleanAt, isInterim, isResumed, knownAttributes } = options;
  const job = { erases, rate, workers, cleanAt, isInterim, isResumed, knownAttributes };
  const { progress } = await runWork(
    {
      inspect: work.inspect.bind(work),
      nextPhase: work.nextPhase.bind(work),
      step: work.step.bind(work),
      summarize: work.summarize.bind(work),
    },
    { ...job, startedAt: clock.now(), requests: lists.length },
    clock,
    options,
  );
  const summary: ErasureSummary = work.summarize(progress);
  const first = summary.results[0]!;
  const text = first.findings.flatMap(({ text, fix = '' }) => [text, fix]).join(' ');
  if (/undefined|NaN|\[object/.test(text)) throw new Error(`A gap in ${text}`);
  const seen = positionsIn(first.seen).map((position) => lists[0]![position]);
  return { ...summary, ...first, seen, text, rules: first.findings.map(({ rule }) => rule), progress, work };
}

export const row = (user_id: string | bigint, more = {}) => ({ user_id, email: `${user_id}@example.com`, ...more });

/** The rows of every current Parquet file. */
export async function currentRows(bucket: FakeBucket): Promise<Record<string, unknown>[]> {
  const bodies = bucket.keys().flatMap((key) => (key.endsWith('.parquet') && bucket.current(key)?.body) || []);
  return (await Promise.all(bodies.map((body) => rowsOf(body as Buffer)))).flat();
}

/** The group `g`, whose record identifier is `user_id`, with an offline store in the Glue format. */
export function filesScene(bucketOptions: BucketOptions = {}, idType = 'String') {
  const scene = glueScene(bucketOptions);
  const { group, clients, clock, athena, bucket } = scene;
  group.RecordIdentifierFeatureName = 'user_id';
  group.FeatureDefinitions = [
    { FeatureName: 'user_id', FeatureType: idType },
    { FeatureName: 'Friend', FeatureType: 'String' },
    { FeatureName: 'score', FeatureType: 'Fractional' },
  ];
  const workGroup = { client: athena.client, name: 'ours' };
  const eraseAll = (lists: string[][], options: ErasureOptions = {}, attributes = ['user_id']) =>
    runErasure(clients, { store: 'offline', name: 'g', attributes }, clock, lists, { workGroup, ...options });
  return {
    ...scene,
    eraseAll,
    erase: (identifiers: string[], options?: ErasureOptions, attributes?: string[]) =>
      eraseAll([identifiers], options, attributes),
    /** Writes a file with one row for each identifier. */
    put: (hour: string, ids: (string | bigint)[], options?: ParquetOptions, file?: string) =>
      bucket.put(
        glueKey(hour, file),
        parquetOf(
          ids.map((id) => row(id)),
          options,
        ),
      ),
    ids: async () => (await currentRows(bucket)).map(({ user_id }) => user_id).sort(),
    changes: () => scene.s3.calls.filter(({ operation }) => /^(Put|Delete)/.test(operation)),
  };
}

export function icebergFilesScene(bucketOptions: BucketOptions = {}, idType = 'String') {
  const scene = filesScene(bucketOptions, idType);
  const table = new FakeIcebergTable(scene.clock, scene.bucket, URI, 'EventTime', REAL_FILES);
  scene.group.OfflineStoreConfig.TableFormat = 'Iceberg';
  scene.athena.tables.set('ml.g_1700000000', table);
  const append = (day: string, ...ids: (string | bigint)[]) =>
    table.append(...ids.map((id) => ({ id, eventTime: `${day}T10:00:00Z`, value: `value of ${id}` })));
  return { ...scene, table, append, visible: () => table.rows.map(({ id }) => id).sort() };
}

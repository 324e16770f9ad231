import { join } from 'node:path';
import { Athena, paginateGetQueryResults } from '@aws-sdk/client-athena';
import { S3 } from '@aws-sdk/client-s3';
import { SageMakerFeatureStoreRuntime } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import type { DataCatalogConfig } from '@aws-sdk/client-sagemaker';
import { listAll } from '../../lib/engine/concurrency';
import { readQuery, type QueryFailure, type WorkGroup } from '../../lib/stores/offline/athena';
import type { Location } from '../../lib/stores/offline/location';
import { Objects } from '../../lib/stores/offline/objects';
import { pagesOf } from '../../lib/stores/offline/versions';
import { ROOT, runNode } from '../support/run';
import type { TrialGroup } from './erasure-questions';
import { KEYS, type Trial } from './trial';

export interface GroupPlace {
  readonly region: string;
  readonly name: string;
  readonly workGroup: string;
  readonly location: Location;
  readonly catalog: DataCatalogConfig;
}

/** The calls to AWS with which an erasure is tried. They use the caller's own credentials, as the command's users do. */
export function callsTo(trial: Trial, { region, name, workGroup, location, catalog }: GroupPlace) {
  const s3 = new S3({ region });
  const client = new Athena({ region });
  const records = new SageMakerFeatureStoreRuntime({ region });
  /** Every version of every Parquet file. */
  const versions = async () => {
    const pages = pagesOf(s3, { bucket: location.bucket, prefix: location.root, byFolder: false });
    return (await listAll(pages, (page) => page.versions)).filter(
      ({ key, size }) => size > 0 && key.endsWith('.parquet'),
    );
  };
  const calls = {
    name,
    workGroup,
    idFeature: KEYS.RecordIdentifierFeatureName,

    async write(ids) {
      const time = new Date().toISOString().replace(/\.\d+/, '');
      for (const id of ids) {
        const values = Object.entries({ id, time, value: `Zoë's value for ${id}` });
        const Record = values.map(([FeatureName, ValueAsString]) => ({ FeatureName, ValueAsString }));
        await records.putRecord({ FeatureGroupName: name, Record });
      }
    },

    async files() {
      return Promise.all((await versions()).map((version) => new Objects(s3, location.bucket).read(version)));
    },

    async rows() {
      const { QueryExecutionId = '' } = await client.startQueryExecution({
        QueryString: `SELECT * FROM "${catalog.Database}"."${catalog.TableName}"`,
        WorkGroup: workGroup,
      });
      await finishQuery(trial, { client, name: workGroup }, `read ${name}`, QueryExecutionId);
      const rows = await listAll(
        paginateGetQueryResults({ client }, { QueryExecutionId }),
        (page) => page.ResultSet?.Rows,
      );
      const [names, ...values] = rows.map(({ Data = [] }) => Data.map(({ VarCharValue }) => VarCharValue));
      return values.map((row) => Object.fromEntries(names.map((column, at) => [column, row[at]])));
    },

    command: (args, cwd) =>
      runNode([join(ROOT, 'dist', 'cli', 'feature-ttl.js'), ...args, '--region', region], { cwd }),
  } satisfies Partial<TrialGroup>;
  return { ...calls, versions };
}

/** Waits for a statement, and throws if it fails. `started` is its id, or why Athena refused it. */
export async function finishQuery(
  trial: Trial,
  workGroup: WorkGroup,
  task: string,
  started: string | QueryFailure,
): Promise<void> {
  if (typeof started !== 'string') throw new Error(`Athena can't ${task}: ${started.message ?? started.code}`);
  await trial.waitUntil(`Athena to ${task}`, async () => {
    const status = await readQuery(workGroup, started);
    if (typeof status !== 'string') throw new Error(`Athena can't ${task}: ${status.code}, in ${started}.`);
    return status === 'succeeded';
  });
}

import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Athena, paginateGetQueryResults } from '@aws-sdk/client-athena';
import { S3 } from '@aws-sdk/client-s3';
import { SageMakerFeatureStoreRuntime } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import type { DataCatalogConfig } from '@aws-sdk/client-sagemaker';
import { listAll } from '../../lib/engine/concurrency';
import { readQuery } from '../../lib/stores/offline/athena';
import type { Location } from '../../lib/stores/offline/location';
import { Objects } from '../../lib/stores/offline/objects';
import { pagesOf } from '../../lib/stores/offline/versions';
import { ROOT, runNode } from '../support/run';
import type { TrialGroup } from './erasure-questions';
import { KEYS } from './trial';

export interface GroupPlace {
  readonly region: string;
  readonly name: string;
  readonly workGroup: string;
  readonly location: Location;
  readonly catalog: DataCatalogConfig;
}

/** The calls to AWS with which an erasure is tried. They use the caller's own credentials, as the command's users do. */
export function callsTo({ region, name, workGroup, location, catalog }: GroupPlace) {
  const s3 = new S3({ region });
  const client = new Athena({ region });
  const records = new SageMakerFeatureStoreRuntime({ region });
  return {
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
      const pages = pagesOf(s3, { bucket: location.bucket, prefix: location.root, byFolder: false });
      const versions = await listAll(pages, (page) => page.versions);
      const files = versions.filter(({ key, size }) => size > 0 && key.endsWith('.parquet'));
      return Promise.all(files.map((version) => new Objects(s3, location.bucket).read(version)));
    },

    async rows() {
      const { QueryExecutionId = '' } = await client.startQueryExecution({
        QueryString: `SELECT * FROM "${catalog.Database}"."${catalog.TableName}"`,
        WorkGroup: workGroup,
      });
      let status;
      while ((status = await readQuery({ client, name: workGroup }, QueryExecutionId)) === 'running')
        await sleep(1_000);
      if (status !== 'succeeded') throw new Error(`Athena can't read ${name}: ${status.code}, in ${QueryExecutionId}.`);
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
}

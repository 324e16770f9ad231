import { locationOf, uriOf } from '../../lib/stores/offline/location';
import type { OfflineRow } from '../../lib/testing';
import { currentRows } from '../erase/scene';
import { fileName, glueKey } from '../operations/offline-scene';
import type { Account } from '../support/account';
import { encryptedWith } from '../support/fake-bucket';
import type { StepClock } from '../support/fake-clock';
import { FakeIcebergTable } from '../support/fake-iceberg';
import { realFiles } from '../support/fake-iceberg-avro';
import { parquetOf } from '../support/parquet';
import type { Properties } from './types';

/**
 * Makes SageMaker create the Glue table of each new offline store, and write its rows to S3. Each store needs a bucket
 * of its own.
 *
 * AWS writes within 15 minutes. Here the rows arrive just after someone has looked for them, so a reader has to wait,
 * and the rows of one batch always share a file.
 */
export function writeOfflineStores(account: Account<StepClock>): void {
  const stores: ReturnType<typeof createStore>[] = [];
  const after = (service: string, react: (operation: string, input: Properties) => unknown) => {
    const answer = account.services[service];
    account.services[service] = async (operation, input) => {
      const output = await answer(operation, input);
      await react(operation, input);
      return output;
    };
  };

  after('sagemaker', async (operation, { FeatureGroupName, OfflineStoreConfig }) => {
    if (operation !== 'CreateFeatureGroup' || !OfflineStoreConfig) return;
    stores.push(createStore(account, await account.store.call('DescribeFeatureGroup', { FeatureGroupName })));
  });
  after('s3', (operation, { Bucket }) => {
    if (operation.startsWith('List')) stores.find(({ bucketName }) => bucketName === Bucket)?.flush();
  });
  after('athena', (operation, { QueryExecutionId }) => {
    if (operation !== 'GetQueryResults') return;
    const { QueryString } = account.athena.queryWith(QueryExecutionId).input;
    stores.find(({ tableName }) => QueryString.includes(tableName))?.flush();
  });
}

function createStore(account: Account<StepClock>, group: any) {
  const { RecordIdentifierFeatureName: idColumn, EventTimeFeatureName: timeColumn } = group;
  const { TableFormat, DataCatalogConfig: catalog, S3StorageConfig: storage } = group.OfflineStoreConfig;
  const location = locationOf(group)!;
  const bucket = account.s3.bucket(location.bucket);
  const tableKey = `${catalog.Database}.${catalog.TableName}`;
  let written = 0;

  function icebergWriter() {
    const table = new FakeIcebergTable(
      account.clock,
      bucket,
      uriOf(location),
      timeColumn,
      realFiles(idColumn, timeColumn),
    );
    table.idColumn = idColumn;
    account.athena.tables.set(tableKey, table);
    return (rows: OfflineRow[]) => {
      table.kmsKey = storage.KmsKeyId;
      table.append(...rows.map(({ id, values }) => ({ id, eventTime: values[timeColumn], value: values.value })));
    };
  }

  function glueWriter() {
    account.athena.parquetTables.set(tableKey, () => currentRows(bucket));
    const hourOf = ({ values }: OfflineRow) => values[timeColumn].slice(0, 13);
    return (rows: OfflineRow[]) => {
      for (const hour of new Set(rows.map(hourOf))) {
        const cells = rows.filter((row) => hourOf(row) === hour).map(({ values }) => values);
        const key = glueKey(hour, fileName(hour, `rows${written}`), location.root);
        bucket.put(key, parquetOf(cells, { codec: 'SNAPPY' })).settings = encryptedWith(storage.KmsKeyId);
      }
    };
  }

  const write = TableFormat === 'Iceberg' ? icebergWriter() : glueWriter();
  return {
    bucketName: location.bucket,
    tableName: catalog.TableName,
    flush(): void {
      const live = account.store.service.controlPlane.find(group.FeatureGroupName);
      const rows = live?.records.history(account.clock.now()).slice(written) ?? [];
      if (rows.length > 0) write(rows);
      written += rows.length;
    },
  };
}

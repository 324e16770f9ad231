import { Athena } from '@aws-sdk/client-athena';
import { Glue } from '@aws-sdk/client-glue';
import { answeredBy } from '../support/in-process';
import { metastoreEntry, trino } from './servers';

/** Athena's and Glue's calls, answered by Trino. `DELETE` runs as it is written, and the rest is translated. */
export class AthenaOnTrino {
  readonly client = answeredBy(new Athena(), (operation, input) => (this as any)[operation](input));
  readonly glue = answeredBy(new Glue(), (operation, input) => (this as any)[operation](input));
  readonly queries: { sql: string; Status: { State: string; StateChangeReason?: string } }[] = [];
  /** Snapshots and orphan files from before this time expire. By default that is five days ago, as in Athena. */
  expiresBefore = Date.now() - 432_000_000;
  /** Trino rewrites even a lone file with no deletions, which Athena's thresholds leave alone. */
  skipsOptimize = false;
  onStart?: (sql: string) => void;

  private StartQueryExecution({ QueryString: sql, QueryExecutionContext: { Database } }: any) {
    const query: (typeof this.queries)[number] = { sql, Status: { State: 'RUNNING' } };
    this.onStart?.(sql);
    this.run(sql, Database).then(
      () => (query.Status = { State: 'SUCCEEDED' }),
      (error) => (query.Status = { State: 'FAILED', StateChangeReason: error.message }),
    );
    return { QueryExecutionId: String(this.queries.push(query) - 1) };
  }

  private GetQueryExecution({ QueryExecutionId }: any) {
    return { QueryExecution: this.queries[Number(QueryExecutionId)] };
  }

  private GetTable({ DatabaseName, Name }: any) {
    const { parameters, externalLocation } = metastoreEntry(DatabaseName, Name);
    return { Table: { Parameters: parameters, StorageDescriptor: { Location: externalLocation } } };
  }

  /** Athena has one catalog for both kinds of table. In Trino, a table of text files is in the Hive catalog. */
  private async CreateTable({ TableInput: { Name, StorageDescriptor } }: any) {
    const columns = StorageDescriptor.Columns.map((column: any) => `${column.Name} varchar`);
    await trino('CREATE SCHEMA IF NOT EXISTS hive.files');
    const properties = `format = 'TEXTFILE', external_location = '${StorageDescriptor.Location}'`;
    await trino(`CREATE TABLE hive.files.${Name} (${columns}) WITH (${properties})`);
  }

  private async DeleteTable({ Name }: any) {
    await trino(`DROP TABLE IF EXISTS hive.files.${Name}`);
  }

  private async run(sql: string, database: string): Promise<void> {
    const [, verb, table] = /^(OPTIMIZE|VACUUM|ALTER TABLE) `([\w-]+)`/.exec(sql) ?? [];
    const execute = (procedure: string) => trino(`ALTER TABLE "${table}" EXECUTE ${procedure}`, database);
    const threshold = () => `retention_threshold => '${Date.now() - this.expiresBefore}ms'`;
    // Trino has no delete threshold, so ALTER TABLE has nothing to set. test/support/fake-iceberg.ts models it.
    if (verb === undefined) await trino(sql.replace(/(?<=SELECT \w+ FROM )/, 'hive.files.'), database);
    if (verb === 'OPTIMIZE' && !this.skipsOptimize) await execute('optimize');
    if (verb === 'VACUUM') {
      await execute(`expire_snapshots(${threshold()})`);
      await execute(`remove_orphan_files(${threshold()})`);
    }
  }
}

import { Athena } from '@aws-sdk/client-athena';
import { Glue } from '@aws-sdk/client-glue';
import type { StepClock } from './fake-clock';
import { StatementError, type FakeIcebergTable, type Row } from './fake-iceberg';
import { answeredBy, awsError } from './in-process';

const ALTER = /^ALTER TABLE `([^`]+)` SET TBLPROPERTIES \('(\w+)'='(\w+)'\)$/;
const DELETE = /^DELETE FROM "([^"]+)" WHERE (.+)$/;
const MAINTENANCE = /^(?:OPTIMIZE (`[^`]+`|[a-z]\w*) REWRITE DATA USING BIN_PACK|VACUUM (`[^`]+`|[a-z]\w*))$/;
const SELECT_ALL = /^SELECT \* FROM "([^"]+)"\."([^"]+)"$/;
const CONDITION = /^"([^"]+)" (<|>=|LIKE) '([^']*)'$/;
const IN_TABLE = /^to_hex\(to_utf8\(CAST\("(\w+)" AS varchar\)\)\) IN \(SELECT identifier FROM "(\w+)"\)$/;

/** Small, so that a reader has to ask for several pages. */
const RESULT_ROWS = 150;

type Cells = Record<string, unknown>;

interface Query {
  readonly input: any;
  readonly endsAt: number;
  readonly run: () => void;
  status?: object;
  rows?: Cells[];
}

/** Athena and the Glue catalog in process. It parses only `SELECT *`, and what AWS documents for Iceberg tables. */
export class FakeAthena {
  readonly client = answeredBy(new Athena(), (operation, input) => this.call(operation, input));
  readonly glue = answeredBy(new Glue(), (operation, input) => this.call(operation, input));
  /** By `database.table`. */
  readonly tables = new Map<string, FakeIcebergTable>();
  /** The S3 folder of each table of text files, by `database.table`. */
  readonly textTables = new Map<string, string>();
  /** What reads the rows of each table in the Glue format, by `database.table`. */
  readonly parquetTables = new Map<string, () => Promise<Cells[]>>();
  readonly workGroups = new Map<string, object>();
  readonly queries: Query[] = [];
  /** Runs before each call. It may throw. */
  beforeCall?: (operation: string, input: any) => unknown;
  /** The `Status` with which a statement ends in place of running, if any. */
  statusOf?: (sql: string) => object | undefined;
  statementMs = 5_000;

  constructor(private readonly clock: Pick<StepClock, 'now'>) {}

  get statements(): string[] {
    return this.queries.map(({ input }) => input.QueryString);
  }

  /** Carries out the statements whose time is up, although nobody has asked about them. Gives those that still run. */
  catchUp(): string[] {
    for (const query of this.queries) this.finishIfDue(query);
    return this.queries.filter(({ status }) => !status).map(({ input }) => input.QueryString);
  }

  async call(operation: string, input: any): Promise<any> {
    await this.beforeCall?.(operation, input);
    if (!/^[A-Z]/.test(operation) || !(operation in this)) throw new TypeError(`FakeAthena has no ${operation}.`);
    return (this as any)[operation](input);
  }

  private GetTable({ DatabaseName, Name }: any) {
    const table = this.tables.get(`${DatabaseName}.${Name}`);
    if (!table) throw awsError('EntityNotFoundException');
    return { Table: table.describe() };
  }

  private CreateTable({ DatabaseName, TableInput: { Name, StorageDescriptor } }: any) {
    const key = `${DatabaseName}.${Name}`;
    if (this.textTables.has(key) || this.tables.has(key)) throw awsError('AlreadyExistsException');
    this.textTables.set(key, StorageDescriptor.Location);
  }

  private DeleteTable({ DatabaseName, Name }: any) {
    const key = `${DatabaseName}.${Name}`;
    if (![this.textTables, this.parquetTables, this.tables].some((all) => all.delete(key)))
      throw awsError('EntityNotFoundException');
  }

  private GetDatabases({ NextToken }: any) {
    const names = new Set([...this.tables.keys()].map((key) => key.split('.')[0]));
    const { items, ...next } = onePerPage([...names], NextToken);
    return { DatabaseList: items.map((Name) => ({ Name })), ...next };
  }

  private GetTables({ DatabaseName, NextToken }: any) {
    const keys = [...this.tables.keys(), ...this.parquetTables.keys()].filter((key) =>
      key.startsWith(`${DatabaseName}.`),
    );
    const { items, ...next } = onePerPage(keys, NextToken);
    return {
      TableList: items.map((key) => ({ Name: key.split('.')[1], ...this.tables.get(key)?.describe() })),
      ...next,
    };
  }

  private GetWorkGroup({ WorkGroup }: any) {
    if (!this.workGroups.has(WorkGroup)) throw invalid(`WorkGroup ${WorkGroup} is not found.`);
    return { WorkGroup: { Name: WorkGroup, State: 'ENABLED', Configuration: this.workGroups.get(WorkGroup) } };
  }

  private CreateWorkGroup({ Name, Configuration }: any) {
    if (this.workGroups.has(Name)) throw invalid('WorkGroup is already created');
    this.workGroups.set(Name, Configuration);
  }

  private StartQueryExecution(input: any) {
    const { Configuration: settings } = this.GetWorkGroup(input).WorkGroup as any;
    if (!input.ResultConfiguration?.OutputLocation && !settings.ResultConfiguration)
      throw invalid('No output location.');
    if (!/^.{32,128}$/.test(input.ClientRequestToken)) throw invalid('The token has the wrong length.');
    let index = this.queries.findIndex((query) => query.input.ClientRequestToken === input.ClientRequestToken);
    if (index < 0)
      index =
        this.queries.push({ input, endsAt: this.clock.now() + this.statementMs, run: this.parse(input, settings) }) - 1;
    if (JSON.stringify(this.queries[index]!.input) !== JSON.stringify(input))
      throw invalid('Idempotent parameters do not match.');
    return { QueryExecutionId: `query-${index}` };
  }

  private GetQueryExecution({ QueryExecutionId }: any) {
    const query = this.queryWith(QueryExecutionId);
    this.finishIfDue(query);
    return { QueryExecution: { Status: query.status ?? { State: 'RUNNING' } } };
  }

  /** The first row has the names of the columns. */
  private async GetQueryResults({ QueryExecutionId, NextToken = '0' }: any) {
    const query = this.queryWith(QueryExecutionId);
    const rows = (query.rows ??= await this.readerFor(query.input.QueryString)());
    const lines = [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)];
    const [start, end] = [Number(NextToken), Number(NextToken) + RESULT_ROWS];
    const Rows = lines
      .slice(start, end)
      .map((line) => ({ Data: line.map((cell) => ({ VarCharValue: String(cell) })) }));
    return { ResultSet: { Rows }, NextToken: end < lines.length ? String(end) : undefined };
  }

  private StopQueryExecution({ QueryExecutionId }: any) {
    this.queryWith(QueryExecutionId).status ??= { State: 'CANCELLED' };
  }

  private finishIfDue(query: Query): void {
    if (this.clock.now() < query.endsAt) return;
    query.status ??= this.statusOf?.(query.input.QueryString) ?? outcomeOf(query.run);
  }

  queryWith(id: string): Query {
    return this.queries[Number(id.replace('query-', ''))]!;
  }

  private readerFor(select: string): () => Promise<Cells[]> {
    const key = SELECT_ALL.exec(select)!.slice(1).join('.');
    const [table, reader] = [this.tables.get(key), this.parquetTables.get(key)];
    if (reader) return reader;
    if (!table) throw new StatementError(`TABLE_NOT_FOUND: ${key}`);
    const { idColumn, eventTimeFeature, rows } = table;
    return async () =>
      rows.map(({ id, eventTime, value }) => ({ [idColumn]: id, [eventTimeFeature]: eventTime, value }));
  }

  private parse({ QueryString: sql, ...input }: any, workGroup: any): () => void {
    if (SELECT_ALL.test(sql)) return () => void this.readerFor(sql);
    const { Catalog, Database } = input.QueryExecutionContext;
    const tableOf = (name: string) => {
      const table = Catalog === 'AwsDataCatalog' && this.tables.get(`${Database}.${name.replaceAll('`', '')}`);
      if (!table) throw new StatementError(`TABLE_NOT_FOUND: ${name}`);
      // Assumed: Athena encrypts the files that it writes as it does the results.
      table.kmsKey = (input.ResultConfiguration ?? workGroup.ResultConfiguration).EncryptionConfiguration?.KmsKey;
      return table;
    };
    const [, altered, property = '', value = ''] = ALTER.exec(sql) ?? [];
    const [, deletedFrom, where = ''] = DELETE.exec(sql) ?? [];
    const [, optimized, vacuumed] = MAINTENANCE.exec(sql) ?? [];
    if (optimized) return () => tableOf(optimized).optimize();
    if (vacuumed) return () => tableOf(vacuumed).vacuum();
    const folderOf = (name: string) => this.textTables.get(`${Database}.${name}`);
    if (deletedFrom) return () => tableOf(deletedFrom).delete(predicateOf(where, tableOf(deletedFrom), folderOf));
    if (!altered) throw invalid(`line 1:1: mismatched input in ${sql}`);
    return () => {
      // Athena stores the snapshot age under Iceberg's name, and in its unit.
      const isAge = property === 'vacuum_max_snapshot_age_seconds';
      tableOf(altered).properties[isAge ? 'history.expire.max-snapshot-age-ms' : property] = isAge
        ? `${value}000`
        : value;
      tableOf(altered).writeMetadata();
    };
  }
}

/** The `Status` of a statement that has failed. */
export function failed(StateChangeReason: string, AthenaError: object = { ErrorType: 1_100, Retryable: false }) {
  return { State: 'FAILED', StateChangeReason, AthenaError };
}

function onePerPage<Item>(all: Item[], token = '0') {
  const next = Number(token) + 1;
  return { items: all.slice(next - 1, next), NextToken: next < all.length ? String(next) : undefined };
}

function outcomeOf(run: () => void): object {
  try {
    run();
    return { State: 'SUCCEEDED' };
  } catch (error) {
    if (error instanceof StatementError) return failed(error.message);
    throw error;
  }
}

function predicateOf(where: string, table: FakeIcebergTable, folderOf: (table: string) => string | undefined) {
  const tests = where.split(' AND ').map((condition): ((time: string, row: Row) => boolean) => {
    const [, idColumn, other] = IN_TABLE.exec(condition) ?? [];
    if (idColumn === table.idColumn) {
      const lines = linesIn(table, folderOf(other!));
      return (_, { id }) => lines.includes(Buffer.from(String(id)).toString('hex').toUpperCase());
    }
    const [, column, operator, text = ''] = CONDITION.exec(condition) ?? [];
    if (column !== table.eventTimeFeature.toLowerCase()) throw new StatementError(`COLUMN_NOT_FOUND: ${condition}`);
    const pattern = new RegExp(`^${text.replaceAll('_', '.').replaceAll('%', '.*')}$`);
    return (time: string) => (operator === 'LIKE' ? pattern.test(time) : operator === '<' ? time < text : time >= text);
  });
  return (eventTime: string, row: Row) => tests.every((test) => test(eventTime, row));
}

function linesIn({ bucket }: FakeIcebergTable, folder: string | undefined): string[] {
  if (!folder) throw new StatementError('TABLE_NOT_FOUND: the table of identifiers');
  const keys = bucket.keys().filter((key) => key.startsWith(folder.replace(/^s3:\/\/[^/]+\//, '')));
  return keys.flatMap((key) => String(bucket.current(key)?.body ?? '').split('\n'));
}

function invalid(message: string): Error {
  return awsError('InvalidRequestException', 400, message);
}

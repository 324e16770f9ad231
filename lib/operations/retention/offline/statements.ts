import { dateOf } from '../../../core/time';
import { DELETE_THRESHOLD_PROPERTY, type IcebergTable } from '../../../stores/offline/iceberg-table';
import { addMonths, firstYoungDay } from '../../../stores/offline/layout';
import type { Statement } from '../../../stores/offline/run-statements';
import type { ObjectTally } from './count';

/** What removes the days that are all before `cutoff` from an Iceberg table, in order. */
export function statementsFor(table: IcebergTable, tally: ObjectTally, cutoff: number): Statement[] {
  // A file with no date in its path may hold old rows.
  const hasOldRows = tally.deletableMonths.length > 0 || tally.undated > 0;
  return removalOf(table, hasOldRows ? oldRows(table, tally.deletableMonths, cutoff) : []);
}

/**
 * What removes the rows that meet any of `conditions` from S3, in order.
 *
 * `DELETE` only hides rows, `OPTIMIZE` takes their files out of the table, and `VACUUM` deletes those files once the
 * snapshots that use them have expired. So each `VACUUM` finishes the work of an earlier run.
 */
export function removalOf(table: IcebergTable, conditions: readonly string[]): Statement[] {
  const vacuum = maintenance('VACUUM', table, '');
  if (conditions.length === 0) return [vacuum];

  // At Athena's default of 2, OPTIMIZE skips a file that has one delete file, and the hidden rows stay for ever.
  const alter: Statement = {
    kind: 'ALTER TABLE',
    sql: `ALTER TABLE ${quoted(table.name, '`')} SET TBLPROPERTIES ('${DELETE_THRESHOLD_PROPERTY}'='1')`,
  };
  return [
    ...(table.settings.hasDeleteThreshold ? [] : [alter]),
    ...conditions.map((where): Statement => ({
      kind: 'DELETE',
      sql: `DELETE FROM ${quoted(table.name, '"')} WHERE ${where}`,
    })),
    maintenance('OPTIMIZE', table, ' REWRITE DATA USING BIN_PACK'),
    vacuum,
  ];
}

/** One month a statement: a short one seldom conflicts with an append, and stays under Athena's 100 partitions. */
export function inMonth({ eventTimeFeature }: IcebergTable, month: string): string {
  const [column, start] = [columnOf(eventTimeFeature), Date.parse(`${month}-01`)];
  // Bare dates compare exactly as text. Whole times don't: "00.5Z" sorts before "00Z".
  return `${column} >= '${dateOf(start)}' AND ${column} < '${dateOf(addMonths(start, 1))}'`;
}

export function columnOf(feature: string): string {
  return quoted(feature.toLowerCase(), '"');
}

function oldRows(table: IcebergTable, months: readonly string[], cutoff: number): string[] {
  const column = columnOf(table.eventTimeFeature);
  const wholeMonths = months.slice(0, -1).map((month) => inMonth(table, month));
  // Spark can write any text as an event time. Epoch seconds, for example, would sort before every date.
  return [...wholeMonths, `${column} < '${dateOf(firstYoungDay(cutoff))}'`].map(
    (range) => `${range} AND ${column} LIKE '____-__-__%'`,
  );
}

/** These statements refuse double quotes. AWS documents backticks only for some names, and bare names for the rest. */
function maintenance(kind: 'OPTIMIZE' | 'VACUUM', { name }: IcebergTable, ending: string): Statement {
  const otherSql = /^[a-z][a-z0-9_]*$/.test(name) ? `${kind} ${name}${ending}` : undefined;
  return { kind, sql: `${kind} ${quoted(name, '`')}${ending}`, otherSql };
}

function quoted(name: string, quote: '"' | '`'): string {
  return quote + name.replaceAll(quote, quote + quote) + quote;
}

import { dateOf } from '../../../core/time';
import { DELETE_THRESHOLD_PROPERTY, type IcebergTable } from '../../../stores/offline/iceberg-table';
import { addMonths, firstYoungDay } from '../../../stores/offline/layout';
import type { Statement } from '../../../stores/offline/run-statements';
import type { ObjectTally } from './count';

/**
 * What removes the days that are all before `cutoff` from an Iceberg table, in order.
 *
 * `DELETE` only hides rows, `OPTIMIZE` takes their files out of the table, and `VACUUM` deletes those files once the
 * snapshots that use them have expired. So each `VACUUM` finishes the work of an earlier run.
 */
export function statementsFor(table: IcebergTable, tally: ObjectTally, cutoff: number): Statement[] {
  const vacuum = maintenance('VACUUM', table, '');
  // A file with no date in its path may hold old rows.
  if (tally.deletableMonths.length === 0 && !tally.undated) return [vacuum];

  // At Athena's default of 2, OPTIMIZE skips a file that has one delete file, and the hidden rows stay for ever.
  const alter: Statement = {
    kind: 'ALTER TABLE',
    sql: `ALTER TABLE ${quoted(table.name, '`')} SET TBLPROPERTIES ('${DELETE_THRESHOLD_PROPERTY}'='1')`,
  };
  return [
    ...(table.settings.hasDeleteThreshold ? [] : [alter]),
    ...deletions(table, tally.deletableMonths, cutoff),
    maintenance('OPTIMIZE', table, ' REWRITE DATA USING BIN_PACK'),
    vacuum,
  ];
}

/** One month a statement: a short one seldom conflicts with an append, and stays under Athena's 100 partitions. */
function deletions({ name, eventTimeFeature }: IcebergTable, months: readonly string[], cutoff: number): Statement[] {
  const column = quoted(eventTimeFeature.toLowerCase(), '"');
  // Bare dates compare exactly as text. Whole times don't: "00.5Z" sorts before "00Z".
  const before = (end: number): string => `${column} < '${dateOf(end)}'`;
  const wholeMonths = months.slice(0, -1).map((month) => {
    const start = Date.parse(`${month}-01`);
    return `${column} >= '${dateOf(start)}' AND ${before(addMonths(start, 1))}`;
  });
  // Spark can write any text as an event time. Epoch seconds, for example, would sort before every date.
  return [...wholeMonths, before(firstYoungDay(cutoff))].map((range) => ({
    kind: 'DELETE',
    sql: `DELETE FROM ${quoted(name, '"')} WHERE ${range} AND ${column} LIKE '____-__-__%'`,
  }));
}

/** These statements refuse double quotes. AWS documents backticks only for some names, and bare names for the rest. */
function maintenance(kind: 'OPTIMIZE' | 'VACUUM', { name }: IcebergTable, ending: string): Statement {
  const otherSql = /^[a-z][a-z0-9_]*$/.test(name) ? `${kind} ${name}${ending}` : undefined;
  return { kind, sql: `${kind} ${quoted(name, '`')}${ending}`, otherSql };
}

function quoted(name: string, quote: '"' | '`'): string {
  return quote + name.replaceAll(quote, quote + quote) + quote;
}

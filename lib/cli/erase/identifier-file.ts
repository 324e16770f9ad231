import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { CsvError, parse, type Options } from 'csv-parse/sync';
import { identifierProblem, MAX_IDENTIFIERS, TOO_MANY } from '../../core/erasure';
import { show } from '../../core/problems';

// No message quotes a line, because it may be someone's identifier.

const DELIMITERS = [',', ';', '\t'];
/** A title and a few notes can come before the header. */
const HEADER_SEARCH_ROWS = 20;
const CSV: Options = {
  bom: true,
  trim: true,
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_quotes: true,
  relax_column_count: true,
};
const LINE_BREAK = /\r\n|\n|\r/;
/** How a spreadsheet is told that a cell is text. What is inside is taken as it is. */
const AS_TEXT = /^="(.*)"$/s;
const REFORMATTED = /^-?(\d+[.,]0+|\d{1,3}(,\d{3})+(\.0+)?)$|^'\d+$/;
const TOTAL = /^(grand )?(totals?|sum|count):?$/i;

/** The identifiers in their order, with no repeats, and the line on which each first stands. */
export interface IdentifierList {
  readonly identifiers: readonly string[];
  readonly lines: readonly number[];
}

interface Header {
  readonly delimiter: string;
  readonly fields: readonly string[];
  readonly rowsBefore: number;
}

/** @param path `-` for standard input */
export async function readIdentifiers(path: string, column: string | undefined): Promise<IdentifierList> {
  const name = path === '-' ? 'standard input' : path;
  const bytes = await (path === '-' ? buffer(process.stdin) : readFile(path)).catch((cause: Error) => {
    throw new Error(`--ids can't be read. Pass a file, or - for standard input. (${(cause as CsvError).code})`);
  });
  try {
    return parseIdentifiers(bytes, column, name);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    // Its own message quotes the text.
    throw new Error(`${name} has a quotation mark that is not closed, by line ${String(error.lines)}. Correct it.`);
  }
}

function parseIdentifiers(bytes: Buffer, column: string | undefined, name: string): IdentifierList {
  const header = column === undefined ? undefined : findHeader(bytes, column, name);
  const index = header?.fields.findIndex((field) => isNamed(field, column)) ?? 0;
  const lineOf = new Map<string, number>();
  // The parser's own line numbers take longer than the parsing.
  let nextLine = 1;
  const rows = parse(bytes, { ...CSV, delimiter: header?.delimiter ?? DELIMITERS });
  const lastRow = rows.findLastIndex((fields) => fields.some(Boolean));
  for (const [row, fields] of rows.entries()) {
    const [line, cell] = [nextLine, fields[index] ?? ''];
    nextLine += fields.join('').split(LINE_BREAK).length;
    // Exports that were joined repeat their header.
    if (!fields.some(Boolean) || (header && (row < header.rowsBefore || isHeader(fields, header)))) continue;
    const identifier = AS_TEXT.exec(cell)?.[1] ?? cell;
    const problem = identifierProblem(identifier) ?? shapeProblem(fields, header, row === lastRow) ?? cellProblem(cell);
    if (problem) throw new Error(`The identifier on line ${line} of ${name} ${problem}`);
    if (!lineOf.has(identifier)) lineOf.set(identifier, line);
    if (lineOf.size > MAX_IDENTIFIERS) throw new Error(`${name} ${TOO_MANY}`);
  }
  if (lineOf.size === 0) throw new Error(`${name} has no identifiers. Write one on each line.`);
  return { identifiers: [...lineOf.keys()], lines: [...lineOf.values()] };
}

/** The delimiter is the one with which a row has the column, and the most columns beside it. */
function findHeader(bytes: Buffer, column: string, name: string): Header {
  const [header] = DELIMITERS.flatMap((delimiter) => {
    const rows = parse(bytes, { ...CSV, delimiter, to: HEADER_SEARCH_ROWS, skip_records_with_error: true });
    const rowsBefore = rows.findIndex((fields) => fields.some((field) => isNamed(field, column)));
    return rowsBefore < 0 ? [] : [{ delimiter, fields: rows[rowsBefore] as string[], rowsBefore }];
  }).sort((one, other) => other.fields.length - one.fields.length);
  if (!header) {
    throw new Error(`${name} has no column ${show(column)}. Check --column, and that it is a CSV file with a header.`);
  }
  if (header.fields.filter((field) => isNamed(field, column)).length > 1) {
    throw new Error(`${name} has two columns named ${show(column)}. Rename one.`);
  }
  return header;
}

function isHeader(fields: readonly string[], header: Header): boolean {
  return fields.length === header.fields.length && fields.every((field, index) => isNamed(field, header.fields[index]));
}

function isNamed(field: string, column = ''): boolean {
  return field.trim().toLowerCase() === column.trim().toLowerCase();
}

/** A row whose values have moved to other columns could name someone else. */
function shapeProblem(fields: readonly string[], header: Header | undefined, isLast: boolean): string | undefined {
  if (!header) {
    return fields.slice(1).some(Boolean)
      ? 'has a comma, a semicolon or a tab. For a CSV file, add --column. Otherwise put it in double quotes.'
      : undefined;
  }
  if (fields.length === header.fields.length && isLast && TOTAL.test(String(fields[0])))
    return 'is in a row of totals. Remove that row.';
  return fields.length === header.fields.length
    ? undefined
    : `is in a row with ${fields.length} columns, but the header has ${header.fields.length}. Correct or remove that row.`;
}

function cellProblem(cell: string): string | undefined {
  const keep = 'If it is right as it is, write it as ="VALUE".';
  if (AS_TEXT.test(cell)) return undefined;
  if (REFORMATTED.test(cell)) return `looks like a number that a spreadsheet has formatted. Export it as text. ${keep}`;
  return /[\p{Cc}\p{Cf}]|^\s|\s$/u.test(cell)
    ? `has an invisible character, or a space at its start or end. Remove that, or save the file as UTF-8 text. ${keep}`
    : undefined;
}

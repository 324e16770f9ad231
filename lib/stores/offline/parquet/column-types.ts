import type { Column } from './footer';
import type { Libraries } from './libraries';
import { check } from './unsupported';

/** A value as it is stored, with no meaning given to it. A `number` is a 32-bit integer, and never a float. */
export type RawValue = boolean | number | bigint | Uint8Array | null;

export interface RawType {
  readonly type: 'BOOLEAN' | 'INT32' | 'INT64' | 'BYTE_ARRAY' | 'FIXED_LEN_BYTE_ARRAY';
  readonly type_length?: number;
}

export type SubjectType = 'text' | 'signed' | 'unsigned';

/** By their field in the union. Any other may come with statistics or metadata that we don't know how to renew. */
const LOGICAL_TYPES: Readonly<Record<string, string>> = {
  field_1: 'STRING',
  field_4: 'ENUM',
  field_5: 'DECIMAL',
  field_6: 'DATE',
  field_7: 'TIME',
  field_8: 'TIMESTAMP',
  field_11: 'NULL',
  field_12: 'JSON',
  field_13: 'BSON',
  field_14: 'UUID',
  field_15: 'FLOAT16',
};
const UNKNOWN = 'UNKNOWN';

/** The names of a column's converted type and of its logical type. It may have either, both or none. */
function annotationsOf({ ConvertedTypes }: Libraries, { element }: Column): string[] {
  const { field_6: converted, field_10: logical } = element;
  const names = Object.keys(logical ?? {}).map((field) => {
    if (field !== 'field_10') return LOGICAL_TYPES[field] ?? UNKNOWN;
    return logical?.field_10?.field_2 ? 'INT_' : 'UINT_';
  });
  return converted === undefined ? names : [...names, ConvertedTypes[converted] ?? UNKNOWN];
}

function physicalTypeOf({ ParquetTypes }: Libraries, { element }: Column): string | undefined {
  return ParquetTypes[element.field_1 ?? -1];
}

/**
 * The type as which the libraries read and write a column, chosen so that they can't change a bit. Floats go as
 * integers: JavaScript may change the payload of a NaN, and the writer's dictionary takes -0.0 for 0.0.
 */
export function rawTypeOf(libraries: Libraries, column: Column): RawType {
  const type = physicalTypeOf(libraries, column);
  if (type === 'FLOAT') return { type: 'INT32' };
  if (type === 'DOUBLE') return { type: 'INT64' };
  if (type === 'INT96') return { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 12 };
  if (type === 'FIXED_LEN_BYTE_ARRAY') return { type, type_length: column.element.field_2 };
  check(type === 'BOOLEAN' || type === 'INT32' || type === 'INT64' || type === 'BYTE_ARRAY', 'column-type');
  return { type };
}

export function checkRewritable(libraries: Libraries, column: Column): void {
  check(!column.isNested, 'nested');
  check(physicalTypeOf(libraries, column) && !annotationsOf(libraries, column).includes(UNKNOWN), 'column-type');
}

/** Whether raw values sort as the real ones do. If not, their minimum and maximum would make a query skip rows. */
export function sortsAsRaw(libraries: Libraries, column: Column): boolean {
  const type = physicalTypeOf(libraries, column);
  const annotations = annotationsOf(libraries, column);
  if (type === 'INT32' || type === 'INT64') return !annotations.some((name) => name.startsWith('UINT_'));
  return type === 'BOOLEAN' || (type === 'BYTE_ARRAY' && !annotations.includes('DECIMAL'));
}

export function subjectTypeOf(libraries: Libraries, column: Column): SubjectType {
  const type = physicalTypeOf(libraries, column);
  const annotations = annotationsOf(libraries, column);
  const hasOnly = (pattern: RegExp): boolean => annotations.every((name) => pattern.test(name));
  check(!column.isNested, 'subject-type');
  if (type === 'BYTE_ARRAY' && hasOnly(/^(UTF8|STRING|ENUM)$/)) return 'text';
  check(type === 'INT32' || type === 'INT64', 'subject-type');
  if (hasOnly(/^INT_/)) return 'signed';
  check(hasOnly(/^UINT_/), 'subject-type');
  return 'unsigned';
}

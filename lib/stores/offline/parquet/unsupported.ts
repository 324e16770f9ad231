import { SafeError } from '../../../engine/errors';

/** Each phrase completes "The file ...". */
export const UNSUPPORTED_PHRASES = {
  'not-parquet': 'is not a Parquet file',
  damaged: 'is damaged',
  encrypted: "uses Parquet's own encryption",
  codec: 'uses a compression codec that is not supported',
  encoding: 'uses an encoding that is not supported',
  nested: 'has a list, map or struct column',
  'column-type': 'has a column of a type that is not supported',
  'subject-type': 'has a subject column that is neither text nor an integer',
  'ambiguous-column': "has two columns with the subject's name",
  metadata: 'has metadata that holds an erased value, or that depends on its rows',
  'too-large': 'is too large',
  changed: 'could not be rewritten without changing other values',
} as const;

export type UnsupportedReason = keyof typeof UNSUPPORTED_PHRASES;

/** A file that can't be searched completely, or can't be rewritten exactly. */
export class UnsupportedFileError extends SafeError {
  public constructor(public readonly reason: UnsupportedReason) {
    super('UnsupportedFile', `The file ${UNSUPPORTED_PHRASES[reason]}.`);
  }
}

export function check(condition: unknown, reason: UnsupportedReason = 'damaged'): asserts condition {
  if (!condition) throw new UnsupportedFileError(reason);
}

/** Runs code that calls the libraries. Their errors can quote a value, so none is kept, even as a `cause`. */
export function refusingAs<Result>(reason: UnsupportedReason, run: () => Result): Result {
  try {
    return run();
  } catch (error) {
    throw error instanceof UnsupportedFileError ? error : new UnsupportedFileError(reason);
  }
}

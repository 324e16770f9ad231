import { check } from './unsupported';

const MIB = 2 ** 20;

/** The largest file that is rewritten. */
export const MAX_REWRITE_BYTES = 128 * MIB;
/** A rewrite holds one column of one row group in memory, at up to a few hundred bytes for each value. */
export const MAX_REWRITE_GROUP_ROWS = 2_000_000;

export const MAX_FOOTER_BYTES = 16 * MIB;
/** For one page, both decompressed and decoded. */
export const MAX_PAGE_BYTES = 128 * MIB;
export const MAX_PAGE_VALUES = 2_000_000;
/** A search holds the stored bytes of the subject's columns in one row group. */
export const MAX_SEARCH_GROUP_BYTES = 256 * MIB;

/** Each erased value is looked for in the key-value metadata. This limits the product of the two. */
export const MAX_METADATA_SEARCH_BYTES = 4096 * MIB;
/** fzstd moves its whole window for each block. Levels up to 20 stay within this. */
export const MAX_ZSTD_WINDOW_BYTES = 32 * MIB;
/** A smaller page counts as this much, because each takes time. */
export const MIN_PAGE_COST_BYTES = 1024;

export interface Totals {
  readonly values: number;
  /** A page counts as its decompressed size or as the size of its values, whichever is more. */
  readonly bytes: number;
}

export const REWRITE_TOTALS: Totals = { values: 10_000_000, bytes: 256 * MIB };
export const SEARCH_TOTALS: Totals = { values: 50_000_000, bytes: 4096 * MIB };

/** What one pass over a file may still decode. A file's size says little: a few bytes can stand for gigabytes. */
export class Budget {
  private values: number;
  private bytes: number;

  public constructor({ values, bytes }: Totals) {
    [this.values, this.bytes] = [values, bytes];
  }

  public spend(values: number, bytes: number): void {
    this.values -= values;
    this.bytes -= bytes;
    check(this.values >= 0 && this.bytes >= 0, 'too-large');
  }
}

import type { RawValue } from './column-types';
import type { RowValues } from './find';
import type { Footer, RowGroup } from './footer';
import { bufferOf } from './libraries';
import { MAX_METADATA_SEARCH_BYTES } from './limits';
import { check, refusingAs } from './unsupported';

/** Keys under which common writers describe the schema or themselves. Any other key may hold anything. */
const STANDARD_KEY = new RegExp(
  '^(ARROW:schema|pandas|(parquet\\.)?avro\\.schema|iceberg\\.schema|writer\\.(model\\.name|time\\.zone)' +
    '|org\\.apache\\.spark\\.(version|timeZone|legacy\\w+|sql\\.parquet\\.row\\.metadata))$',
);
/** Shorter text, such as `1` or `name`, is in nearly every schema by chance. */
const DISTINCTIVE_LENGTH = 8;

/**
 * The key-value metadata is copied, because readers need it. This refuses a file in which the copy would keep
 * something that is erased, or would no longer fit the rows. All text here has one character for each byte.
 */
export class CopiedMetadata {
  private readonly all: string;
  private readonly custom: string;
  private readonly customWords: ReadonlySet<string>;
  private readonly pandas?: string;
  private readonly erasedValues = new Set<string>();
  /** Those of `erasedValues` that were then seen in a kept row. */
  private readonly keptValues = new Set<string>();
  private searched = 0;
  private hasErasedSubject = false;

  public constructor(private readonly footer: Footer) {
    const entries = refusingAs('damaged', () =>
      (footer.thrift.field_5 ?? []).map(({ field_1, field_2 }) => ({ key: textOf(field_1), value: textOf(field_2) })),
    );
    const valueOf = (name: string): string | undefined => entries.find(({ key }) => key === name)?.value;
    const joined = (some: typeof entries): string => some.map(({ key, value }) => `${key}\n${value}`).join('\n');
    // Arrow's schema has metadata of its own, for each column too.
    this.all = `${joined(entries)}\n${textOf(Buffer.from(valueOf('ARROW:schema') ?? '', 'base64'))}`;
    this.custom = joined(entries.filter(({ key }) => !STANDARD_KEY.test(key)));
    this.customWords = new Set(wordsOf(this.custom));
    this.pandas = valueOf('pandas');
  }

  /** It does not throw, because a file with no row left is not copied. */
  public noteErasedSubjects(values: RowValues): void {
    for (const value of values) {
      if (!value || this.hasErasedSubject || this.searched > MAX_METADATA_SEARCH_BYTES) continue;
      const text = textOf(Buffer.from(value));
      this.hasErasedSubject =
        text.length >= DISTINCTIVE_LENGTH
          ? this.search(this.all, text)
          : this.search(this.custom, text) && wordsOf(text).every((word) => this.customWords.has(word));
    }
  }

  public checkCanBeCopied(): void {
    check(!this.hasErasedSubject, 'metadata');
    check(this.searched <= MAX_METADATA_SEARCH_BYTES, 'too-large');
    // The little that writers store with a chunk is about its values.
    const hasOwn = ({ thrift, chunkAt }: RowGroup): boolean =>
      thrift.field_1.some((_, index) => chunkAt(index).field_3.field_8?.length);
    check(!refusingAs('damaged', () => this.footer.groups.some(hasOwn)), 'metadata');
    const { pandas } = this;
    if (pandas !== undefined) check(!refusingAs('metadata', () => dependsOnRows(pandas)), 'metadata');
  }

  /** Notes a value of an erased row, of any column, if custom metadata has its text. */
  public noteErasedValue(value: RawValue): void {
    if (!this.couldHold(value)) return;
    const text = textOf(value);
    if (this.search(this.custom, text)) this.erasedValues.add(text);
    check(this.searched <= MAX_METADATA_SEARCH_BYTES, 'too-large');
  }

  /** A value that other people's rows have too, such as the name of a data source, is not the erased person's. */
  public noteKeptValues(values: readonly RawValue[]): void {
    const unseen = (text: string): boolean => this.erasedValues.has(text) && !this.keptValues.has(text);
    if (![...this.erasedValues].some(unseen)) return;
    for (const value of values) {
      const text = this.couldHold(value) ? textOf(value) : '';
      if (unseen(text)) this.keptValues.add(text);
    }
  }

  public checkHoldsNoErasedValue(): void {
    check(this.erasedValues.size === this.keptValues.size, 'metadata');
  }

  private couldHold(value: RawValue): value is Uint8Array {
    return ArrayBuffer.isView(value) && value.length >= DISTINCTIVE_LENGTH && value.length <= this.custom.length;
  }

  private search(metadata: string, text: string): boolean {
    this.searched += metadata.length;
    return metadata.includes(text);
  }
}

interface PandasMetadata {
  readonly index_columns?: readonly (string | { readonly name?: unknown })[];
  readonly columns?: readonly { readonly metadata?: { readonly ordered?: boolean } | null }[];
}

/**
 * A RangeIndex is stored only as its start and step, so its labels would move to other rows. One with no name only
 * numbers the rows, and pyarrow numbers them again. The order of categories is that of the dictionary, which we renew.
 */
function dependsOnRows(pandas: string): boolean {
  const { index_columns: indexes = [], columns = [] } = JSON.parse(pandas) as PandasMetadata;
  const hasNamedRange = indexes.some((index) => typeof index === 'object' && index.name != null);
  return hasNamedRange || columns.some((column) => column.metadata?.ordered);
}

function textOf(bytes: Uint8Array | undefined): string {
  return bytes ? bufferOf(bytes).toString('latin1') : '';
}

function wordsOf(text: string): string[] {
  return text.match(/[a-z0-9]+/gi) ?? [];
}

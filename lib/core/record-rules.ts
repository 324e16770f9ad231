import { hasLineBreak, show } from './problems';

/** The most identifiers in one `BatchGetRecord` call. */
export const MAX_BATCH_GET = 100;

/** The most entries in one `BatchWriteRecord` call. */
export const MAX_BATCH_WRITE = 25;

/** The most identifiers on one page of `ListRecords`. */
export const MAX_LIST_PAGE = 100;

/** The most features in one `UpdateRecord` call. */
export const MAX_UPDATED_FEATURES = 100;

const MAX_RECORD_BYTES = 350 * 1_024;
export const MAX_IDENTIFIER_BYTES = 2 * 1_024;

/** One of a feature group's two stores. */
export type TargetStore = 'OnlineStore' | 'OfflineStore';

const TARGET_STORES: readonly unknown[] = ['OnlineStore', 'OfflineStore'] satisfies TargetStore[];

/** One value of a record, with the API's member names. A collection has a list, and any other feature has text. */
export interface FeatureText {
  readonly FeatureName: string;
  readonly ValueAsString?: string;
  readonly ValueAsStringList?: string[];
}

/** All text of a value, which is what its limits apply to. */
export function joinedText({ ValueAsString, ValueAsStringList }: Omit<FeatureText, 'FeatureName'>): string {
  return ValueAsStringList?.join('') ?? ValueAsString ?? '';
}

/** Whether `text` is a 64-bit signed integer. */
export function isIntegralText(text: string): boolean {
  if (!/^[+-]?\d+$/.test(text)) return false;
  return text.length < 19 || BigInt.asIntN(64, BigInt(text)) === BigInt(text);
}

/** Whether `text` is a finite decimal number. */
export function isFractionalText(text: string): boolean {
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text) && Number.isFinite(Number(text));
}

/** Problems with a value that is to be written. Reads and deletions don't check this, so no record is out of reach. */
export function lineBreakProblems(name: string, text: string): string[] {
  if (!hasLineBreak(text)) return [];
  const position = text.split('').findIndex(hasLineBreak);
  const code = text.charCodeAt(position).toString(16).toUpperCase().padStart(4, '0');
  return [
    `${name} has a line break (U+${code}) at position ${position}, which Feature Store refuses. ` +
      'Remove it, or encode the text.',
  ];
}

/** Problems with the text of a record's identifier, which the feature `name` holds. */
export function identifierProblems(name: string, id: string | undefined): string[] {
  if (!id) return [`${name} is ${id === undefined ? 'missing' : 'empty'}, but identifies the record. Give it a value.`];
  const bytes = Buffer.byteLength(id);
  return bytes > MAX_IDENTIFIER_BYTES
    ? [`${name} ${show(id)} takes ${bytes} bytes, but an identifier may take ${MAX_IDENTIFIER_BYTES}. Shorten it.`]
    : [];
}

/** AWS doesn't say what else counts towards a record's size, so this refuses only what its values alone make too big. */
export function recordSizeProblems(record: readonly FeatureText[]): string[] {
  const bytesOf = (value: FeatureText): number => Buffer.byteLength(joinedText(value));
  const bytes = record.reduce((sum, value) => sum + bytesOf(value), 0);
  if (bytes <= MAX_RECORD_BYTES) return [];
  const largest = record.reduce((one, other) => (bytesOf(other) > bytesOf(one) ? other : one));
  return [
    `the record takes ${bytes} bytes, but at most ${MAX_RECORD_BYTES} are allowed. Its largest value is ` +
      `${largest.FeatureName} ${show(largest.ValueAsStringList ?? largest.ValueAsString)}, with ${bytesOf(largest)}. Shorten it.`,
  ];
}

/** Problems with an optional list of target stores, for a write that may have a TTL of its own. */
export function targetStoreProblems(prop: string, stores: unknown, hasTtl: boolean): string[] {
  if (stores === undefined) return [];
  const listed: unknown[] = Array.isArray(stores) ? stores : [];
  if (listed.length === 0 || listed.length > 2 || !listed.every((store) => TARGET_STORES.includes(store))) {
    return [`${prop} is ${show(stores)}. List 'OnlineStore', 'OfflineStore' or both, or leave it out for all.`];
  }
  return hasTtl && !listed.includes('OnlineStore')
    ? [`${prop} leaves out 'OnlineStore', but a TTL applies only there. Add that store, or remove the TTL.`]
    : [];
}

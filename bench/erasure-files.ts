import { isDeepStrictEqual } from 'node:util';
import { HOUR_MS } from '../lib/core/time';
import { parquetOf, rowsOf, type Cell } from '../test/support/parquet';

const [ROWS, COLUMNS] = [10, 35];
const HISTORY_HOURS = 90 * 24;
/** The files with none of the people repeat after this many, so that the server needn't encode each. */
const DIFFERENT_FILES = 20;
const PAGE_SIZE = 1_000;

/** The members of the S3 requests that an erasure sends. */
export interface FileRequest {
  readonly Bucket: string;
  readonly Key: string;
  readonly Prefix?: string;
  readonly Delimiter?: string;
  readonly KeyMarker?: string;
  readonly IfMatch?: string;
  readonly Body: Uint8Array;
}

/** As long as a UUID. */
export const personOf = (number: number): string => `person-${String(number).padStart(29, '0')}`;

function rowsIn(file: number, person?: string): Record<string, Cell>[] {
  return Array.from({ length: ROWS }, (_, row) => {
    const seed = file * ROWS + row;
    const features = Array.from({ length: COLUMNS - 1 }, (_, column): [string, Cell] => [
      `feature_${column}`,
      [seed / (column + 7), BigInt(seed * column), `value-${seed}-${column}`][column % 3] ?? null,
    ]);
    const other = `others-${String(seed).padStart(29, '0')}`;
    return { user_id: (row === ROWS / 2 && person) || other, ...Object.fromEntries(features) };
  });
}

const encode = (file: number, person?: string): Buffer => parquetOf(rowsIn(file, person), { codec: 'SNAPPY' });

/** A group's folder in the Glue format, without versioning. Its files cover 90 days, and the last is a day old. */
export class GeneratedFiles {
  private reads = 0;
  public readonly written = new Map<number, Uint8Array>();
  private readonly keys: string[];
  private readonly others = Array.from({ length: DIFFERENT_FILES }, (_, file) => encode(file));
  private readonly holders = new Map<number, { person: string; body: Buffer }>();
  private readonly writtenAt: Date;

  /** @param people each entry has one row in one file, and these files are evenly spread */
  public constructor(folder: string, size: number, people: readonly string[], now: number) {
    this.writtenAt = new Date(now - 24 * HOUR_MS);
    this.keys = Array.from({ length: size }, (_, file) => {
      const time = this.writtenAt.getTime() - Math.floor(((size - 1 - file) * HISTORY_HOURS) / size) * HOUR_MS;
      const [year, month, day, hour] = new Date(time).toISOString().split(/[-T:]/);
      const name = `${year}${month}${day}T${hour}0000Z_${String(file).padStart(16, '0')}.parquet`;
      return `${folder}/year=${year}/month=${month}/day=${day}/hour=${hour}/${name}`;
    });
    for (const [index, person] of people.entries()) {
      const file = Math.floor((index * size) / people.length);
      this.holders.set(file, { person, body: encode(file, person) });
    }
  }

  public answer(operation: string, input: FileRequest): object {
    if (operation === 'ListObjectVersions') return this.list(input);
    if (operation === 'GetObjectTagging') return { TagSet: [] };
    if (operation === 'GetBucketReplication') return { ReplicationConfiguration: { Rules: [] } };
    if (operation === 'ListObjectsV2') return {};
    const file = Number(/(\d+)\.parquet$/.exec(input.Key)?.[1]);
    if (input.IfMatch !== undefined && input.IfMatch !== this.etagOf(file)) throw new Error('A wrong ETag.');
    if (operation === 'PutObject') this.written.set(file, input.Body);
    else if (operation === 'GetObject') this.reads++;
    else throw new Error(`The files have no ${operation}.`);
    const Body = { transformToByteArray: () => Promise.resolve(this.bodyOf(file)) };
    return { ETag: this.etagOf(file), Body: operation === 'GetObject' ? Body : undefined };
  }

  /** Throws unless every file was read, and exactly those with the people were written. */
  public checkCalls(): void {
    const isExact =
      this.written.size === this.holders.size && [...this.written.keys()].every((file) => this.holders.has(file));
    if (!isExact || this.reads < this.keys.length) throw new Error('The wrong files were read or written.');
  }

  /** Also throws unless the written files have exactly the other people's rows. */
  public async check(): Promise<void> {
    this.checkCalls();
    for (const [file, { person }] of this.holders) {
      const others = rowsIn(file, person).filter(({ user_id }) => user_id !== person);
      if (!isDeepStrictEqual(await rowsOf(this.bodyOf(file)), others)) throw new Error(`File ${file} has wrong rows.`);
    }
  }

  private bodyOf(file: number): Uint8Array {
    return this.written.get(file) ?? this.holders.get(file)?.body ?? (this.others[file % DIFFERENT_FILES] as Buffer);
  }

  private etagOf(file: number): string {
    return `"${String(file).padStart(32, this.written.has(file) ? 'f' : '0')}"`;
  }

  private list({ Prefix = '', Delimiter, KeyMarker = '' }: FileRequest): object {
    const [Versions, CommonPrefixes] = [[] as object[], [] as object[]];
    for (let file = this.firstFrom(KeyMarker ? `${KeyMarker}\0` : Prefix); ; file++) {
      const Key = this.keys[file];
      if (!Key?.startsWith(Prefix)) return { Versions, CommonPrefixes, IsTruncated: false };
      if (Versions.length + CommonPrefixes.length === PAGE_SIZE) {
        return { Versions, CommonPrefixes, IsTruncated: true, NextKeyMarker: this.keys[file - 1] };
      }
      const folder = Delimiter && Key.slice(0, Key.indexOf(Delimiter, Prefix.length) + 1);
      if (folder) {
        CommonPrefixes.push({ Prefix: folder });
        file = this.firstFrom(`${folder}~`) - 1;
      } else {
        const facts = { Size: this.bodyOf(file).length, ETag: this.etagOf(file), LastModified: this.writtenAt };
        Versions.push({ Key, VersionId: 'null', IsLatest: true, ...facts });
      }
    }
  }

  private firstFrom(key: string): number {
    let [low, high] = [0, this.keys.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (String(this.keys[middle]) >= key) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}

import { encryptedWith, type FakeBucket } from './fake-bucket';
import type { StepClock } from './fake-clock';
import { manifestList } from './fake-iceberg-avro';

export interface Row {
  readonly eventTime: string;
  readonly value: string;
  readonly id?: string | bigint;
}

/** How a table's files are written. Only an erasure reads them. */
export interface FileFormat {
  data(rows: readonly Row[]): string | Buffer;
  positions(): string | Buffer;
  manifest(entries: readonly { uri: string; rows: readonly Row[]; isDeleted: boolean }[]): string | Buffer;
}

const AS_TEXT: FileFormat = {
  data: (rows) => JSON.stringify(rows),
  positions: () => 'positions',
  manifest: (entries) => entries.map(({ rows }) => JSON.stringify(rows)).join(),
};

interface DataFile {
  readonly key: string;
  readonly day: string;
  /** The rows that no delete file hides. */
  readonly rows: readonly Row[];
  readonly deleteFiles: readonly string[];
}

interface Manifest {
  readonly key: string;
  /** Of all its entries, including those that are marked as deleted. */
  readonly firstDay: string;
  /** The keys of its files that are not marked as deleted. */
  readonly live: readonly string[];
}

interface Snapshot {
  readonly at: number;
  readonly files: readonly DataFile[];
  readonly manifests: readonly Manifest[];
  readonly list: string;
}

/** Why a statement failed, as Athena's `StateChangeReason` gives it. */
export class StatementError extends Error {}

/**
 * An Iceberg table as Athena treats it, modelled from AWS's documents and from users' reports.
 *
 * It has what Trino lacks: the thresholds below which OPTIMIZE skips a file, and the limits on one run.
 */
export class FakeIcebergTable {
  readonly properties: Record<string, string> = {};
  /** Replaces members of the table that Glue gives, and of `metadata.json`. */
  glueOverrides: object = {};
  metadataOverrides: object = {};
  partitionsPerRun = 100;
  filesPerVacuum = 20_000;
  /** Without s3:DeleteObject, VACUUM succeeds and deletes nothing. */
  mayDeleteObjects = true;
  /** The column with each row's `id`. */
  idColumn = 'user_id';
  /** The KMS key of the next data files and delete files. Each writer sets its own. */
  kmsKey?: string;

  private snapshots: Snapshot[] = [];
  private readonly written = new Map<string, number>();
  /** What a manifest shows of each data file. */
  private readonly values = new Map<string, readonly Row[]>();
  private fileCount = 0;

  constructor(
    private readonly clock: Pick<StepClock, 'now'>,
    readonly bucket: FakeBucket,
    private readonly uri: string,
    readonly eventTimeFeature: string,
    private readonly format = AS_TEXT,
  ) {
    this.writeMetadata();
  }

  /** What a query sees. */
  get rows(): Row[] {
    return this.files.flatMap(({ rows }) => rows);
  }

  get metadataKey(): string {
    return `${this.root}metadata/00001-current.metadata.json`;
  }

  describe(): object {
    const Parameters = {
      table_type: 'ICEBERG',
      metadata_location: this.uri + this.metadataKey.slice(this.root.length),
    };
    return { StorageDescriptor: { Location: this.uri.slice(0, -1) }, Parameters, ...this.glueOverrides };
  }

  /** Call it after changing `properties` or `metadataOverrides`. */
  writeMetadata(): void {
    const metadata = {
      location: this.uri.slice(0, -1),
      properties: this.properties,
      refs: { main: {} },
      'partition-specs': [{ 'spec-id': 0, fields: [{ name: `${this.eventTimeFeature}_trunc` }] }],
      snapshots: this.snapshots.map(({ at, list }) => ({
        'timestamp-ms': at,
        'manifest-list': this.uri + list.slice(this.root.length),
      })),
    };
    this.bucket.put(this.metadataKey, JSON.stringify({ ...metadata, ...this.metadataOverrides }));
  }

  append(...rows: Row[]): void {
    const days = [...new Set(rows.map(dayOf))];
    this.commit([
      ...this.files,
      ...days.map((day) =>
        this.dataFile(
          day,
          rows.filter((row) => dayOf(row) === day),
        ),
      ),
    ]);
  }

  /** Athena always writes position deletes, even for a whole partition. */
  delete(matches: (eventTime: string, row: Row) => boolean): void {
    const touched = this.files.filter(({ rows }) => rows.some((row) => matches(row.eventTime, row)));
    if (touched.length === 0) return;
    if (new Set(touched.map(({ day }) => day)).size > this.partitionsPerRun) {
      throw new StatementError('ICEBERG_TOO_MANY_OPEN_PARTITIONS: Exceeded limit of 100 open writers for partitions.');
    }
    const hide = (file: DataFile) => ({
      ...file,
      rows: file.rows.filter((row) => !matches(row.eventTime, row)),
      deleteFiles: [...file.deleteFiles, this.write(file.day, this.format.positions())],
    });
    this.commit(this.files.map((file) => (touched.includes(file) ? hide(file) : file)));
  }

  optimize(): void {
    const deleteThreshold = Number(this.properties.optimize_rewrite_delete_file_threshold ?? 2);
    const dataThreshold = Number(this.properties.optimize_rewrite_data_file_threshold ?? 5);
    const inDay = (day: string) => this.files.filter((file) => file.day === day);
    const days = [...new Set(this.files.map(({ day }) => day))].filter(
      (day) =>
        inDay(day).length >= dataThreshold || inDay(day).some((file) => file.deleteFiles.length >= deleteThreshold),
    );
    if (days.length === 0) return;
    const now = days.slice(0, this.partitionsPerRun);
    const rewritten = now.flatMap((day) => {
      const rows = inDay(day).flatMap((file) => file.rows);
      return rows.length > 0 ? [this.dataFile(day, rows)] : [];
    });
    this.commit([...this.files.filter(({ day }) => !now.includes(day)), ...rewritten]);
    if (now.length < days.length) throw new StatementError('ICEBERG_OPTIMIZE_MORE_RUNS_NEEDED: Run it again.');
  }

  vacuum(): void {
    const expiredBefore =
      this.clock.now() - Number(this.properties['history.expire.max-snapshot-age-ms'] ?? 432_000_000);
    this.snapshots = this.snapshots.filter((one) => one.at >= expiredBefore || one === this.snapshots.at(-1));
    this.writeMetadata();
    if (!this.mayDeleteObjects) return;
    const used = new Set(
      this.snapshots.flatMap(({ files, manifests, list }) => [
        list,
        ...manifests.map(({ key }) => key),
        ...files.flatMap((file) => [file.key, ...file.deleteFiles]),
      ]),
    );
    const unused = [...this.written].filter(([key, at]) => !used.has(key) && at < expiredBefore);
    for (const [key] of unused.slice(0, this.filesPerVacuum)) {
      this.bucket.delete(key);
      this.written.delete(key);
    }
    if (unused.length > this.filesPerVacuum) throw new StatementError('ICEBERG_VACUUM_MORE_RUNS_NEEDED: Run it again.');
  }

  private get root(): string {
    return this.uri.replace(/^s3:\/\/[^/]+\//, '');
  }

  private get files(): readonly DataFile[] {
    return this.snapshots.at(-1)?.files ?? [];
  }

  /** As Iceberg's library does, it replaces only the manifests that lose a file, and drops those that have none left. */
  private commit(files: readonly DataFile[]): void {
    const before = this.files;
    const keys = new Set(files.map(({ key }) => key));
    const entryOf = ({ key }: DataFile) => ({
      uri: this.uri + key.slice(this.root.length),
      rows: this.values.get(key)!,
      isDeleted: !keys.has(key),
    });
    const manifestOf = (entries: readonly DataFile[]): Manifest => ({
      key: this.put(`metadata/${++this.fileCount}-m0.avro`, this.format.manifest(entries.map(entryOf))),
      firstDay: entries.map(({ day }) => day).sort()[0]!,
      live: entries.map(({ key }) => key).filter((key) => keys.has(key)),
    });
    const manifests = (this.snapshots.at(-1)?.manifests ?? [])
      .filter(({ live }) => live.length > 0)
      .map((one) =>
        one.live.every((key) => keys.has(key)) ? one : manifestOf(before.filter(({ key }) => one.live.includes(key))),
      );
    const known = new Set(before.map(({ key }) => key));
    const added = files.filter(({ key }) => !known.has(key));
    if (added.length > 0) manifests.push(manifestOf(added));
    const list = this.put(`metadata/snap-${++this.fileCount}.avro`, manifestList(manifests));
    this.snapshots.push({ at: this.clock.now(), files, manifests, list });
    this.writeMetadata();
  }

  private dataFile(day: string, rows: readonly Row[]): DataFile {
    const key = this.write(day, this.format.data(rows));
    this.values.set(key, rows);
    return { key, day, rows, deleteFiles: [] };
  }

  private write(day: string, body: string | Buffer): string {
    const random = (Math.imul(++this.fileCount, 0x9e3779b1) >>> 0).toString(16).padStart(8, '0');
    const key = this.put(`data/${random}/${this.eventTimeFeature}_trunc=${day}/${this.fileCount}.parquet`, body);
    this.bucket.current(key)!.settings = encryptedWith(this.kmsKey);
    return key;
  }

  private put(path: string, body: string | Buffer): string {
    const key = this.root + path;
    this.bucket.put(key, body);
    this.written.set(key, this.clock.now());
    return key;
  }
}

function dayOf({ eventTime }: Row): string {
  return eventTime.slice(0, 10);
}

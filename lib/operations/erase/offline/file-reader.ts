import type { S3Client } from '@aws-sdk/client-s3';
import { classifyError, SafeError } from '../../../engine/errors';
import { strayFolder } from '../../../stores/offline/layout';
import type { Location } from '../../../stores/offline/location';
import { CHANGED, Objects } from '../../../stores/offline/objects';
import { readColumns } from '../../../stores/offline/parquet/find';
import { UNSUPPORTED_PHRASES, UnsupportedFileError } from '../../../stores/offline/parquet/unsupported';
import { versionsOf, type Version } from '../../../stores/offline/versions';
import { holdsData } from '../../../stores/offline/walk';
import type { SubjectFeature } from '../group-subjects';
import type { Failure } from '../job';
import { Matches, type People } from '../people';

const MAX_LISTINGS = 4;
/** The columns of a file with which Iceberg hides rows. It has no values. */
const POSITION_COLUMNS = 'file_path,pos';

/** A version that has some of the people. */
export interface Holder {
  readonly version: Version;
  readonly matches: Matches;
}

/** Finds people in the Parquet files of one offline store. */
export class FileReader {
  public readonly objects: Objects;
  public readonly columns: readonly string[];

  public constructor(
    private readonly s3: S3Client,
    private readonly location: Location,
    private readonly features: readonly SubjectFeature[],
    public readonly people: People,
  ) {
    this.objects = new Objects(s3, location.bucket);
    this.columns = features.map(({ name }) => name);
  }

  public versionsOf(key: string): Promise<Version[]> {
    return versionsOf(this.s3, this.location.bucket, key);
  }

  /** Reads these versions of one object. If one has been replaced, it reads what the object has now. */
  public async holdersAmong(
    listed: readonly Version[],
    read = (version: Version) => this.matchesIn(version),
  ): Promise<Holder[]> {
    for (let [versions, listings] = [listed, 1]; ; listings++) {
      try {
        const holders: Holder[] = [];
        for (const version of versions.filter(holdsData)) holders.push({ version, matches: await read(version) });
        return holders.filter(({ matches }) => !matches.isEmpty);
      } catch (error) {
        if (!CHANGED.includes((error as Error).name) || listings === MAX_LISTINGS) throw error;
        versions = await this.versionsOf(String(listed[0]?.key));
      }
    }
  }

  public async matchesIn(version: Version): Promise<Matches> {
    const matches = new Matches();
    const source = await this.objects.open(version);
    const names = await readColumns(source, this.columns, (values) => matches.addRow(this.people.inRow(values)));
    // Older files lack a feature that was added later. But a file with no record identifier is not the group's.
    const isMissing = ({ name, isRecordIdentifier }: SubjectFeature): boolean =>
      isRecordIdentifier && !names.some((one) => one.toLowerCase() === name.toLowerCase());
    if (this.features.some(isMissing) && names.join() !== POSITION_COLUMNS) {
      throw new FileError('it has no column for the record identifier');
    }
    return matches;
  }

  /** For `catch`: a fault of this one object. An outage, or any other error, is thrown again. */
  public failureOf(key: string, error: unknown): Failure {
    const folder = strayFolder(key.slice(this.location.root.length)) || "the group's folder";
    if (error instanceof UnsupportedFileError) return { reason: `it ${UNSUPPORTED_PHRASES[error.reason]}`, folder };
    if (error instanceof FileError) return { reason: error.message, folder };
    if (!(error instanceof SafeError && ['rejected', 'denied'].includes(classifyError(error)))) throw error;
    const isLocked = /object lock|WORM protected/i.test(String((error.cause as Error | undefined)?.message));
    return { reason: isLocked ? 'S3 Object Lock' : `${error.name} for ${error.call?.action}`, folder };
  }
}

/** Its message is a reason for a `Failure`. */
export class FileError extends Error {}

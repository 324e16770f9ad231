import { GetObjectCommand, paginateListObjectsV2, type S3Client } from '@aws-sdk/client-s3';
import { reportPrefix, REPORTS_PREFIX, targetKey } from '../core/enforcer-config';
import { dateOf } from '../core/time';
import { listAll } from '../engine/concurrency';
import { NewerFormatError, parseReport, type StoredReport } from './parse-report';

/** Where one report is. */
export interface ReportObject {
  readonly key: string;
  /** As `STORE/NAME`. Absent if the key doesn't have the form that enforcers write. */
  readonly target?: string;
  /** The UTC day on which its run started. */
  readonly date?: string;
}

/** A report that could not be used. With no `reason`, it is in a newer format. */
export interface UnreadReport {
  readonly uri: string;
  readonly reason?: string;
}

const TARGET_IN_KEY = /^reports\/[^/]+\/(\d{4}-\d\d-\d\d)\/[^/]+\/([^/]+\/[^/]+)\.json$/;

/** The reports in one bucket. */
export class ReportBucket {
  public constructor(
    public readonly s3: S3Client,
    public readonly name: string,
  ) {}

  public uriOf(key: string): string {
    return `s3://${this.name}/${key}`;
  }

  /** The names of the enforcers that have written to it. */
  public enforcers(): Promise<string[]> {
    const input = { Bucket: this.name, Prefix: REPORTS_PREFIX, Delimiter: '/' };
    return listAll(paginateListObjectsV2({ client: this.s3 }, input), ({ CommonPrefixes }) =>
      CommonPrefixes?.map(({ Prefix = '' }) => Prefix.slice(REPORTS_PREFIX.length, -1)),
    );
  }

  /** An enforcer's reports from the UTC day of `since` on. */
  public async list(enforcer: string, since: number): Promise<ReportObject[]> {
    const Prefix = reportPrefix(enforcer);
    const StartAfter = Prefix + dateOf(since);
    const pages = paginateListObjectsV2({ client: this.s3 }, { Bucket: this.name, Prefix, StartAfter });
    const keys = await listAll(pages, ({ Contents }) => Contents?.map(({ Key = '' }) => Key));
    return keys
      .filter((key) => !key.endsWith('/'))
      .map((key) => {
        const [, date, target] = TARGET_IN_KEY.exec(key) ?? [];
        return { key, target, date };
      });
  }

  public async read({ key, target }: ReportObject): Promise<StoredReport | UnreadReport> {
    const uri = this.uriOf(key);
    if (target === undefined) return { uri, reason: 'its key is not that of a report' };
    try {
      const { Body } = await this.s3.send(new GetObjectCommand({ Bucket: this.name, Key: key }));
      const report = parseReport((await Body?.transformToString()) ?? '');
      return targetKey(report.targets[0]) === target ? report : { uri, reason: 'it is about another target' };
    } catch (error) {
      return error instanceof NewerFormatError ? { uri } : { uri, reason: (error as Error).message };
    }
  }
}

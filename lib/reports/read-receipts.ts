import { GetObjectCommand, paginateListObjectsV2, type S3Client } from '@aws-sdk/client-s3';
import { is, type GenericSchema } from 'valibot';
import { referenceInKey, REQUESTS_PREFIX } from '../core/erasure';
import { parseJson } from '../core/json';
import { reportTime, type ScopeFinding } from '../core/report';
import { listAll } from '../engine/concurrency';
import { DamagedFileError, ignoring } from '../engine/errors';
import type { DeployedEnforcer } from './find-enforcers';
import { allowedGapMs } from './period';
import { OVERVIEW, overviewKey, RECEIPT, receiptFolder, type ErasureOverview, type Receipt } from './receipt';
import { reportFinding } from './rules';
import { readFailed } from './scope';
import type { Source } from './sources';

/** All that the enforcers have under one reference. */
export interface ErasureStatus {
  readonly receipts: Receipt[];
  /** Requests that no run has read yet. */
  readonly unread: { readonly enforcer: string; readonly receivedAt: string }[];
  readonly findings: ScopeFinding[];
}

export async function readReceipts(sources: readonly Source[], reference: string, now: number): Promise<ErasureStatus> {
  const status: ErasureStatus = { receipts: [], unread: [], findings: [] };
  for (const { name: enforcer, deployed, buckets } of sources) {
    const receipts: Receipt[] = [];
    try {
      // A request that closes between the two listings then has its receipt.
      const times = deployed ? await requestTimes(deployed, reference) : [];
      for (const { s3, name: Bucket } of buckets) {
        for (const { Key = '' } of await listObjects(s3, Bucket, receiptFolder(enforcer, reference))) {
          const receipt = (await readJson(s3, Bucket, Key, RECEIPT)) as Receipt | undefined;
          if (receipt && receipt.reference !== reference) throw new DamagedFileError(`s3://${Bucket}/${Key}`);
          if (receipt) receipts.push(receipt);
        }
      }
      const unread = times.filter((time) => receipts.every(({ receivedAt }) => receivedAt !== time));
      status.unread.push(...unread.map((receivedAt) => ({ enforcer, receivedAt })));
      const isOpen = receipts.some((receipt) => receipt.status === 'open');
      if (isOpen && (!deployed?.config.erasure || isStale(await readOverview(enforcer, deployed), deployed, now))) {
        status.findings.push(reportFinding('erasure-stale', { enforcer }));
      }
    } catch (error) {
      status.findings.push(readFailed(`The receipts of ${enforcer}`, error, deployed?.environment));
    }
    status.receipts.push(...receipts);
  }
  return status;
}

/** What needs attention among the requests of these enforcers. */
export async function erasureFindings(sources: readonly Source[], now: number): Promise<ScopeFinding[]> {
  const findings: ScopeFinding[] = [];
  for (const { name: enforcer, deployed } of sources) {
    if (!deployed?.config.erasure) continue;
    const { account, region } = deployed.environment;
    try {
      const overview = await readOverview(enforcer, deployed);
      const own = [
        ...(isStale(overview, deployed, now) ? [reportFinding('erasure-stale', { enforcer })] : []),
        ...(overview?.findings ?? []),
        ...(overview?.open ? [reportFinding('erasures-open', { enforcer, count: overview.open })] : []),
      ];
      findings.push(...own.map((finding) => ({ ...finding, account, region })));
    } catch (error) {
      findings.push(readFailed(`The erasures of ${enforcer}`, error, deployed.environment));
    }
  }
  return findings;
}

async function readOverview(
  name: string,
  { environment, config }: DeployedEnforcer,
): Promise<ErasureOverview | undefined> {
  return (await readJson(environment.clients.s3, config.reportBucket, overviewKey(name), OVERVIEW)) as
    ErasureOverview | undefined;
}

function isStale(overview: ErasureOverview | undefined, { config }: DeployedEnforcer, now: number): boolean {
  return !overview || now - Date.parse(overview.updatedAt) > allowedGapMs(config.intervalSeconds);
}

/** Of the files that are under the documented key. It reads none of them. */
async function requestTimes({ environment, config }: DeployedEnforcer, reference: string): Promise<string[]> {
  if (!config.erasure) return [];
  const files = await listObjects(
    environment.clients.s3,
    config.workBucket,
    `${REQUESTS_PREFIX}${referenceInKey(reference)}/`,
  );
  return files.map(({ LastModified }) => reportTime(Number(LastModified)));
}

function listObjects(
  client: S3Client,
  Bucket: string,
  Prefix: string,
): Promise<{ Key?: string; LastModified?: Date }[]> {
  return listAll(paginateListObjectsV2({ client }, { Bucket, Prefix }), ({ Contents }) => Contents);
}

async function readJson(s3: S3Client, Bucket: string, Key: string, schema: GenericSchema): Promise<unknown> {
  const found = await s3.send(new GetObjectCommand({ Bucket, Key })).catch(ignoring('NoSuchKey'));
  const value = found && parseJson((await found.Body?.transformToString()) ?? '');
  if (found && !is(schema, value)) throw new DamagedFileError(`s3://${Bucket}/${Key}`);
  return value;
}

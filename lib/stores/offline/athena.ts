import { createHash } from 'node:crypto';
import {
  GetQueryExecutionCommand,
  StartQueryExecutionCommand,
  StopQueryExecutionCommand,
  type AthenaClient,
  type QueryExecutionStatus,
} from '@aws-sdk/client-athena';
import { ATHENA_RESULTS_FOLDER } from '../../core/athena-folders';
import { DEFAULT_CATALOG } from '../../core/glue-names';
import { classifyError } from '../../engine/errors';
import { withRetries, type RetryPolicy } from '../../engine/retries';
import type { IcebergTable } from './iceberg-table';
import { uriOf, type Location } from './location';

/** Where statements run. */
export interface WorkGroup {
  readonly client: AthenaClient;
  readonly name: string;
  /** Whether the workgroup says where results go and how files are encrypted. Ours leaves that to each statement. */
  readonly hasOwnResults?: boolean;
}

/** Why a statement failed. Once it has started, Athena's message might contain values from the table. */
export interface QueryFailure {
  readonly code: string;
  /** Only for a statement that Athena refused to start, and that has read no row. */
  readonly message?: string;
  /** `again` has made progress and needs another run. `later` is a conflict, or a fault in Athena. */
  readonly retry?: 'again' | 'later';
}

/** About 10 minutes. Athena throttles for as long as the account's other queries take up its quota. */
const ATHENA_ATTEMPTS = 200;

const MORE_RUNS = /\bICEBERG_(OPTIMIZE|VACUUM)_MORE_RUNS_NEEDED\b/;
const MAX_MESSAGE_LENGTH = 500;
const ERROR_CODE = /^[A-Z]+(_[A-Z0-9]+)+(?=:)/;

export function workGroupWithRetries(workGroup: WorkGroup, policy: RetryPolicy): WorkGroup {
  return { ...workGroup, client: withRetries(workGroup.client, { ...policy, maxAttempts: ATHENA_ATTEMPTS }) };
}

/** Iceberg commits all of a statement or none of it. */
export async function stopQuery(workGroup: WorkGroup | undefined, id: string | undefined): Promise<void> {
  if (id !== undefined) await workGroup?.client.send(new StopQueryExecutionCommand({ QueryExecutionId: id }));
}

/** Starts a query, or finds the one that the same `attempt` started before a crash. */
export async function startQuery(
  { client, name, hasOwnResults }: WorkGroup,
  { location, table }: { location: Location; table: IcebergTable },
  sql: string,
  attempt: string,
): Promise<string | QueryFailure> {
  const results = {
    OutputLocation: uriOf(location) + ATHENA_RESULTS_FOLDER,
    // Athena encrypts the files that it writes as it does results. Young rows that it rewrites must keep their key.
    EncryptionConfiguration: table.kmsKey ? { EncryptionOption: 'SSE_KMS' as const, KmsKey: table.kmsKey } : undefined,
  };
  const request = {
    QueryString: sql,
    WorkGroup: name,
    QueryExecutionContext: { Catalog: DEFAULT_CATALOG, Database: table.database },
    ResultConfiguration: hasOwnResults ? undefined : results,
  };
  const ClientRequestToken = createHash('sha256')
    .update(JSON.stringify([request, attempt]))
    .digest('hex');
  try {
    const { QueryExecutionId } = await client.send(new StartQueryExecutionCommand({ ...request, ClientRequestToken }));
    return QueryExecutionId ?? { code: 'NoQueryId' };
  } catch (error) {
    const kind = classifyError(error);
    const { name: code, message } = error as Error;
    if (kind === 'rejected' || kind === 'denied') return { code, message: message.slice(0, MAX_MESSAGE_LENGTH) };
    throw error;
  }
}

export async function readQuery({ client }: WorkGroup, id: string): Promise<'running' | 'succeeded' | QueryFailure> {
  const { QueryExecution } = await client.send(new GetQueryExecutionCommand({ QueryExecutionId: id }));
  const status = QueryExecution?.Status ?? {};
  if (status.State === 'SUCCEEDED') return 'succeeded';
  if (status.State === 'CANCELLED') return { code: 'CANCELLED' };
  return status.State === 'FAILED' ? failureOf(status) : 'running';
}

function failureOf({ StateChangeReason: reason = '', AthenaError }: QueryExecutionStatus): QueryFailure {
  const [moreRuns] = MORE_RUNS.exec(reason) ?? [];
  if (moreRuns) return { code: moreRuns, retry: 'again' };
  const [code = `ErrorType ${AthenaError?.ErrorType ?? 'unknown'}`] = ERROR_CODE.exec(reason) ?? [];
  return { code, retry: code === 'ICEBERG_COMMIT_ERROR' || AthenaError?.Retryable ? 'later' : undefined };
}

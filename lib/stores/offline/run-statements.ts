import { mustStop, type StepContext } from '../../engine/step';
import type { Part } from '../../engine/work';
import { readQuery, startQuery, type QueryFailure, type WorkGroup } from './athena';
import { readTable, type IcebergTable, type TableClients } from './iceberg-table';
import type { Location } from './location';

export interface Statement {
  readonly kind: 'ALTER TABLE' | 'DELETE' | 'OPTIMIZE' | 'VACUUM';
  readonly sql: string;
  /** The same statement in another spelling, for when Athena can't parse the first. */
  readonly otherSql?: string;
}

export interface FailedStatement extends Pick<QueryFailure, 'code' | 'message'> {
  readonly statement: string;
  readonly queryId?: string;
}

export interface StatementsState extends Part {
  readonly kind: 'statements';
  /** The first one is in progress. */
  readonly pending: readonly Statement[];
  /** Of the first statement: how often it has ended without success, and how many of those in a row were conflicts. */
  readonly runs: number;
  readonly conflicts: number;
  readonly queryId?: string;
  /** Epoch milliseconds. */
  readonly notBefore?: number;
  readonly failures: readonly FailedStatement[];
}

export interface TableWork {
  readonly workGroup: WorkGroup;
  readonly clients: TableClients;
  readonly location: Location;
  readonly table: IcebergTable;
  /** Tells this run's statements from the same statements of another run. */
  readonly startedAt: number;
}

const POLL_MS = 2_000;
const MAX_CONFLICTS = 12;
const FIRST_PAUSE_MS = 2_000;
const MAX_PAUSE_MS = 60_000;
/** Athena handles 100 partitions or 20,000 files each time. 500 repeats cover 50,000 days of history. */
const MAX_RUNS = 500;

export function newStatements(pending: readonly Statement[]): StatementsState {
  return { kind: 'statements', isDone: false, pending, runs: 0, conflicts: 0, failures: [] };
}

/** Runs the statements one at a time. A query that is still running at the deadline is picked up by the next step. */
export async function* statementsStep(
  from: StatementsState,
  work: TableWork,
  context: StepContext,
): AsyncGenerator<StatementsState> {
  const { clock, deadline, signal } = context;
  let state = from;
  for (let [statement] = state.pending; statement && !mustStop(context); [statement] = state.pending) {
    const now = clock.now();
    const { notBefore = now, queryId } = state;
    if (notBefore > now) await clock.sleep(Math.min(notBefore, deadline) - now, signal);
    else if (queryId === undefined) state = await start(state, statement, work, context);
    else {
      const result = await readQuery(work.workGroup, queryId);
      if (result === 'running') state = { ...state, notBefore: now + POLL_MS };
      else if (result === 'succeeded') state = goOnWith(state, state.pending.slice(1));
      else state = afterFailure(state, statement, result, now);
    }
    // Only a query whose id is stored can be cancelled after a crash.
    const savesFirst = queryId === undefined && state.queryId !== undefined;
    yield { ...state, isDone: state.pending.length === 0, savesFirst };
  }
}

async function start(
  state: StatementsState,
  statement: Statement,
  work: TableWork,
  context: StepContext,
): Promise<StatementsState> {
  // A statement finds its table by name, and a run can last for hours.
  if ('rule' in (await readTable(work.clients, work.location, work.table))) {
    return goOnWith(
      { ...state, failures: [...state.failures, { statement: statement.kind, code: 'TableChanged' }] },
      [],
    );
  }
  await context.checkAgain?.();
  const started = await startQuery(work.workGroup, work, statement.sql, `${work.startedAt}/${state.runs}`);
  return typeof started === 'string'
    ? { ...state, queryId: started }
    : afterFailure(state, statement, started, context.clock.now());
}

function afterFailure(
  state: StatementsState,
  statement: Statement,
  { code, message, retry }: QueryFailure,
  now: number,
): StatementsState {
  const again = { ...state, queryId: undefined, runs: state.runs + 1 };
  if (retry === 'again' && again.runs < MAX_RUNS) return { ...again, conflicts: 0 };
  if (retry === 'later' && state.conflicts < MAX_CONFLICTS) {
    const pauseMs = Math.min(FIRST_PAUSE_MS * 2 ** state.conflicts, MAX_PAUSE_MS);
    return { ...again, conflicts: state.conflicts + 1, notBefore: now + pauseMs };
  }
  const { kind, otherSql } = statement;
  if (otherSql && !retry && code !== 'CANCELLED') {
    return goOnWith(state, [{ kind, sql: otherSql }, ...state.pending.slice(1)]);
  }
  // The other kinds still run, because they finish what earlier runs began.
  const isRepeated = message !== undefined && state.failures.some((failure) => failure.message === message);
  const failures = [
    ...state.failures,
    ...(isRepeated ? [] : [{ statement: kind, code, message, queryId: state.queryId }]),
  ];
  return goOnWith(
    { ...state, failures },
    state.pending.filter((other) => other.kind !== kind),
  );
}

function goOnWith({ failures }: StatementsState, pending: readonly Statement[]): StatementsState {
  return { ...newStatements(pending), failures };
}

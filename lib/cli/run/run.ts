import { randomUUID } from 'node:crypto';
import { DescribeExecutionCommand, StartExecutionCommand } from '@aws-sdk/client-sfn';
import { RECHECK_PREFIX } from '../../core/enforcer-protocol';
import { listSome } from '../../core/words';
import { Retries } from '../../engine/retries';
import type { StepContext } from '../../engine/step';
import { wholeSecond } from '../../engine/work';
import { describeEnforcers, type DeployedEnforcer } from '../../reports/find-enforcers';
import { readReports } from '../../reports/read-reports';
import { sourceOf } from '../../reports/sources';
import type { AwsOptions } from '../aws';
import { withInterruption } from '../interruption';
import { Exit, type Outcome } from '../outcome';
import { withProgress } from '../progress';
import { openAccounts, type Accounts } from '../report/accounts';
import { findAllEnforcers } from '../report/enforcers';
import { combine, reportOutcome } from '../report/outcome';
import { toText } from '../terminal';

/** `DescribeExecution` is eventually consistent, and AWS doesn't say how soon it shows a new execution. */
const VISIBLE_WITHIN_MS = 60_000;

export interface RunOptions extends AwsOptions {
  readonly enforcer?: readonly string[];
  readonly wait?: boolean;
}

interface Started {
  readonly enforcer: DeployedEnforcer;
  readonly executionArn: string;
  readonly startedAt: number;
}

/** Starts a run of each selected enforcer. With `wait`, the result is that of `report` for those runs. */
export async function startRuns(options: RunOptions): Promise<Outcome> {
  const accounts = await openAccounts(options);
  const enforcers = await selectEnforcers(accounts, options.enforcer);
  await accounts.connections[0]?.aws.announceDeletion();

  const started: Started[] = [];
  for (const enforcer of enforcers) {
    // With a name, a call that is sent again starts no second run.
    const command = new StartExecutionCommand({ stateMachineArn: enforcer.arn, name: RECHECK_PREFIX + randomUUID() });
    const { executionArn = '', startDate } = await enforcer.environment.clients.stepFunctions.send(command);
    started.push({ enforcer, executionArn, startedAt: wholeSecond(Number(startDate?.getTime())) });
    if (options.wait) process.stderr.write(`${toText([`Started ${executionArn}`])}\n`);
  }
  const executions = started.map(({ enforcer, executionArn }) => ({ enforcer: enforcer.name, executionArn }));
  if (options.wait) {
    const outcome = await resultOfRuns(accounts, started);
    return { ...outcome, json: { ...outcome.json, executions } };
  }
  const lines = executions.map(({ executionArn }) => `Started ${executionArn}`);
  return {
    exit: Exit.FINE,
    json: { executions },
    text: toText([...lines, '"feature-ttl report" shows the result, once the run has ended.']),
  };
}

async function selectEnforcers(
  accounts: Accounts,
  patterns: readonly string[] | undefined,
): Promise<DeployedEnforcer[]> {
  const enforcers = await findAllEnforcers(accounts, patterns, 'No run was started.');
  if (enforcers.length === 0) {
    throw new Error(`There is no enforcer in ${accounts.connections[0]?.region}. Check --region and --profile.`);
  }
  if (enforcers.length === 1 || patterns) return enforcers;
  throw new Error(
    `There are several enforcers: ${listSome(describeEnforcers(enforcers), 50)}. Name one with --enforcer, or pass --enforcer "*" for all.`,
  );
}

async function resultOfRuns({ caller, clock, scope }: Accounts, started: readonly Started[]): Promise<Outcome> {
  await withInterruption(clock, (context) =>
    withProgress('Runs that have ended', started.length, async (setDone) => {
      for (const [index, one] of started.entries()) await waitForEnd(one, context).then(() => setDone(index + 1));
    }),
  );
  const since = Math.min(...started.map(({ startedAt }) => startedAt));
  const period = { since, until: clock.now(), isPresent: true };
  const { targets, findings } = await readReports({
    sources: started.map(({ enforcer }) => sourceOf(enforcer)),
    findings: [],
    period,
    withErasures: true,
    enforcers: started.map(({ enforcer }) => enforcer.name),
  });
  // The question is how things stand now, so the time before the run is not judged.
  const present = targets.map((target) => ({
    ...target,
    history: target.history && { ...target.history, promise: undefined },
  }));
  const heading = { source: 'report' as const, caller, scope, startedAt: since, finishedAt: period.until };
  return reportOutcome(combine(heading, { targets: present, findings }), undefined);
}

async function waitForEnd({ enforcer, executionArn, startedAt }: Started, context: StepContext): Promise<void> {
  const { stepFunctions } = enforcer.environment.clients;
  const pauses = new Retries({ ...context, maxAttempts: Infinity });
  const isRunning = (): Promise<boolean> =>
    stepFunctions.send(new DescribeExecutionCommand({ executionArn })).then(
      ({ status }) => status === 'RUNNING',
      (error: Error) => {
        if (error.name === 'ExecutionDoesNotExist' && context.clock.now() < startedAt + VISIBLE_WITHIN_MS) return true;
        throw error;
      },
    );
  while (await isRunning()) {
    if (!(await pauses.mayTryAgain()))
      throw new Error('The run goes on. "feature-ttl report" shows its result, once it has ended.');
  }
}

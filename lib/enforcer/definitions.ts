import { CONFIG_STATE, type EnforcerConfig } from '../core/enforcer-config';
import { MAX_RUN_DAYS, PARALLEL_TARGETS, type EnforcerRequest } from '../core/enforcer-protocol';
import { DAY_SECONDS } from '../core/time';

// The two state machines in the Amazon States Language. They use only JSONPath and inline Maps, so that
// interpreters other than AWS's can run them.

/** A minute more than a function can take. */
const TASK_TIMEOUT_SECONDS = 960;
const STACK_POLL_SECONDS = 60;
const RUN_TIMEOUT_SECONDS = (MAX_RUN_DAYS + 1) * DAY_SECONDS;

const READ_REQUESTS = 'Read the erasure requests';
const WRITE_RECEIPTS = 'Write the receipts';

const RETRY = [
  { ErrorEquals: ['Lambda.TooManyRequestsException'], IntervalSeconds: 5, MaxAttempts: 10, BackoffRate: 2 },
  { ErrorEquals: ['States.ALL'], IntervalSeconds: 10, MaxAttempts: 4, BackoffRate: 3 },
];

/** The main state machine, which the schedule starts. Its input is ignored. */
export function runDefinition(config: EnforcerConfig, partition: string, targetMachineArn: string): object {
  const main = { FunctionName: config.functions.online };
  const execution = { 'stateMachineArn.$': '$$.StateMachine.Id', 'executionArn.$': '$$.Execution.Id' };
  const run = { 'run.$': '$.run' };
  // Each iteration gives only its target's name, to keep the Maps' results small.
  const endOfTarget = { ResultPath: null, OutputPath: '$.target', End: true };
  const oneTarget = {
    StartAt: 'Enforce the target',
    States: {
      'Enforce the target': {
        Type: 'Task',
        Resource: `arn:${partition}:states:::states:startExecution.sync:2`,
        Parameters: {
          StateMachineArn: targetMachineArn,
          Input: {
            'AWS_STEP_FUNCTIONS_STARTED_BY_EXECUTION_ID.$': '$$.Execution.Id',
            ...run,
            'target.$': '$.target',
            'functionArn.$': '$.functionArn',
            round: { events: 0 },
          },
        },
        TimeoutSeconds: RUN_TIMEOUT_SECONDS,
        Retry: [{ ErrorEquals: ['States.ALL'], IntervalSeconds: 60, MaxAttempts: 1 }],
        Catch: [{ ErrorEquals: ['States.ALL'], ResultPath: null, Next: 'Report the failed target' }],
        ...endOfTarget,
      },
      'Report the failed target': {
        ...invoke(partition, main, 'abandon', { ...run, 'target.$': '$.target' }),
        Catch: [{ ErrorEquals: ['States.ALL'], ResultPath: null, Next: 'Go on with the other targets' }],
        ...endOfTarget,
      },
      'Go on with the other targets': { Type: 'Pass', OutputPath: '$.target', End: true },
    },
  };
  const { erasure } = config;
  // A failure here must not hold up the TTLs. The steps that follow it report it.
  const aboutRequests = (action: EnforcerRequest['action'], Next: string): object => ({
    ...invoke(partition, { FunctionName: erasure?.functionArn }, action, run),
    Catch: [{ ErrorEquals: ['States.ALL'], ResultPath: null, Next }],
    ResultPath: null,
    Next,
  });
  return {
    Comment: 'Keeps the declared TTLs true. Stopping an execution is always safe.',
    TimeoutSeconds: RUN_TIMEOUT_SECONDS,
    StartAt: CONFIG_STATE,
    States: {
      [CONFIG_STATE]: { Type: 'Pass', Result: config, ResultPath: null, Next: 'Start the run' },
      'Start the run': {
        ...invoke(partition, main, 'start-run', { run: execution, 'since.$': '$$.Execution.StartTime' }),
        OutputPath: '$.Payload',
        Next: 'Is the stack being deployed?',
      },
      'Is the stack being deployed?': {
        Type: 'Choice',
        Choices: [{ Variable: '$.mustWait', BooleanEquals: true, Next: 'Wait for the stack' }],
        Default: erasure ? READ_REQUESTS : 'Each group or table',
      },
      'Wait for the stack': { Type: 'Wait', Seconds: STACK_POLL_SECONDS, Next: 'Start the run' },
      'Each group or table': {
        Type: 'Map',
        ItemsPath: '$.lists',
        MaxConcurrency: PARALLEL_TARGETS,
        ItemSelector: { ...run, 'stores.$': '$$.Map.Item.Value' },
        ItemProcessor: {
          StartAt: 'Each of its stores',
          States: {
            'Each of its stores': {
              Type: 'Map',
              ItemsPath: '$.stores',
              MaxConcurrency: 1,
              ItemSelector: {
                ...run,
                'target.$': '$$.Map.Item.Value.target',
                'functionArn.$': '$$.Map.Item.Value.functionArn',
              },
              ItemProcessor: oneTarget,
              End: true,
            },
          },
        },
        ResultPath: null,
        Next: erasure ? WRITE_RECEIPTS : 'Finish the run',
      },
      ...(erasure && {
        [READ_REQUESTS]: aboutRequests('read-requests', 'Each group or table'),
        [WRITE_RECEIPTS]: aboutRequests('close-requests', 'Finish the run'),
      }),
      'Finish the run': {
        ...invoke(partition, main, 'finish-run', { ...run, 'lists.$': '$.lists' }),
        ResultPath: null,
        End: true,
      },
    },
  };
}

/** The state machine for one target. Each target has an execution of its own, because a history holds 25,000 events. */
export function targetDefinition(partition: string): object {
  const ofStore = { 'FunctionName.$': '$.functionArn' };
  const ids = { 'run.$': '$.run', 'target.$': '$.target' };
  return {
    Comment: 'Works on one target of a TtlEnforcer. Only the main state machine starts it.',
    TimeoutSeconds: RUN_TIMEOUT_SECONDS,
    StartAt: 'Decide what is next',
    States: {
      'Decide what is next': {
        ...invoke(partition, ofStore, 'advance', { ...ids, 'events.$': '$.round.events' }),
        ResultSelector: {
          'isDone.$': '$.Payload.isDone',
          'parts.$': '$.Payload.parts',
          'events.$': '$.Payload.events',
        },
        ResultPath: '$.round',
        Next: 'Is the target done?',
      },
      'Is the target done?': {
        Type: 'Choice',
        Choices: [{ Variable: '$.round.isDone', BooleanEquals: true, Next: 'Done' }],
        Default: 'Each part',
      },
      'Each part': {
        Type: 'Map',
        ItemsPath: '$.round.parts',
        ItemSelector: { ...ids, 'functionArn.$': '$.functionArn', 'part.$': '$$.Map.Item.Value' },
        ItemProcessor: {
          StartAt: 'Work on the part',
          States: {
            'Work on the part': {
              ...invoke(partition, ofStore, 'work', { ...ids, 'part.$': '$.part' }),
              ResultPath: null,
              OutputPath: '$.part',
              End: true,
            },
          },
        },
        ResultPath: null,
        Next: 'Decide what is next',
      },
      Done: { Type: 'Succeed' },
    },
  };
}

function invoke(partition: string, fn: object, action: EnforcerRequest['action'], request: object): object {
  return {
    Type: 'Task',
    Resource: `arn:${partition}:states:::lambda:invoke`,
    Parameters: { ...fn, Payload: { action, ...request } },
    TimeoutSeconds: TASK_TIMEOUT_SECONDS,
    Retry: RETRY,
  };
}

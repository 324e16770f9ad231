import { aws_scheduler as scheduler, Duration } from 'aws-cdk-lib';
import { constructProblems, LAMBDA_OPTIONS, lambdaOptionProblems } from '../cdk/lambda-options';
import { isToken, surelyDiffer } from '../cdk/tokens';
import { misspeltPropProblems } from '../core/misspelt-props';
import { choiceProblems, isObject, refuseProblems, show } from '../core/problems';
import { DAY_SECONDS, HOUR_SECONDS } from '../core/time';
import type { RunIntervals } from '../core/worst-case';
import { EnforcementMode, type TtlEnforcerProps } from './props';

const RATE_UNITS: Readonly<Record<string, number>> = { minute: 60, hour: HOUR_SECONDS, day: DAY_SECONDS };
/** A CloudWatch alarm looks back at most 7 days, and the alarm for a missed run has to allow for a run's duration. */
const MAX_INTERVAL = 6 * DAY_SECONDS;
/** The quota for `DeleteRecord` calls a second, and the most parallel iterations of an inline Map. */
const MAX_RATE = 10_000;
const MAX_WORKERS = 40;

export const DEFAULT_INTERVALS: RunIntervals = {
  intervalSeconds: DAY_SECONDS,
  fullScanIntervalSeconds: 7 * DAY_SECONDS,
};

const PROPS: readonly (keyof TtlEnforcerProps)[] = [
  'mode',
  'schedule',
  'waitingPeriod',
  'fullScanInterval',
  'rate',
  'workers',
  'reportBucket',
  'reportRetention',
  'erasureDeadline',
  ...LAMBDA_OPTIONS,
];

/** An enforcer's props, checked and with their defaults. */
export interface Settings {
  readonly mode: EnforcementMode;
  readonly schedule: scheduler.ScheduleExpression;
  readonly intervalSeconds: number;
  readonly waitingPeriodSeconds: number;
  readonly fullScanIntervalSeconds: number;
  readonly rate: number;
  readonly workers: number;
  readonly reportRetention: Duration;
  readonly erasureDeadlineSeconds: number;
}

export function readSettings(path: string, region: string, props: TtlEnforcerProps): Settings {
  const {
    mode,
    schedule = scheduler.ScheduleExpression.rate(Duration.days(1)),
    waitingPeriod = Duration.days(3),
    fullScanInterval = Duration.seconds(DEFAULT_INTERVALS.fullScanIntervalSeconds),
    rate = 1_000,
    workers = 8,
    reportRetention = Duration.days(400),
    erasureDeadline = Duration.days(30),
  } = props;
  const intervalSeconds = longestGapOf(schedule);
  refuseProblems(path, [
    ...choiceProblems('mode', mode ?? null, 'EnforcementMode', EnforcementMode),
    ...(intervalSeconds === undefined ? [scheduleProblem(schedule)] : []),
    ...durationProblems('waitingPeriod', waitingPeriod),
    ...otherWaitProblems(props),
    ...durationProblems('fullScanInterval', fullScanInterval),
    ...countProblems('rate', rate, MAX_RATE),
    ...countProblems('workers', workers, MAX_WORKERS),
    ...reportBucketProblems(props, region),
    ...retentionProblems(props),
    ...durationProblems('erasureDeadline', erasureDeadline),
    ...lambdaOptionProblems(props),
    ...misspeltPropProblems('', props, PROPS),
  ]);
  return {
    mode,
    schedule,
    intervalSeconds: intervalSeconds ?? DAY_SECONDS,
    waitingPeriodSeconds: secondsOf(waitingPeriod),
    fullScanIntervalSeconds: secondsOf(fullScanInterval),
    rate,
    workers,
    reportRetention,
    erasureDeadlineSeconds: secondsOf(erasureDeadline),
  };
}

/** The longest time between two runs, on which the stated worst case rests. Undefined if it is unknown or too long. */
function longestGapOf(schedule: scheduler.ScheduleExpression): number | undefined {
  const { expressionString: text = '', timeZone } = { ...schedule };
  const [, amount, unit = ''] = /^rate\((\d+) (minute|hour|day)s?\)$/.exec(text) ?? [];
  const seconds = Number(amount) * (RATE_UNITS[unit] ?? NaN);
  if (seconds >= HOUR_SECONDS && seconds <= MAX_INTERVAL) return seconds;
  if (!/^cron\(\d+ [\d*,/-]+ (\* \* \?|\? \* \*) \*\)$/.test(text)) return undefined;
  // Scheduler skips a local time that doesn't exist on the day when daylight saving time begins.
  return timeZone === undefined || /UTC|GMT/.test(timeZone.timezoneName) ? DAY_SECONDS : 2 * DAY_SECONDS;
}

function reportBucketProblems({ reportBucket: bucket }: TtlEnforcerProps, region: string): string[] {
  const problems = constructProblems('reportBucket', bucket, 'bucketArn', 'Bucket.fromBucketName()');
  if (!bucket || problems.length > 0 || !surelyDiffer(bucket.env.region, region)) return problems;
  return [
    `reportBucket is in ${bucket.env.region}, but this stack is in ${region}. Use a bucket in the stack's region.`,
  ];
}

function scheduleProblem(schedule: scheduler.ScheduleExpression): string {
  return (
    `schedule is ${show(schedule?.expressionString ?? schedule)}. Use ScheduleExpression.rate() with 1 hour to 6 days, ` +
    "or ScheduleExpression.cron() with only a minute and an hour, such as { minute: '0', hour: '3' }. " +
    'To read less often, raise fullScanInterval.'
  );
}

function secondsOf(duration: Duration): number {
  return Math.ceil(duration.toSeconds({ integral: false }));
}

function durationProblems(prop: string, value: Duration): string[] {
  const given: unknown = value;
  if (!isObject(given) || !('unitLabel' in given)) {
    return [`${prop} is ${show(value)}, but must be a Duration, such as Duration.days(3).`];
  }
  if (value.isUnresolved()) return [`${prop} is a token, but must be known at synthesis. Write the duration itself.`];
  return Number.isFinite(secondsOf(value)) ? [] : [`${prop} is not a number of seconds. Check its amount.`];
}

/** If such a prop were ignored, deletions could start sooner than the user meant. */
function otherWaitProblems(props: TtlEnforcerProps): string[] {
  if (props.waitingPeriod !== undefined) return [];
  return Object.keys(props)
    .filter((name) => name !== 'waitingPeriod' && /^(wait|grace|delay)/i.test(name))
    .filter((name) => misspeltPropProblems('', { [name]: true }, PROPS).length === 0)
    .map((name) => `${name} is not a prop. Did you mean waitingPeriod?`);
}

function countProblems(prop: string, value: number, maximum: number): string[] {
  if (Number.isInteger(value) && value >= 1 && value <= maximum) return [];
  return [`${prop} is ${isToken(value) ? 'a token' : show(value)}. Use a whole number from 1 to ${maximum}.`];
}

function retentionProblems({ reportRetention, reportBucket }: TtlEnforcerProps): string[] {
  if (reportRetention === undefined) return [];
  if (reportBucket)
    return ['reportRetention has no effect on reportBucket. Give that bucket a lifecycle rule instead.'];
  const problems = durationProblems('reportRetention', reportRetention);
  if (problems.length > 0) return problems;
  const seconds = secondsOf(reportRetention);
  return seconds > 0 && seconds % DAY_SECONDS === 0 ? [] : ['reportRetention must be a whole number of days, from 1.'];
}

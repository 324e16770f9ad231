import { getLanguageService, TextDocument } from 'amazon-states-language-service';
import {
  Aspects,
  aws_s3 as s3,
  aws_scheduler as scheduler,
  CfnCondition,
  CfnParameter,
  Duration,
  Fn,
  NestedStack,
  Stack,
  TimeZone,
} from 'aws-cdk-lib';
import { StateMachine } from 'aws-local-stepfunctions';
import { EnforcementMode, FeatureGroupWithTtl, Ttl, TtlEnforcer } from '../../lib';
import { addGroup, newStack, only, readable, resourcesOf, templateOf, warningsOf } from '../support/stacks';
import { resolveResources } from './account';
import { addEnforcer, configOf, enforcerIds, MACHINE } from './construct-support';
import { stackWith } from './scene';

const { REPORT_ONLY } = EnforcementMode;
const { ScheduleExpression } = scheduler;

const definitionsOf = (template: any): string[] =>
  resolveResources(template).flatMap(({ properties }) => properties.DefinitionString ?? []);

test('the logical ids, on which the waiting periods and the reports depend', () => {
  expect(enforcerIds(templateOf(stackWith()))).toMatchSnapshot();
});

test("both definitions pass AWS's validator and the interpreter's", async () => {
  const service = getLanguageService({});
  const problemsIn = (text: string) => {
    const document = TextDocument.create('definition.asl.json', 'asl', 1, text);
    return service.doValidation(document, service.parseJSONDocument(document));
  };
  const definitions = definitionsOf(templateOf(stackWith()));
  expect(definitions).toHaveLength(2);
  for (const definition of definitions) {
    expect(await problemsIn(definition)).toEqual([]);
    expect(await problemsIn(definition.replace('"Next":"', '"Next":"No'))).not.toEqual([]);
    expect(() => new StateMachine(JSON.parse(definition))).not.toThrow();
  }
});

test('the defaults', () => {
  const template = templateOf(stackWith());
  expect(configOf(template)).toMatchSnapshot();
  expect(only(template, 'AWS::Scheduler::Schedule').Properties.ScheduleExpression).toBe('rate(1 day)');
  const bucket = only(template, 'AWS::S3::Bucket');
  expect(bucket.DeletionPolicy).toBe('Retain');
  expect(bucket.Properties.LifecycleConfiguration.Rules).toMatchObject([
    { Prefix: 'work/', ExpirationInDays: 7 },
    { Prefix: 'reports/', ExpirationInDays: 400 },
  ]);
});

test('the first run waits for the groups and for every policy', () => {
  const template = templateOf(stackWith());
  const needed = Object.keys(template.Resources).filter((id) =>
    /^sessions|^Enforcer.*(OnlineAccess|DefaultPolicy)/.test(id),
  );
  expect(needed).toHaveLength(4);
  expect(only(template, MACHINE, 'EnforcerRun').DependsOn).toContainEqual(
    expect.stringMatching(/^EnforcerWorkflowAccess/),
  );
  expect(only(template, 'AWS::Scheduler::Schedule').DependsOn).toEqual(expect.arrayContaining(needed));
});

test('the alarm fires on findings, on failed executions of either state machine, and on a missed run', () => {
  const template = templateOf(stackWith());
  const alarms = ['AWS::CloudWatch::Alarm', 'AWS::CloudWatch::CompositeAlarm'].flatMap((type) =>
    resourcesOf(template, type),
  );
  const describe = ({ Metrics, ...rest }: any) => ({
    ...rest,
    Metrics: Metrics?.map(
      ({ Expression, MetricStat: { Metric } = {} as any }: any) =>
        Expression ?? `${Metric.MetricName} of ${Metric.Dimensions[0].Value}`,
    ),
  });
  expect(alarms.map(({ Properties }) => describe(readable(Properties)))).toMatchSnapshot();
});

test("metricFindings() is the metric of the enforcer's own alarm, and takes a user's options", () => {
  const stack = newStack();
  const enforcer = addEnforcer(stack);
  const metric = enforcer.metricFindings({ period: Duration.hours(1) });
  metric.createAlarm(stack, 'Mine', { threshold: 5, evaluationPeriods: 1 });

  const alarm = (id: string) => only(templateOf(stack), 'AWS::CloudWatch::Alarm', id).Properties;
  const { Namespace, Dimensions } = alarm('EnforcerMonitoringFindings');
  expect(alarm('Mine')).toMatchObject({
    Namespace,
    Dimensions,
    MetricName: 'Findings',
    Statistic: 'Sum',
    Period: 3_600,
  });
});

test('each cause notifies by itself, so a missed run cannot hide the warning about deletions', () => {
  const stack = newStack();
  addEnforcer(stack).alarm.addAlarmAction({ bind: () => ({ alarmActionArn: 'topic' }) });
  const actions = resourcesOf(templateOf(stack), 'AWS::CloudWatch::Alarm').map(
    ({ Properties }) => Properties.AlarmActions,
  );
  expect(actions).toEqual([['topic'], ['topic'], ['topic']]);
});

test.each([
  [ScheduleExpression.rate(Duration.hours(1)), 1, 3],
  [ScheduleExpression.rate(Duration.days(6)), 144, 168],
  [ScheduleExpression.cron({ minute: '30', hour: '3,15' }), 24, 36],
  [ScheduleExpression.cron({ minute: '30', hour: '2', timeZone: TimeZone.EUROPE_BERLIN }), 48, 72],
])('the schedule %j has at most %i hours between runs, and a run is missed after %i', (schedule, gap, missed) => {
  const template = templateOf(stackWith({ schedule }));
  expect(configOf(template).intervalSeconds).toBe(gap * 3_600);
  expect(only(template, 'AWS::CloudWatch::Alarm', 'EnforcerMonitoringMissed').Properties.EvaluationPeriods).toBe(
    missed,
  );
});

test('groups can be in nested stacks, can be added by an aspect, and can have any text in their path', () => {
  const stack = newStack();
  const enforcer = addEnforcer(stack);
  const nested = new NestedStack(new NestedStack(stack, 'Outer'), 'Inner');
  addGroup(nested, { featureGroupName: 'inner' }, 'Say "hi" \\ $');
  Aspects.of(stack).add({ visit: (node) => node instanceof FeatureGroupWithTtl && enforcer.addFeatureGroup(node) });
  expect(configOf(templateOf(stack)).targets).toMatchObject([
    { name: 'inner', path: 'Shop/Outer/Inner/Say "hi" \\ $' },
  ]);
});

test('an enforcer with no target gives a warning', () => {
  expect(warningsOf(stackWith({ targets: [], topic: {} }))).toEqual([expect.stringContaining('enforcerHasNoTargets')]);
  expect(warningsOf(stackWith({ topic: {} }))).toEqual([]);
});

describe('refused at synthesis', () => {
  test.each([
    [{ mode: undefined }, 'mode is missing. Use one of EnforcementMode.REPORT_ONLY, EnforcementMode.ENFORCE.'],
    [{ mode: 'enforce' }, 'mode is "enforce"'],
    [{ schedule: 'daily' }, 'schedule is "daily"'],
    [{ schedule: ScheduleExpression.rate(Duration.days(7)) }, 'with 1 hour to 6 days'],
    [{ schedule: ScheduleExpression.rate(Duration.minutes(59)) }, 'with 1 hour to 6 days'],
    [{ schedule: ScheduleExpression.cron({ minute: '0', hour: '0', weekDay: 'MON' }) }, 'only a minute and an hour'],
    [{ schedule: ScheduleExpression.cron({ hour: '3' }) }, 'only a minute and an hour'],
    [{ schedule: ScheduleExpression.at(new Date(0)) }, 'schedule is "at('],
    [{ waitingPeriod: 3 }, 'waitingPeriod is 3, but must be a Duration'],
    [{ waitingPeriod: Duration.days(NaN) }, 'waitingPeriod is not a number of seconds'],
    [{ fullScanInterval: Ttl.days(7) }, 'must be a Duration'],
    [{ waitingPeriodDays: 30 }, 'Did you mean waitingPeriod?'],
    [{ waitPeriod: Duration.days(14) }, 'waitPeriod is not a prop. Did you mean waitingPeriod?'],
    [{ gracePeriod: Duration.days(14) }, 'Did you mean waitingPeriod?'],
    [{ rate: 0 }, 'rate is 0. Use a whole number from 1 to 10000.'],
    [{ workers: 41 }, 'workers is 41. Use a whole number from 1 to 40.'],
    [{ reportBucket: 'audit' }, 'Bucket.fromBucketName()'],
    [{ reportRetention: Duration.hours(36) }, 'a whole number of days'],
  ])('%j', (props, message) => {
    expect(() => addEnforcer(newStack(), props)).toThrow(message);
  });

  test('a report bucket in another region', () => {
    const stack = newStack({ env: { region: 'us-east-1' } });
    const reportBucket = s3.Bucket.fromBucketAttributes(stack, 'Audit', { bucketName: 'audit', region: 'eu-west-1' });
    expect(() => addEnforcer(stack, { reportBucket })).toThrow(
      'reportBucket is in eu-west-1, but this stack is in us-east-1',
    );
  });

  const ARN = 'arn:aws:sagemaker:eu-west-1:111111111111:feature-group/g';
  const cases: [string, (stack: Stack, enforcer: TtlEnforcer) => unknown, string][] = [
    ['no props', (stack) => new TtlEnforcer(stack, 'Bare', undefined as any), 'Shop/Bare: mode is missing'],
    [
      'a waiting period that is a parameter',
      (stack) =>
        addEnforcer(
          stack,
          { waitingPeriod: Duration.days(new CfnParameter(stack, 'P', { type: 'Number' }).valueAsNumber) },
          'Other',
        ),
      'is a token',
    ],
    [
      'a name in place of a group',
      (_, enforcer) => enforcer.addFeatureGroup('sessions' as any),
      'fromFeatureGroupName()',
    ],
    [
      'a target twice, under another reference',
      (stack, enforcer) => {
        enforcer.addFeatureGroup(addGroup(stack, { featureGroupName: 'g' }));
        enforcer.addFeatureGroup(FeatureGroupWithTtl.fromFeatureGroupName(stack, 'Again', 'g'));
      },
      'Shop/Again was already added to this enforcer, as Shop/Sessions',
    ],
    [
      'a target in two enforcers',
      (stack, enforcer) => {
        const group = addGroup(stack);
        [enforcer, addEnforcer(stack, { mode: REPORT_ONLY }, 'Second')].forEach((one) => one.addFeatureGroup(group));
      },
      'already added to Shop/Enforcer',
    ],
    [
      'another account',
      (stack, enforcer) => enforcer.addFeatureGroup(FeatureGroupWithTtl.fromFeatureGroupArn(stack, 'G', ARN)),
      'is in account 111111111111',
    ],
    [
      'another region',
      (stack, enforcer) => enforcer.addFeatureGroup(FeatureGroupWithTtl.fromFeatureGroupArn(stack, 'G', ARN)),
      'is in region eu-west-1',
    ],
    [
      'a group in a sibling stack',
      (stack, enforcer) => enforcer.addFeatureGroup(addGroup(new Stack(stack.node.root, 'Other', { env: stack }))),
      "can't see when that stack is being deployed",
    ],
    [
      "a group in the enforcer's parent stack",
      (stack) => addEnforcer(new NestedStack(stack, 'Nested')).addFeatureGroup(addGroup(stack)),
      'or in a parent of it',
    ],
    [
      'a group in place of a table',
      (stack, enforcer) => enforcer.addTable(addGroup(stack) as any, { ttl: Ttl.days(1) }),
      'Use addFeatureGroup()',
    ],
    [
      'Ttl.none()',
      (stack, enforcer) => enforcer.addFeatureGroup(addGroup(stack, { ttl: Ttl.none() })),
      'has no declared TTL',
    ],
    [
      'an import with no FeatureGroupTtl',
      (stack, enforcer) => enforcer.addFeatureGroup(FeatureGroupWithTtl.fromFeatureGroupName(stack, 'G', 'g')),
      'Shop/G has no declared TTL',
    ],
    [
      'a group under a condition',
      (stack, enforcer) => {
        const group = addGroup(stack);
        enforcer.addFeatureGroup(group);
        (group.node.defaultChild as any).cfnOptions.condition = new CfnCondition(stack, 'IsProd', {
          expression: Fn.conditionEquals(1, 2),
        });
      },
      'exists only under the condition Shop/IsProd',
    ],
  ];
  test.each(cases)('%s', (_, build, message) => {
    const stack = newStack({ env: { account: '123456789012', region: 'us-east-1' } });
    const enforcer = addEnforcer(stack);
    expect(() => [build(stack, enforcer), templateOf(stack)]).toThrow(message);
  });
});

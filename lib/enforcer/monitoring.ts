import { aws_cloudwatch as cloudwatch, Duration } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { METRIC_NAMESPACE, type EnforcerMetric } from '../core/enforcer-protocol';
import { AlarmTopics } from './alarm-topics';
import type { Workflow } from './workflow';

const PERIOD = Duration.minutes(5);
/** The most time that a run gets, beyond the schedule's interval, before it counts as missed. */
const MAX_GRACE_HOURS = 24;

/**
 * Gives each action to its child alarms. A composite alarm acts only when its own state changes, so while a run was
 * missed it would not pass on the warning that deletions will start.
 */
class AnyAlarm extends cloudwatch.CompositeAlarm {
  private readonly topics = new AlarmTopics(this);

  public constructor(
    scope: Construct,
    id: string,
    private readonly children: cloudwatch.Alarm[],
    props: Omit<cloudwatch.CompositeAlarmProps, 'alarmRule'>,
  ) {
    super(scope, id, { ...props, alarmRule: cloudwatch.AlarmRule.anyOf(...children) });
  }

  public override addAlarmAction(...actions: cloudwatch.IAlarmAction[]): void {
    for (const child of this.children) child.addAlarmAction(...this.topics.withAccess(actions));
  }

  public override addOkAction(...actions: cloudwatch.IAlarmAction[]): void {
    super.addOkAction(...this.topics.withAccess(actions));
  }

  public override addInsufficientDataAction(...actions: cloudwatch.IAlarmAction[]): void {
    super.addInsufficientDataAction(...this.topics.withAccess(actions));
  }
}

/** The three alarms of an enforcer, and the one that combines them. */
export class Monitoring extends Construct {
  public readonly alarm: cloudwatch.CompositeAlarm;

  public constructor(
    scope: Construct,
    id: string,
    private readonly workflow: Workflow,
    intervalSeconds: number,
  ) {
    super(scope, id);
    // These two return to OK after about 25 minutes. An alarm that stayed on would not notify of the next finding.
    const onAny = (name: string, metric: cloudwatch.IMetric, alarmDescription: string): cloudwatch.Alarm =>
      new cloudwatch.Alarm(this, name, {
        alarmDescription,
        metric,
        threshold: 1,
        evaluationPeriods: 3,
        datapointsToAlarm: 1,
        treatMissingData: cloudwatch.TreatMissingData.NOT_BREACHING,
      });
    const intervalHours = Math.ceil(intervalSeconds / 3_600);
    const hours = intervalHours + Math.min(MAX_GRACE_HOURS, Math.max(2, Math.ceil(intervalHours / 2)));
    const alarms = [
      onAny(
        'Findings',
        this.metric('Findings'),
        'A run found a problem, repaired drift, or will soon start to delete. Run "feature-ttl report" for details.',
      ),
      onAny('FailedRun', this.failedExecutions(), 'An execution failed, timed out or was stopped.'),
      new cloudwatch.Alarm(this, 'MissedRun', {
        alarmDescription: `No run has finished in ${hours} hours.`,
        metric: this.metric('RunsFinished', { period: Duration.hours(1) }),
        comparisonOperator: cloudwatch.ComparisonOperator.LESS_THAN_THRESHOLD,
        threshold: 1,
        evaluationPeriods: hours,
        treatMissingData: cloudwatch.TreatMissingData.BREACHING,
      }),
    ];
    this.alarm = new AnyAlarm(this, 'Alarm', alarms, {
      // The CDK's default name is the same in two stacks that are made from one app.
      compositeAlarmName: workflow.stateMachine.stateMachineName,
      alarmDescription: 'A TtlEnforcer needs attention. Run "feature-ttl report" to see why.',
    });
  }

  public metric(metricName: EnforcerMetric, options?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return new cloudwatch.Metric({
      namespace: METRIC_NAMESPACE,
      metricName,
      period: PERIOD,
      statistic: 'Sum',
      ...options,
      dimensionsMap: { Enforcer: this.workflow.stateMachine.stateMachineName, ...options?.dimensionsMap },
    }).attachTo(this);
  }

  private failedExecutions(): cloudwatch.MathExpression {
    const metrics = [this.workflow.stateMachine, this.workflow.targetStateMachine].flatMap((machine) => [
      machine.metricFailed(),
      machine.metricTimedOut(),
      machine.metricAborted(),
    ]);
    const usingMetrics = Object.fromEntries(metrics.map((metric, index) => [`m${index}`, metric]));
    const expression = `SUM([${Object.keys(usingMetrics).join(', ')}])`;
    return new cloudwatch.MathExpression({ expression, usingMetrics, period: PERIOD, label: 'Failed executions' });
  }
}

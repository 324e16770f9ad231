import type { aws_s3 as s3, aws_scheduler as scheduler, Duration } from 'aws-cdk-lib';
import type { LambdaOptions } from '../cdk/lambda-options';

/** Whether an enforcer may change anything. */
export enum EnforcementMode {
  /** Checks and reports. Its roles have no permission to change a group, a table or an offline store. */
  REPORT_ONLY = 'REPORT_ONLY',
  /** Also repairs drift and, after the waiting period, deletes data that is past its limit. */
  ENFORCE = 'ENFORCE',
}

/** Properties of a `TtlEnforcer`. `encryptionKey` also encrypts its bucket. */
export interface TtlEnforcerProps extends LambdaOptions {
  /** Whether it only reports, or also repairs and deletes. */
  readonly mode: EnforcementMode;

  /**
   * When it runs: a rate from 1 hour to 6 days, or a cron expression that runs every day.
   *
   * @default ScheduleExpression.rate(Duration.days(1))
   */
  readonly schedule?: scheduler.ScheduleExpression;

  /**
   * The time between the warning about a new or shorter limit and the first deletion by that limit.
   *
   * Even with zero, one run warns and only the next one deletes.
   *
   * @default Duration.days(3)
   */
  readonly waitingPeriod?: Duration;

  /**
   * How often it reads all records or items of a target. In between, it reads only those that pass their limit.
   *
   * A target that has data to delete later is read at least once a week. Every run lists an offline store.
   *
   * @default Duration.days(7)
   */
  readonly fullScanInterval?: Duration;

  /**
   * The most records, or DynamoDB capacity units, a second for each target and all of its workers together.
   *
   * A provisioned group or table always keeps half of its capacity.
   *
   * @default - 1,000 for each table. The online stores together use at most a tenth of the account's quotas: 5,000
   * records read and 1,000 deleted a second
   */
  readonly rate?: number;

  /**
   * How many Lambda invocations can share the work on one target, from 1 to 40.
   *
   * @default 8
   */
  readonly workers?: number;

  /**
   * The bucket for the reports, which are written below `reports/`, and the receipts, below `receipts/`. It must be in
   * the enforcer's region. You decide how long it keeps them.
   *
   * @default - the enforcer's own bucket, which stays when the enforcer is removed
   */
  readonly reportBucket?: s3.IBucket;

  /**
   * How long the enforcer's own bucket keeps reports and receipts, in whole days.
   *
   * @default Duration.days(400)
   */
  readonly reportRetention?: Duration;

  /**
   * The time within which an erasure request has to be complete, counted from when it was written to S3.
   *
   * A request that will take longer is a finding as soon as that is known.
   *
   * @default Duration.days(30)
   */
  readonly erasureDeadline?: Duration;
}

import {
  Aspects,
  Stack,
  Token,
  type aws_cloudwatch as cloudwatch,
  type aws_dynamodb as dynamodb,
  type aws_iam as iam,
  type aws_s3 as s3,
  type aws_sagemaker as sagemaker,
  type aws_sns as sns,
  type aws_stepfunctions as sfn,
  type CfnResource,
} from 'aws-cdk-lib';
import { Construct, type IConstruct } from 'constructs';
import { enforcementOf, markEnforced } from '../cdk/enforcement';
import { injectProps } from '../cdk/inject-props';
import type { PrebuiltFunction } from '../cdk/prebuilt-function';
import { exemptionOf, promiseFor } from '../cdk/promises';
import { isToken } from '../cdk/tokens';
import { warn } from '../cdk/warn';
import type { EnforcerConfig, EnforcerTarget } from '../core/enforcer-config';
import { refuseProblems, show } from '../core/problems';
import { declaredName } from '../feature-group/identity';
import { findTtlOwner } from '../feature-group/ttl-owners';
import { recordDeployedLimits } from './deployed-limits';
import { erasedGroup, erasedTable, type ErasedResource } from './erasure-targets';
import { Erasures } from './erasures';
import { Functions } from './functions';
import { allowMessages, topicProblems } from './message-topic';
import { Monitoring } from './monitoring';
import { offlineTarget, type EnforcedFeatureGroupOptions, type OfflineAccess } from './offline-target';
import { OfflineWorkGroup } from './offline-work-group';
import { onlineTarget } from './online-target';
import { EnforcementMode, type TtlEnforcerProps } from './props';
import { readSettings, type Settings } from './settings';
import { Storage } from './storage';
import type { EnforcedTableOptions } from './table-options';
import { addTableProblems, validateTable } from './table-rules';
import { tableTarget } from './table-target';
import { claimProblems, conditionProblems, environmentProblems, stackProblems, type Target } from './target';
import { Workflow } from './workflow';

/**
 * Keeps declared TTLs true on a schedule: it finds drift and data that is past its limit, and writes reports.
 *
 * In `ENFORCE` mode it also repairs the drift and deletes that data. A new or shorter limit is announced first, and
 * deletes only after the waiting period. On request, it erases people from the targets that have `subjects`. Removing
 * the enforcer deletes no data and keeps its reports.
 *
 * @example
 * declare const sessions: FeatureGroupWithTtl;
 * declare const carts: TableWithTtl;
 * declare const onCall: sns.Topic;
 *
 * const enforcer = new TtlEnforcer(this, 'Enforcer', { mode: EnforcementMode.REPORT_ONLY });
 * enforcer.addFeatureGroup(sessions);
 * enforcer.addTable(carts, { ttl: Ttl.days(30), fromAttribute: 'updated_at', items: TableItems.all() });
 * enforcer.notify(onCall);
 */
export class TtlEnforcer extends Construct {
  /** Identifies this class to property injectors. */
  public static readonly PROPERTY_INJECTION_ID: string = 'cdk-feature-store-ttl.TtlEnforcer';

  /** Fires when a run finds a problem, sets a changed TTL back, warns that deletions will start, fails or is missed. */
  public readonly alarm: cloudwatch.CompositeAlarm;

  /** Holds one JSON report for each target and run, below `reports/`. */
  public readonly reportBucket: s3.IBucket;

  /** The bucket to which erasure requests are written, below `erasure/requests/`. */
  public readonly requestBucketName: string;

  /** Each execution is one run. You can start one at any time, with any input. */
  public readonly stateMachine: sfn.IStateMachine;

  private readonly props: TtlEnforcerProps;
  private readonly settings: Settings;
  private readonly storage: Storage;
  private readonly workflow: Workflow;
  private readonly monitoring: Monitoring;
  private readonly functions: Functions;
  private readonly erasures: Erasures;
  private readonly targets: Target[] = [];
  private readonly topicArns = new Set<string>();
  /** The targets as its own stage was synthesized. Some CDK versions render them again later, but write no template. */
  private deployed?: readonly EnforcerTarget[];
  private workGroup?: OfflineWorkGroup;
  /** Imported groups whose `FeatureGroupTtl` may still be declared. */
  private groupsWithoutTtl: sagemaker.IFeatureGroupRef[] = [];
  private readonly groupsWithSubjects = new Set<sagemaker.IFeatureGroupRef>();

  public constructor(scope: Construct, id: string, props: TtlEnforcerProps) {
    super(scope, id);
    this.props = injectProps(TtlEnforcer.PROPERTY_INJECTION_ID, { ...props }, { scope, id });
    this.settings = readSettings(this.node.path, Stack.of(this).region, this.props);
    this.storage = new Storage(this, 'Storage', this.props, this.settings.reportRetention);
    this.workflow = new Workflow(this, 'Workflow', this.settings.schedule, () => this.config());
    this.monitoring = new Monitoring(this, 'Monitoring', this.workflow, this.settings.intervalSeconds);
    this.functions = new Functions(this, this.props, this.storage, this.workflow);
    this.erasures = new Erasures(this, this.settings, this.storage, () => this.functions.for('erasure'));
    const [handler, { stateMachineName }] = [this.functions.for('online'), this.workflow.stateMachine];
    const limits = recordDeployedLimits(this, 'Limits', handler, this.storage, stateMachineName, () => this.config());
    // That resource publishes the metric that keeps this alarm from firing before the first run.
    this.monitoring.missedRun.node.addDependency(limits, this.workflow.schedule);
    this.alarm = this.monitoring.alarm;
    this.reportBucket = this.storage.reportBucket;
    this.stateMachine = this.workflow.stateMachine;
    this.requestBucketName = this.storage.workBucket.bucketName;

    Aspects.of(this).add({ visit: (node) => node === this && this.addOnlineStores() });
    this.node.addValidation({ validate: () => this.finalProblems() });
  }

  /** The roles of its functions so far, for key policies and bucket policies that have to name them. */
  public get roles(): iam.IRole[] {
    return this.functions.roles;
  }

  /**
   * Looks after a group's online store, its offline store, or both: each that has a limit.
   *
   * The online limit is the `ttl` of its `FeatureGroupWithTtl`, or of its `FeatureGroupTtl`. The offline limit is its
   * `offlineStore.ttl`, or `offlineTtl`.
   */
  public addFeatureGroup(featureGroup: sagemaker.IFeatureGroupRef, options: EnforcedFeatureGroupOptions = {}): void {
    if (!featureGroup?.featureGroupRef) {
      const fix = 'Import an existing one with FeatureGroupWithTtl.fromFeatureGroupName().';
      refuseProblems(this.node.path, [`featureGroup is ${show(featureGroup)}, but must be a feature group. ${fix}`]);
    }
    refuseProblems(this.node.path, environmentProblems(featureGroup, Stack.of(this)));
    const offline = offlineTarget(this, featureGroup, options, this.isEnforcing);
    this.groupsWithoutTtl.push(featureGroup);
    this.addOnlineStores();
    if (offline) this.add(offline);
    offline?.onAccessKnown((access) => this.allow(this.functions.for('offline'), access, featureGroup));
    const { subjects } = options;
    if (!subjects) return;
    this.groupsWithSubjects.add(featureGroup);
    this.addSubjects(erasedGroup(this, featureGroup, { ...subjects }, this.isEnforcing), featureGroup);
  }

  /**
   * Looks after a DynamoDB table: a `Table`, a `TableV2` or an import. For a `ttl`, the table's TTL has to be on.
   *
   * It finds the selected items that will not expire within the limit. In `ENFORCE` mode, which needs `items`, it sets or
   * shortens their expiry, and DynamoDB then deletes them. Add a global table to one enforcer only.
   */
  public addTable(table: dynamodb.ITable, options: EnforcedTableOptions): void {
    const stack = Stack.of(this);
    refuseProblems(this.node.path, addTableProblems(stack, table, options));
    const { ttl, subjects } = options;
    if (ttl) {
      const target = tableTarget(stack, table, { ...options, ttl }, this.isEnforcing);
      this.add(target);
      validateTable(this, target);
    }
    if (subjects) this.addSubjects(erasedTable(stack, table, { ...subjects }, this.isEnforcing));
  }

  /**
   * Lets `grantee` submit erasure requests, and nothing else. It can't read, replace or delete one, so each of its
   * `PutObject` calls needs `If-None-Match: *`.
   */
  public grantRequestErasure(grantee: iam.IGrantable): iam.Grant {
    return this.erasures.grantRequest(grantee);
  }

  /**
   * Sends `topic` a plain message after each run that has news of TTLs or of erasures, and tells it when no run has
   * finished for too long.
   *
   * A waiting period then starts only when SNS has accepted its notice. The message attribute `severity` is
   * `action-needed` or `information`.
   */
  public notify(topic: sns.ITopic): void {
    refuseProblems(this.node.path, topicProblems(topic, Stack.of(this)));
    if (this.topicArns.has(topic.topicArn)) return;
    this.topicArns.add(topic.topicArn);
    allowMessages(this, topic, (permissions) => this.functions.for('online').policies.add(permissions));
    this.monitoring.reportMissedRunsTo(topic);
  }

  /** The number of findings that need attention, over all targets. A sum over 5 minutes by default. */
  public metricFindings(options?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return this.monitoring.metric('Findings', options);
  }

  private get isEnforcing(): boolean {
    return this.settings.mode === EnforcementMode.ENFORCE;
  }

  private addSubjects(resource: ErasedResource, group?: sagemaker.IFeatureGroupRef): void {
    const handler = this.erasures.add(resource);
    resource.onAccessKnown((access) => this.allow(handler, access, group));
  }

  private allow({ policies }: PrebuiltFunction, access: OfflineAccess, group?: sagemaker.IFeatureGroupRef): void {
    policies.add(access.permissions);
    if (!access.needsWorkGroup || !group) return;
    this.workGroup ??= new OfflineWorkGroup(this, 'WorkGroup', isToken(declaredName(group)));
    // The first function ends the work on a target whose own function has failed, or that was removed.
    this.workGroup.allow(policies, this.functions.for('online').policies);
  }

  private addOnlineStores(): void {
    const groups = this.groupsWithoutTtl.splice(0);
    for (const group of groups) {
      const owner = findTtlOwner(group);
      if (!owner || owner.ttl.isNone) this.groupsWithoutTtl.push(group);
      else this.add(onlineTarget(group, owner, this.isEnforcing));
    }
  }

  private add(target: Target): void {
    refuseProblems(this.node.path, stackProblems(target, Stack.of(this)));
    refuseProblems(this.node.path, claimProblems(this, target));
    this.targets.push(target);
    this.functions.for(target.store).policies.add(target.permissions);
    // A schedule with a rate starts its first run at once.
    if (target.declaredBy) this.workflow.schedule.node.addDependency(target.declaredBy);
    const { mode, intervalSeconds, fullScanIntervalSeconds } = this.settings;
    const { ttl, storeSettings } = target;
    const index = this.targets.length - 1;
    const enforcement = {
      ...{ enforcer: this, mode, ttl, storeSettings },
      intervals: { intervalSeconds, fullScanIntervalSeconds },
      deployedPromise: () => (this.deployed ? this.deployed[index]?.promiseSeconds : null),
    };
    for (const construct of constructsOf(target)) markEnforced(construct, target.store, enforcement);
  }

  private finalProblems(): string[] {
    this.deployed = this.targets.map(deployedTarget);
    if (this.targets.length + this.erasures.resources.length === 0) {
      warn(this, 'enforcerHasNoTargets', 'This enforcer checks nothing. Call addFeatureGroup() or addTable() on it.');
    }
    if (this.isEnforcing && this.topicArns.size === 0 && !this.monitoring.hasAlarmAction) {
      warn(
        this,
        'enforcerTellsNobody',
        'This enforcer deletes data, but nobody gets its notice of deletions or its findings. Call notify() with an SNS ' +
          'topic, or add an action to its alarm.',
      );
    }
    const stateMachine = this.workflow.stateMachine.node.defaultChild as CfnResource;
    const problems = [
      ...this.groupsWithoutTtl
        .filter((group) => !enforcementOf(group, 'offline') && !this.groupsWithSubjects.has(group))
        .map(
          ({ node }) =>
            `${node.path} has no declared TTL to enforce. Give it a ttl other than Ttl.none(), with a FeatureGroupTtl ` +
            "if it was made elsewhere, or an offlineTtl, or don't add it. The enforcer never takes its limit from the live group.",
        ),
      ...[...this.targets, ...this.erasures.resources].flatMap((target) => conditionProblems(target, stateMachine)),
      ...this.erasures.problems,
    ];
    return [...new Set(problems)];
  }

  private config(): EnforcerConfig {
    const { mode, intervalSeconds, waitingPeriodSeconds, fullScanIntervalSeconds, rate, workers } = this.settings;
    return {
      formatVersion: 1,
      mode,
      stackId: Stack.of(this).stackId,
      intervalSeconds,
      waitingPeriodSeconds,
      fullScanIntervalSeconds,
      rate,
      sharesQuotas: this.props.rate === undefined,
      workers,
      workBucket: this.storage.workBucket.bucketName,
      reportBucket: this.reportBucket.bucketName,
      workGroup: this.workGroup?.name,
      topics: this.topicArns.size > 0 ? [...this.topicArns] : undefined,
      functions: this.functions.arnsByStore,
      targets: this.targets.map(deployedTarget),
      erasure: this.erasures.config,
    };
  }
}

/** All that stand for a target in the app. */
function constructsOf({ resource, cfnResource, declaredBy }: Target): IConstruct[] {
  return [resource, cfnResource, declaredBy].filter((construct) => construct !== undefined);
}

function deployedTarget(target: Target): EnforcerTarget {
  const { store, name, resource, ttl, fromAttribute, convert, items, allowGlobalTable } = target;
  // A token goes inside a JSON string, so that the definition is JSON whatever value the parameter gets.
  const Value = isToken(ttl.amount) ? Token.asString(ttl.amount) : ttl.amount;
  // An import has no resource, so the construct that declares its limit stands for it.
  const exemption = exemptionOf(target.cfnResource ?? target.declaredBy ?? resource);
  return {
    store,
    name,
    path: resource.node.path,
    ttl: { Unit: ttl.unit, Value },
    fromAttribute,
    convert,
    items,
    allowGlobalTable,
    promiseSeconds: exemption === undefined ? promiseFor(constructsOf(target), store) : undefined,
    exemption,
  };
}

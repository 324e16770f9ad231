import {
  ArnFormat,
  aws_iam as iam,
  aws_scheduler as scheduler,
  aws_scheduler_targets as targets,
  aws_stepfunctions as sfn,
  Duration,
  Lazy,
  Stack,
} from 'aws-cdk-lib';
import { Construct } from 'constructs';
import type { PrebuiltFunction } from '../cdk/prebuilt-function';
import { RolePolicies } from '../cdk/role-policies';
import type { EnforcerConfig } from '../core/enforcer-config';
import { runDefinition, targetDefinition } from './definitions';
import { whenEncrypted } from './state-machine-key';

/** The rule through which Step Functions learns that a child execution has ended. It creates the rule itself. */
const CHILD_EXECUTION_RULE = 'StepFunctionsGetEventsForStepFunctionsExecutionRule';

/** An enforcer's schedule and its two state machines. */
export class Workflow extends Construct {
  public readonly stateMachine: sfn.StateMachine;
  public readonly targetStateMachine: sfn.StateMachine;
  public readonly schedule: scheduler.Schedule;

  private readonly policies: RolePolicies;

  /** `config` is called at synthesis, when all targets are known. */
  public constructor(
    scope: Construct,
    id: string,
    schedule: scheduler.ScheduleExpression,
    config: () => EnforcerConfig,
  ) {
    super(scope, id);
    const stack = Stack.of(this);
    const role = this.serviceRole('Role', 'states.amazonaws.com');
    const stateMachine = (name: string, definition: () => object): sfn.StateMachine =>
      new sfn.StateMachine(scope, name, {
        role,
        definitionBody: sfn.DefinitionBody.fromString(
          Lazy.uncachedString({ produce: () => stack.toJsonString(definition()) }),
        ),
      });
    // CloudFormation names a state machine after its logical id, and that name is the enforcer's name in reports.
    this.targetStateMachine = stateMachine('Target', () => targetDefinition(stack.partition));
    const { stateMachineArn: targetArn } = this.targetStateMachine;
    this.stateMachine = stateMachine('Run', () => runDefinition(config(), stack.partition, targetArn));

    this.policies = new RolePolicies(this, 'Access', { role, isShared: false, inlineSize: 9_000 });
    this.policies.add([
      { actions: ['states:StartExecution'], resources: [targetArn] },
      {
        actions: ['states:DescribeExecution', 'states:StopExecution'],
        resources: [executionsOf(this.targetStateMachine)],
      },
      {
        actions: ['events:DescribeRule', 'events:PutRule', 'events:PutTargets'],
        resources: [stack.formatArn({ service: 'events', resource: 'rule', resourceName: CHILD_EXECUTION_RULE })],
      },
    ]);

    // Step Functions checks that the role may create its rule when the state machine is created.
    this.stateMachine.node.addDependency(this.policies);

    this.schedule = new scheduler.Schedule(this, 'Schedule', {
      description: 'Starts a TtlEnforcer',
      schedule,
      target: new targets.StepFunctionsStartExecution(this.stateMachine, {
        role: this.serviceRole('ScheduleRole', 'scheduler.amazonaws.com'),
        // By default a start is retried for a day, and could then meet the next one.
        maxEventAge: Duration.hours(1),
      }),
    });
    this.schedule.node.addDependency(this.node.findChild('ScheduleRole'));

    // The CDK's own grant works only for a state machine with a fixed name. Ours can't be in the policies above, which
    // the main state machine waits for.
    let keyPolicies: RolePolicies | undefined;
    for (const machine of [this.stateMachine, this.targetStateMachine]) {
      whenEncrypted(machine, (key) => {
        keyPolicies ??= new RolePolicies(this, 'KeyAccess', { role, isShared: false });
        keyPolicies.allow(this.schedule, [{ actions: ['kms:Decrypt', 'kms:GenerateDataKey'], ...key }]);
      });
    }
  }

  /** Lets the state machines invoke a function, and lets it read its targets and see whether it may go on. */
  public addFunction({ function: { functionArn }, policies }: PrebuiltFunction): void {
    this.policies.add([{ actions: ['lambda:InvokeFunction'], resources: [functionArn] }]);
    policies.add([
      { actions: ['states:DescribeStateMachine'], resources: [this.stateMachine.stateMachineArn] },
      { actions: ['states:DescribeExecution'], resources: [executionsOf(this.stateMachine)] },
      { actions: ['cloudformation:DescribeStacks'], resources: [Stack.of(this).stackId] },
    ]);
    whenEncrypted(this.stateMachine, (key) => policies.add([{ actions: ['kms:Decrypt'], ...key }]));
    this.schedule.node.addDependency(policies);
  }

  private serviceRole(id: string, service: string): iam.Role {
    const conditions = { StringEquals: { 'aws:SourceAccount': Stack.of(this).account } };
    return new iam.Role(this, id, { assumedBy: new iam.ServicePrincipal(service, { conditions }) });
  }
}

function executionsOf(stateMachine: sfn.StateMachine): string {
  return Stack.of(stateMachine).formatArn({
    service: 'states',
    resource: 'execution',
    resourceName: `${stateMachine.stateMachineName}:*`,
    arnFormat: ArnFormat.COLON_RESOURCE_NAME,
  });
}

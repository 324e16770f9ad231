import { DescribeStacksCommand, type CloudFormationClient } from '@aws-sdk/client-cloudformation';
import { DescribeExecutionCommand, DescribeStateMachineCommand, type SFNClient } from '@aws-sdk/client-sfn';
import { configIn, type EnforcerConfig } from '../../core/enforcer-config';
import type { Finding } from '../../core/finding';
import { ignoring, SafeError } from '../../engine/errors';
import { runFinding } from '../../engine/rules';

/** The statuses in which the deployed template is the one that the stack's resources follow. */
const SETTLED = /^(CREATE|UPDATE|UPDATE_ROLLBACK|IMPORT|IMPORT_ROLLBACK)_COMPLETE$/;

/** What is deployed and running now, which may differ from when a run started. Nothing here is cached. */
export class Deployment {
  public constructor(
    private readonly stepFunctions: SFNClient,
    private readonly cloudFormation: CloudFormationClient,
  ) {}

  public async config(stateMachineArn: string): Promise<EnforcerConfig> {
    const { definition = '{}' } = await this.stepFunctions.send(new DescribeStateMachineCommand({ stateMachineArn }));
    const config = configIn(JSON.parse(definition));
    if (config?.formatVersion === 1) return config;
    throw new SafeError('UnreadableTargets', 'The state machine has no list of targets.');
  }

  /** Why nothing may be changed now. Undefined if the stack is neither being deployed nor stuck. */
  public async stackFinding({ stackId: StackName }: EnforcerConfig): Promise<Finding | undefined> {
    const { Stacks } = await this.cloudFormation.send(new DescribeStacksCommand({ StackName }));
    const status = Stacks?.[0]?.StackStatus ?? 'missing';
    if (SETTLED.test(status)) return undefined;
    return status.endsWith('_IN_PROGRESS')
      ? runFinding('stack-busy', { status })
      : runFinding('stack-stuck', { status });
  }

  public async isRunning(executionArn: string): Promise<boolean> {
    const request = new DescribeExecutionCommand({ executionArn });
    // Step Functions forgets an execution 90 days after it ends.
    return (await this.stepFunctions.send(request).catch(ignoring('ExecutionDoesNotExist')))?.status === 'RUNNING';
  }
}

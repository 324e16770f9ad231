import { OWN } from '../audit/account';
import type { Scene } from '../enforcer/scene';
import { awsError } from '../support/in-process';

/** The account of a scene, which has a real enforcer, as the command sees it. */
export class EnforcedAccount {
  readonly account = OWN;
  readonly region = 'us-east-1';
  readonly denied = new Set<string>();
  /** The template of the stack Shop. */
  template: object = {};

  constructor(readonly scene: Scene) {}

  call(service: string, operation: string, input: any): unknown {
    if (this.denied.has(operation)) throw awsError('AccessDenied', 403);
    const { s3, store, resources, stackStatus: StackStatus } = this.scene;
    if (service === 'S3') return s3.call(operation, input);
    if (service.startsWith('SageMaker')) return store.call(operation, input);
    const machines = resources.filter(({ type }) => type.endsWith('::StateMachine'));
    const answers: Record<string, () => unknown> = {
      ListStateMachines: () => ({
        stateMachines: machines.map(({ physicalId: name }) => ({ name, stateMachineArn: name })),
      }),
      DescribeStateMachine: () => ({
        definition: machines.find((one) => one.physicalId === input.stateMachineArn)!.properties.DefinitionString,
      }),
      DescribeStacks: () => ({ Stacks: [{ StackName: 'Shop', StackStatus }] }),
      GetTemplate: () => ({ TemplateBody: JSON.stringify(this.template) }),
      DescribeStackResources: () => ({
        StackResources: resources.map(({ logicalId, physicalId, type }) => ({
          StackName: 'Shop',
          LogicalResourceId: logicalId,
          PhysicalResourceId: physicalId,
          ResourceType: type,
        })),
      }),
    };
    return answers[operation]();
  }
}

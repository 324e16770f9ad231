import type { aws_stepfunctions as sfn } from 'aws-cdk-lib';
import { afterAspects } from '../cdk/after-aspects';
import type { Permission } from '../cdk/role-policies';

type Encryption = sfn.CfnStateMachine.EncryptionConfigurationProperty;

/** Calls `allow` if a property injector or an aspect gives `machine` a key. The key is limited to that machine's data. */
export function whenEncrypted(machine: sfn.StateMachine, allow: (key: Omit<Permission, 'actions'>) => void): void {
  const { stack, stateMachineArn, node } = machine;
  const resource = node.defaultChild as sfn.CfnStateMachine;
  afterAspects(resource, () => {
    const keyId = (resource.encryptionConfiguration as Encryption | undefined)?.kmsKeyId;
    if (keyId === undefined) return;
    // Step Functions takes a key's id or alias too, but a policy can name only its ARN.
    const isArn = /:key\/|"Arn"/.test(JSON.stringify(stack.resolve(keyId)));
    allow({
      resources: [isArn ? keyId : stack.formatArn({ service: 'kms', account: '*', resource: 'key/*' })],
      conditions: { StringEquals: { 'kms:EncryptionContext:aws:states:stateMachineArn': stateMachineArn } },
    });
  });
}

import { Annotations, aws_iam as iam, aws_kms as kms, RemovalPolicy } from 'aws-cdk-lib';
import { acknowledge, addGroup, newStack, refusalsOf, warningsOf } from '../support/stacks';

const { DESTROY, RETAIN } = RemovalPolicy;

test.each([
  ['online', DESTROY, undefined, 1],
  ['online', DESTROY, DESTROY, 0],
  ['online', RETAIN, undefined, 0],
  ['offline', DESTROY, DESTROY, 1],
  ['offline', RETAIN, undefined, 0],
])('an %s key under %s and a group under %s give %d errors', (store, keyPolicy, removalPolicy, count) => {
  const stack = newStack();
  const encryptionKey = new kms.Key(stack, 'Key', { removalPolicy: keyPolicy });
  addGroup(stack, { removalPolicy, ...(store === 'online' ? { encryptionKey } : { offlineStore: { encryptionKey } }) });
  expect(refusalsOf(stack)).toEqual(Array(count).fill(expect.stringContaining('would then be unreadable')));
  acknowledge(stack, 'keyNotRetained');
  expect(refusalsOf(stack)).toEqual([]);
});

test.each([
  ['lambda', false, 1],
  ['lambda', true, 0],
  ['sagemaker', false, 0],
])('an offline role that trusts %s, acknowledged %s, gives %d warnings', (service, isAcknowledged, count) => {
  const stack = newStack();
  addGroup(stack, {
    offlineStore: {
      role: new iam.Role(stack, 'Role', { assumedBy: new iam.ServicePrincipal(`${service}.amazonaws.com`) }),
    },
  });
  if (isAcknowledged) Annotations.of(stack).acknowledgeWarning('cdk-feature-store-ttl:roleNotTrusting');
  expect(warningsOf(stack)).toEqual(Array(count).fill(expect.stringContaining("doesn't trust sagemaker")));
});

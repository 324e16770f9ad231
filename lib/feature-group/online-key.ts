import { aws_kms as kms, type aws_sagemaker as sagemaker } from 'aws-cdk-lib';
import { referencedBy } from '../cdk/stacks';
import { isToken } from '../cdk/tokens';
import { warn } from '../cdk/warn';
import { findCfnGroup } from './identity';

const IMPORTED_KEY_ID = 'OnlineStoreKey';
const KEY_ARN = /^arn:.+:kms:.+:key\//;
const KEY_ID = /^(mrk-[\da-f]{32}|[\da-f-]{36})$/i;

interface OnlineStoreConfig {
  readonly SecurityConfig?: { readonly KmsKeyId?: unknown };
}

/** The key that a `CfnFeatureGroup` declares for its online store. Warns if it has one that a policy can't name. */
export function onlineKeyOf(group: sagemaker.IFeatureGroupRef): kms.IKey | undefined {
  const cfnGroup = findCfnGroup(group);
  const config = cfnGroup?.onlineStoreConfig as OnlineStoreConfig | undefined;
  const keyId = config?.SecurityConfig?.KmsKeyId;
  if (!cfnGroup || (keyId === undefined && !isToken(config) && !isToken(config?.SecurityConfig))) return undefined;

  const key = typeof keyId === 'string' ? findKey(cfnGroup, keyId) : undefined;
  if (!key) {
    warn(
      group,
      'grantWithoutKey',
      "The ARN of the online store's key is not known at synthesis, so grants don't include kms:Decrypt. Pass " +
        'encryptionKey to FeatureGroupGrants.fromFeatureGroup().',
    );
  }
  return key;
}

function findKey(cfnGroup: sagemaker.CfnFeatureGroup, keyId: string): kms.IKey | undefined {
  const importKey = (arn: string): kms.IKey =>
    (cfnGroup.node.tryFindChild(IMPORTED_KEY_ID) as kms.IKey | undefined) ??
    kms.Key.fromKeyArn(cfnGroup, IMPORTED_KEY_ID, arn);
  if (KEY_ARN.test(keyId)) return importKey(keyId);
  if (KEY_ID.test(keyId)) {
    return importKey(cfnGroup.stack.formatArn({ service: 'kms', resource: 'key', resourceName: keyId }));
  }

  const target = referencedBy<kms.CfnKey>(keyId, 'AWS::KMS::Key');
  if (!target) return undefined;
  // The `Key` around the resource, if there is one, can also update the key's policy.
  const { scope } = target.node;
  const isKey = scope?.node.defaultChild === target && 'grantDecrypt' in scope;
  return isKey ? (scope as kms.IKey) : importKey(target.attrArn);
}

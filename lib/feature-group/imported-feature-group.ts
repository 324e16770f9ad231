import { Arn, ArnFormat, type ArnComponents, type aws_kms as kms } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { isToken } from '../cdk/tokens';
import { parseGroupArn } from '../core/group-arn';
import { misspeltPropProblems } from '../core/misspelt-props';
import { nameProblems } from '../core/names';
import { refuseProblems, show } from '../core/problems';
import { FeatureGroupBase } from './feature-group-base';
import { FeatureGroupGrants } from './grants';
import { groupArn } from './identity';
import { offlineStoreProblems } from './offline-access';
import { checkOfflineStores } from './offline-store-checks';
import { recordOfflineStore } from './offline-ttl';
import type { FeatureGroupAttributes } from './props';
import type { Throughput } from './throughput';

const ATTRIBUTES: readonly (keyof FeatureGroupAttributes)[] = [
  'featureGroupName',
  'featureGroupArn',
  'encryptionKey',
  'offlineStore',
  'throughput',
];

/** A group that was created elsewhere. It adds nothing to the template. */
export class ImportedFeatureGroup extends FeatureGroupBase {
  public readonly featureGroupName: string;
  public readonly featureGroupArn: string;
  public readonly encryptionKey?: kms.IKey;
  public readonly grants: FeatureGroupGrants;

  /** @internal */
  protected readonly _throughput?: Throughput;

  public constructor(scope: Construct, id: string, attributes: FeatureGroupAttributes) {
    const arn = readArn(`${scope.node.path}/${id}`, attributes);
    super(scope, id, { account: arn?.account, region: arn?.region });
    this.featureGroupName = arn?.resourceName ?? attributes.featureGroupName ?? '';
    refuseProblems(this.node.path, nameProblems('featureGroupName', this.featureGroupName, isToken));
    this.featureGroupArn = attributes.featureGroupArn ?? groupArn(this, this.featureGroupName);
    this.encryptionKey = attributes.encryptionKey;
    this._throughput = attributes.throughput;
    this.grants = FeatureGroupGrants._of(this, attributes.encryptionKey, attributes.offlineStore);
    if (attributes.offlineStore && 'ttl' in attributes.offlineStore && attributes.offlineStore.ttl !== undefined) {
      const fix = "Pass it as offlineTtl to an enforcer's addFeatureGroup().";
      refuseProblems(this.node.path, [`an import has no offlineStore.ttl, so its history would stay for ever. ${fix}`]);
    }
    if (attributes.offlineStore) {
      recordOfflineStore(this, { attributes: attributes.offlineStore });
      checkOfflineStores(this);
    }
  }
}

function readArn(path: string, attributes: FeatureGroupAttributes): ArnComponents | undefined {
  const { featureGroupName: name, featureGroupArn: arn } = attributes;
  const problems = misspeltPropProblems('', attributes, ATTRIBUTES);
  if ((name === undefined) === (arn === undefined))
    problems.push('give exactly one of featureGroupName and featureGroupArn.');
  if (typeof name === 'string' && name.startsWith('arn:')) {
    problems.push(`featureGroupName ${show(name)} is an ARN. Use fromFeatureGroupArn().`);
  }
  if (arn !== undefined && !isToken(arn) && !parseGroupArn(arn)) {
    problems.push(
      `featureGroupArn ${show(arn)} is not of the form arn:aws:sagemaker:REGION:ACCOUNT:feature-group/NAME. ` +
        'For a name, use fromFeatureGroupName().',
    );
  }
  refuseProblems(path, [...problems, ...offlineStoreProblems(attributes.offlineStore)]);
  return arn === undefined ? undefined : Arn.split(arn, ArnFormat.SLASH_RESOURCE_NAME);
}

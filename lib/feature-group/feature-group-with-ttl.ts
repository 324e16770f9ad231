import {
  ArnFormat,
  aws_sagemaker as sagemaker,
  PhysicalName,
  RemovalPolicy,
  type aws_iam as iam,
  type aws_kms as kms,
  type aws_s3 as s3,
} from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { injectProps } from '../cdk/inject-props';
import { warn } from '../cdk/warn';
import { refuseProblems } from '../core/problems';
import { StorageType } from '../core/store-rules';
import type { Ttl } from '../core/ttl';
import { toTtlDuration } from '../core/ttl-duration';
import { FeatureGroupBase, type IFeatureGroup } from './feature-group-base';
import { lostKeyProblems } from './final-checks';
import { generatedName } from './generated-name';
import { FeatureGroupGrants } from './grants';
import { groupArn } from './identity';
import { ImportedFeatureGroup } from './imported-feature-group';
import { OfflineStore } from './offline-store';
import { checkOfflineStores } from './offline-store-checks';
import { groupOverrideProblems } from './override-checks';
import type { FeatureGroupAttributes, FeatureGroupWithTtlProps } from './props';
import { propsProblems } from './props-rules';
import { tagsForHandler } from './tags';
import { checkDynamicReferences } from './template-text-rules';
import { Throughput } from './throughput';
import { addTtlResource } from './ttl-resource';
import { featureProperties, sortFeatures } from './ttl-resource-properties';

/**
 * A SageMaker feature group with an online store whose records expire.
 *
 * A deployment that sets or changes the TTL succeeds only after the live group reports that TTL.
 *
 * @resource AWS::SageMaker::FeatureGroup
 *
 * @example
 * new FeatureGroupWithTtl(this, 'Sessions', {
 *   features: [
 *     { name: 'user_id', type: FeatureType.STRING },
 *     { name: 'event_time', type: FeatureType.FRACTIONAL },
 *   ],
 *   recordIdentifierFeatureName: 'user_id',
 *   eventTimeFeatureName: 'event_time',
 *   ttl: Ttl.days(30),
 * });
 */
export class FeatureGroupWithTtl extends FeatureGroupBase {
  /** The id under which a property injector for this construct is registered. */
  public static readonly PROPERTY_INJECTION_ID: string = 'cdk-feature-store-ttl.FeatureGroupWithTtl';

  /** Refers to an existing group in the stack's account and region. */
  public static fromFeatureGroupName(scope: Construct, id: string, featureGroupName: string): IFeatureGroup {
    return new ImportedFeatureGroup(scope, id, { featureGroupName });
  }

  /** Refers to an existing group in any account and region. */
  public static fromFeatureGroupArn(scope: Construct, id: string, featureGroupArn: string): IFeatureGroup {
    return new ImportedFeatureGroup(scope, id, { featureGroupArn });
  }

  /** Refers to an existing group, with the key, offline store and throughput that grants and metrics need to know. */
  public static fromFeatureGroupAttributes(scope: Construct, id: string, attrs: FeatureGroupAttributes): IFeatureGroup {
    return new ImportedFeatureGroup(scope, id, attrs);
  }

  public readonly featureGroupName: string;
  public readonly featureGroupArn: string;
  public readonly encryptionKey?: kms.IKey;
  public readonly grants: FeatureGroupGrants;

  /** The default TTL, as declared. */
  public readonly ttl: Ttl;

  /** The offline store's bucket, if there is an offline store. */
  public readonly offlineStoreBucket?: s3.IBucket;

  /** The role with which SageMaker writes the offline store, if there is one. */
  public readonly offlineStoreRole?: iam.IRole;

  /** @internal */
  protected readonly _throughput?: Throughput;

  private readonly offlineStore?: OfflineStore;

  public constructor(scope: Construct, id: string, props: FeatureGroupWithTtlProps) {
    props = injectProps(FeatureGroupWithTtl.PROPERTY_INJECTION_ID, props, { scope, id });
    // CloudFormation can't name a group, so a generated name is always needed.
    const givenName = props?.featureGroupName === PhysicalName.GENERATE_IF_NEEDED ? undefined : props?.featureGroupName;
    const name = givenName ?? generatedName(scope, id);
    super(scope, id, { physicalName: name });
    refuseProblems(this.node.path, propsProblems({ ...props }, this.stack));
    const features = sortFeatures(props.features);
    // CloudFormation has neither collections nor Standard_V2, so the custom resource adds them.
    const nativeFeatures = features.filter((feature) => !feature.collectionType);
    const isUpgraded = props.storageType === StorageType.STANDARD_V2;
    const throughput = props.throughput ?? Throughput.onDemand();
    const isInMemory = props.storageType === StorageType.IN_MEMORY;
    this.offlineStore = props.offlineStore && new OfflineStore(this, 'OfflineStore', props.offlineStore);

    const resource = new sagemaker.CfnFeatureGroup(this, 'Resource', {
      featureGroupName: name,
      description: props.description || undefined,
      recordIdentifierFeatureName: props.recordIdentifierFeatureName,
      eventTimeFeatureName: props.eventTimeFeatureName,
      featureDefinitions: nativeFeatures.map((feature) => ({ featureName: feature.name, featureType: feature.type })),
      onlineStoreConfig: {
        EnableOnlineStore: true,
        StorageType: props.creationStorageType ?? (isUpgraded ? undefined : props.storageType),
        SecurityConfig: props.encryptionKey && { KmsKeyId: props.encryptionKey.keyArn },
        // A TTL that is set after creation takes minutes to apply, and a record written in that time never expires.
        TtlDuration: toTtlDuration(props.ttl),
      },
      offlineStoreConfig: this.offlineStore?.config,
      roleArn: (this.offlineStore?.role ?? props.adoptedRole)?.roleArn,
      // Always set, because AWS doesn't document that removing ThroughputConfig returns a group to on-demand.
      throughputConfig: isInMemory
        ? undefined
        : {
            throughputMode: throughput.isProvisioned ? 'Provisioned' : 'OnDemand',
            provisionedReadCapacityUnits: throughput.readCapacity,
            provisionedWriteCapacityUnits: throughput.writeCapacity,
          },
    });
    this.offlineStore?.allowWritesFor(resource);
    this.applyRemovalPolicy(props.removalPolicy ?? RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE);

    this.featureGroupName = this.getResourceNameAttribute(resource.ref);
    this.featureGroupArn = this.getResourceArnAttribute(groupArn(this, resource.ref), {
      service: 'sagemaker',
      resource: 'feature-group',
      resourceName: name,
      arnFormat: ArnFormat.SLASH_RESOURCE_NAME,
    });
    this.ttl = props.ttl;
    this.encryptionKey = props.encryptionKey;
    this.offlineStoreBucket = this.offlineStore?.attributes.bucket;
    this.offlineStoreRole = this.offlineStore?.role;
    this._throughput = throughput;
    this.grants = FeatureGroupGrants._of(this, props.encryptionKey, this.offlineStore?.attributes, {
      features,
      canUpdate: isUpgraded || isInMemory,
    });

    addTtlResource(this, 'Ttl', {
      group: this,
      ttl: props.ttl,
      trigger: throughput.isProvisioned ? [throughput.readCapacity, throughput.writeCapacity] : undefined,
      ownGroup: {
        ...featureProperties(features),
        StorageType: isUpgraded ? StorageType.STANDARD_V2 : undefined,
        Tags: tagsForHandler(resource, props.creationTags),
      },
    });

    const needsTier = isUpgraded || nativeFeatures.length < features.length;
    const declared = { name, features: nativeFeatures, ttl: props.ttl, isInMemory: needsTier ? isInMemory : undefined };
    this.node.addValidation({
      validate: () => [
        ...groupOverrideProblems(resource, declared),
        ...lostKeyProblems(this, props.encryptionKey, this),
      ],
    });
    if (props.offlineStore) checkOfflineStores(this);
    checkDynamicReferences(this, [props.description, ...features.map(({ description }) => description)]);
    if (isInMemory && !props.ttl.isNone) {
      warn(
        this,
        'ttlOnInMemory',
        "AWS doesn't document whether the InMemory tier honours a TTL. Check that records do expire before you " +
          'rely on it, or use StorageType.STANDARD.',
      );
    }
  }

  /** Sets what happens to the group when it leaves the stack. The role that it made for its offline store follows. */
  public override applyRemovalPolicy(policy: RemovalPolicy): void {
    super.applyRemovalPolicy(policy);
    this.offlineStore?.applyRemovalPolicyToRole(policy);
  }
}

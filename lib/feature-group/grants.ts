import { aws_iam as iam, type aws_kms as kms, type aws_sagemaker as sagemaker } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { constructProblems } from '../cdk/lambda-options';
import { isToken, surelyDiffer } from '../cdk/tokens';
import { warn } from '../cdk/warn';
import type { Feature } from '../core/feature';
import { misspeltPropProblems } from '../core/misspelt-props';
import { nameProblems } from '../core/names';
import { refuseProblems, show } from '../core/problems';
import { policyArns } from './identity';
import { offlineKeys, offlineStoreProblems, readPermissions } from './offline-access';
import type { OfflineStoreAttributes } from './offline-store-props';
import { onlineKeyOf } from './online-key';

const READ_ACTIONS = ['sagemaker:GetRecord', 'sagemaker:BatchGetRecord'];
const WRITE_ACTIONS = ['sagemaker:PutRecord', 'sagemaker:BatchWriteRecord'];
const DESCRIBE_ACTION = 'sagemaker:DescribeFeatureGroup';
const UPDATABLE_FEATURES = 'sagemaker:UpdatableFeatures';
const SAGEMAKER_ACTION = /^sagemaker:[a-z*?]+$/i;
/** Every action on records has this word in its name, and a wildcard may match one. */
const MAY_USE_KEY = /record|[*?]/i;

/** What grants need to know about a group, beyond its name. */
export interface FeatureGroupGrantsOptions {
  /**
   * The online store's customer managed key.
   *
   * @default - the key that the group declares, if any
   */
  readonly encryptionKey?: kms.IKey;

  /**
   * Where the offline store is. Only `readOfflineStore()` needs it.
   *
   * @default - the offline store of a `FeatureGroupWithTtl` or of an imported group, and none for a `CfnFeatureGroup`
   */
  readonly offlineStore?: OfflineStoreAttributes;
}

/** What only a `FeatureGroupWithTtl` knows. */
interface DeclaredRecords {
  readonly features: readonly Feature[];
  /** Whether its tier has `UpdateRecord`. */
  readonly canUpdate: boolean;
}

/** Gives principals access to one feature group. Access to records includes `kms:Decrypt` on the group's key. */
export class FeatureGroupGrants {
  /** The grants of any feature group, including a `CfnFeatureGroup`. */
  public static fromFeatureGroup(
    featureGroup: sagemaker.IFeatureGroupRef,
    options: FeatureGroupGrantsOptions = {},
  ): FeatureGroupGrants {
    const isGroup = Construct.isConstruct(featureGroup) && 'featureGroupRef' in featureGroup;
    refuseProblems('FeatureGroupGrants.fromFeatureGroup()', [
      ...(isGroup ? [] : [`the group is ${show(featureGroup)}. Pass a CfnFeatureGroup, or import the group.`]),
      ...misspeltPropProblems('', options, ['encryptionKey', 'offlineStore']),
      ...constructProblems('encryptionKey', options.encryptionKey, 'keyArn', 'Key.fromKeyArn()'),
      ...offlineStoreProblems(options.offlineStore),
    ]);
    const known = (featureGroup as { grants?: FeatureGroupGrants }).grants;
    return new FeatureGroupGrants(
      featureGroup,
      options.encryptionKey ?? known?.onlineKey ?? onlineKeyOf(featureGroup),
      options.offlineStore ?? known?.offlineStore,
      known?.declared,
    );
  }

  /** @internal */
  public static _of(
    group: sagemaker.IFeatureGroupRef,
    onlineKey: kms.IKey | undefined,
    offlineStore: OfflineStoreAttributes | undefined,
    declared?: DeclaredRecords,
  ): FeatureGroupGrants {
    return new FeatureGroupGrants(group, onlineKey, offlineStore, declared);
  }

  private constructor(
    private readonly group: sagemaker.IFeatureGroupRef,
    private readonly onlineKey: kms.IKey | undefined,
    private readonly offlineStore: OfflineStoreAttributes | undefined,
    private readonly declared: DeclaredRecords | undefined,
  ) {}

  /** Allows `GetRecord` and `BatchGetRecord`. */
  public readRecords(grantee: iam.IGrantable): iam.Grant {
    return this.actions(grantee, ...READ_ACTIONS);
  }

  /** Allows `PutRecord`, `BatchWriteRecord` and `UpdateRecord`. A writer can give a record a TTL of its own. */
  public writeRecords(grantee: iam.IGrantable): iam.Grant {
    return this.actions(grantee, ...WRITE_ACTIONS);
  }

  /** Allows what `readRecords()` and `writeRecords()` allow. It does not allow deleting or listing. */
  public readWriteRecords(grantee: iam.IGrantable): iam.Grant {
    return this.actions(grantee, ...READ_ACTIONS, ...WRITE_ACTIONS);
  }

  /**
   * Allows `UpdateRecord` on these features only, and no other write.
   *
   * If the event time is one of them, the grantee can also change a whole record's expiry. The client sends
   * an event time only if the grantee also has `readRecords()`.
   */
  public updateFeatures(grantee: iam.IGrantable, featureNames: string[]): iam.Grant {
    refuseProblems(this.group.node.path, featureNameProblems(featureNames, this.declared?.features));
    if (this.declared?.canUpdate === false) {
      warn(
        this.group,
        'updateOnStandardTier',
        "updateFeatures() allows only UpdateRecord, which the standard tier doesn't have. Set storageType: " +
          'StorageType.STANDARD_V2, or use writeRecords().',
      );
    }
    // IAM checks an update as a put. `ForAllValues` alone would also allow every request that lacks the key.
    return this.onGroup(grantee, ['sagemaker:PutRecord'], this.onlineKey ? [this.onlineKey] : [], {
      Bool: { 'sagemaker:IsUpdateRecord': 'true' },
      Null: { [UPDATABLE_FEATURES]: 'false' },
      'ForAllValues:StringEquals': { [UPDATABLE_FEATURES]: [...new Set(featureNames)] },
    });
  }

  /** Allows `DeleteRecord`, for soft and hard deletes. */
  public deleteRecords(grantee: iam.IGrantable): iam.Grant {
    return this.actions(grantee, 'sagemaker:DeleteRecord');
  }

  /** Allows `ListRecords`, which returns the records' identifiers. */
  public listRecords(grantee: iam.IGrantable): iam.Grant {
    return this.actions(grantee, 'sagemaker:ListRecords');
  }

  /** Allows `DescribeFeatureGroup`, which returns the schema and the default TTL, but no records. */
  public describe(grantee: iam.IGrantable): iam.Grant {
    return this.actions(grantee, DESCRIBE_ACTION);
  }

  /** Allows the given actions on the group, such as `sagemaker:DescribeFeatureMetadata`. */
  public actions(grantee: iam.IGrantable, ...actions: string[]): iam.Grant {
    refuseProblems(this.group.node.path, actionProblems(actions));
    const usesKey = actions.some((action) => isToken(action) || MAY_USE_KEY.test(action));
    return this.onGroup(grantee, actions, usesKey && this.onlineKey ? [this.onlineKey] : []);
  }

  /** Allows finding and reading the group's history: `DescribeFeatureGroup`, its S3 objects and its Glue table. */
  public readOfflineStore(grantee: iam.IGrantable): iam.Grant {
    if (!this.offlineStore) {
      throw new Error(
        `${this.group.node.path}: there is no offline store to read. Set offlineStore in the group's props, in ` +
          'fromFeatureGroupAttributes(), or in FeatureGroupGrants.fromFeatureGroup().',
      );
    }
    const described = this.onGroup(grantee, [DESCRIBE_ACTION], offlineKeys(this.offlineStore));
    return readPermissions(this.offlineStore, this.group)
      .map(({ actions, resources }) => iam.Grant.addToPrincipal({ grantee, actions, resourceArns: resources }))
      .reduce((all, grant) => all.combine(grant), described);
  }

  private onGroup(
    grantee: iam.IGrantable,
    actions: string[],
    keys: readonly kms.IKey[],
    conditions?: Record<string, Record<string, unknown>>,
  ): iam.Grant {
    if (!grantee?.grantPrincipal) {
      throw new Error(`${this.group.node.path}: the grantee is ${show(grantee)}. Pass a role, a user or a function.`);
    }
    const grant = iam.Grant.addToPrincipal({ grantee, actions, resourceArns: policyArns(this.group), conditions });
    warnIfGrantIsNotEnough(this.group, grantee.grantPrincipal, grant);
    return keys.reduce((all, key) => all.combine(key.grantDecrypt(grantee)), grant);
  }
}

function actionProblems(actions: readonly unknown[]): string[] {
  if (actions.length === 0) return ['actions() was given no action. Pass at least one, such as "sagemaker:GetRecord".'];
  return actions
    .filter((action) => typeof action !== 'string' || !(isToken(action) || SAGEMAKER_ACTION.test(action)))
    .map(
      (action) => `${show(action)} is not a SageMaker action. Pass each as an argument, such as "sagemaker:GetRecord".`,
    );
}

function featureNameProblems(names: unknown, features: readonly Feature[] | undefined): string[] {
  if (!Array.isArray(names) || names.length === 0) {
    return [`updateFeatures() was given ${show(names)}. Pass a list of at least one feature's name.`];
  }
  return names.flatMap((name: unknown, index) => {
    const prop = `featureNames[${index}]`;
    const problems = nameProblems(prop, name, isToken);
    const mayExist = isToken(name) || (features?.some((one) => one.name === name || isToken(one.name)) ?? true);
    if (problems.length > 0 || mayExist) return problems;
    return [`${prop} ${show(name)} is not one of the group's features. Check its spelling and its case.`];
  });
}

/** The CDK's grants normally fall back to a resource policy. A feature group has none that a template can set. */
function warnIfGrantIsNotEnough(group: sagemaker.IFeatureGroupRef, principal: iam.IPrincipal, grant: iam.Grant): void {
  const { account } = group.env;
  const { principalAccount = account } = principal;
  const name = Construct.isConstruct(principal) ? principal.node.path : principal.constructor.name;
  const notAdded = 'The grant added no policy, because this principal is not a role, a user or an IAM group.';
  if (surelyDiffer(principalAccount, account)) {
    warn(
      group,
      'grantNeedsResourceShare',
      `${name} is in account ${principalAccount}, but the feature group is in ${account}. Access also needs a resource ` +
        `share in AWS Resource Access Manager (RAM) from ${account} to ${principalAccount}.` +
        (grant.success ? '' : ` ${notAdded}`),
    );
  } else if (!grant.success) {
    warn(
      group,
      'grantAddsNoPolicy',
      `${name} was not given access. ${notAdded} Grant a role. For another account, also create a resource share in ` +
        'AWS Resource Access Manager (RAM).',
    );
  }
}

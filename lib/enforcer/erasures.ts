import { aws_iam as iam } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import type { PrebuiltFunction } from '../cdk/prebuilt-function';
import { whileOwned } from '../cdk/retained-bucket';
import { isToken } from '../cdk/tokens';
import type { EnforcerConfig } from '../core/enforcer-config';
import { REQUESTS_PREFIX } from '../core/erasure';
import { refuseProblems } from '../core/problems';
import { HOUR_SECONDS } from '../core/time';
import { duration, wholeDays } from '../core/words';
import { AWS_LAG_SECONDS } from '../core/worst-case';
import type { ErasedResource } from './erasure-targets';
import type { Settings } from './settings';
import type { Storage } from './storage';
import { claimProblems } from './target';

/** An enforcer's erasures. It creates nothing until a target has subjects. */
export class Erasures {
  public readonly resources: ErasedResource[] = [];

  private handler?: PrebuiltFunction;
  private hasGrant = false;

  public constructor(
    private readonly enforcer: Construct,
    private readonly settings: Settings,
    private readonly storage: Storage,
    private readonly createFunction: () => PrebuiltFunction,
  ) {}

  /** Gives the function that erases, whose role is the only one that may read data files and delete items. */
  public add(resource: ErasedResource): PrebuiltFunction {
    const { enforcer, settings, storage } = this;
    refuseProblems(enforcer.node.path, claimProblems(enforcer, resource, 'subjects'));
    this.resources.push(resource);
    if (this.handler) return this.handler;
    this.handler = this.createFunction();
    this.handler.policies.add(storage.addErasureFiles(settings.reportRetention));
    return this.handler;
  }

  /** The condition keeps one caller from replacing, and so cancelling, the request of another. */
  public grantRequest(grantee: iam.IGrantable): iam.Grant {
    const { workBucket } = this.storage;
    this.hasGrant = true;
    const { encryptionKey: key } = workBucket;
    if (key) {
      key.grant(grantee, 'kms:GenerateDataKey');
      // AWS's guides disagree on whether a write with an S3 Bucket Key needs this. It lets the grantee read no object.
      const conditions = { StringLike: { 'kms:ViaService': 's3.*' } };
      const resources = { resource: key, resourceArns: [key.keyArn], resourceSelfArns: ['*'] };
      iam.Grant.addToPrincipalOrResource({ grantee, actions: ['kms:Decrypt'], ...resources, conditions });
    }
    // With no `env`, the account is a token, and in the stack of another account it would mean that account.
    const canNameOwner = !isToken(workBucket.env.account) || isToken(grantee.grantPrincipal.principalAccount);
    return iam.Grant.addToPrincipalOrResource({
      grantee,
      resource: workBucket,
      actions: ['s3:PutObject'],
      resourceArns: [workBucket.arnForObjects(`${REQUESTS_PREFIX}*`)],
      conditions: { ...(canNameOwner && whileOwned(workBucket)), Null: { 's3:if-none-match': 'false' } },
    });
  }

  public get config(): EnforcerConfig['erasure'] {
    return (
      this.handler && {
        functionArn: this.handler.function.functionArn,
        deadlineSeconds: this.settings.erasureDeadlineSeconds,
        targets: this.resources.flatMap(({ targets }) => targets),
      }
    );
  }

  public get problems(): string[] {
    const { erasureDeadlineSeconds, intervalSeconds } = this.settings;
    const hasGroup = this.resources.some(({ store }) => store !== 'table');
    const neededSeconds = HOUR_SECONDS + (hasGroup ? AWS_LAG_SECONDS : 0) + 2 * intervalSeconds;
    if (this.handler && erasureDeadlineSeconds < neededSeconds) {
      return [
        `erasureDeadline is ${duration(erasureDeadlineSeconds)}, but a request can take ${wholeDays(neededSeconds)}: ` +
          'it waits for a run, for late data, and for one more run. Allow more time, or run more often.',
      ];
    }
    return this.hasGrant && !this.handler
      ? [
          "grantRequestErasure() was called, but no target has subjects, so nothing would read a request. Pass { subjects: { user: 'user_id' } } to addFeatureGroup() or addTable().",
        ]
      : [];
  }
}

import type * as api from '@aws-sdk/client-sagemaker';
import { formatGroupArn, type GroupArnParts } from '../core/group-arn';
import { MAX_PARALLEL_CREATIONS } from '../core/quotas';
import { MAX_TAGS } from '../core/tag-rules';
import type { Assumptions } from './assumptions';
import type { LocalClock } from './clock';
import { describeGroup, listGroups } from './describe-groups';
import { changeFor } from './group-updates';
import { LocalGroup } from './local-group';
import { catalogProblems, createProblems } from './request-rules';
import type { CONTROL_PLANE_SHAPES } from './request-shapes';
import { refuseRequest, ServiceError } from './service-error';
import { addTags, describeFeatureMetadata, toPairs, updateFeatureMetadata } from './tags-and-metadata';

/** Answers one API operation. Each takes its own request type. */
export type Operation = (request: never) => object | void;

/** The feature groups of one account and region, and SageMaker's operations on them. */
export class ControlPlane {
  /** Reasons with which the next accepted updates fail, in order. */
  public readonly updateFailures: string[] = [];

  public readonly operations: Readonly<Record<keyof typeof CONTROL_PLANE_SHAPES, Operation>> = {
    CreateFeatureGroup: (request: api.CreateFeatureGroupRequest) => this.create(request),
    UpdateFeatureGroup: (request: api.UpdateFeatureGroupRequest) => this.update(request),
    DeleteFeatureGroup: (request: api.DeleteFeatureGroupRequest) => this.delete(request),
    ListFeatureGroups: (request: api.ListFeatureGroupsRequest) => listGroups(this.all(), request),
    DescribeFeatureGroup: (request: api.DescribeFeatureGroupRequest) =>
      describeGroup(this.get(request.FeatureGroupName), this.assumptions, request.NextToken),
    DescribeFeatureMetadata: (request: api.DescribeFeatureMetadataRequest) =>
      describeFeatureMetadata(this.get(request.FeatureGroupName), request),
    UpdateFeatureMetadata: (request: api.UpdateFeatureMetadataRequest) =>
      updateFeatureMetadata(this.get(request.FeatureGroupName), request),
    AddTags: ({ ResourceArn, Tags }: api.AddTagsInput): api.AddTagsOutput => {
      addTags(this.getForTags(ResourceArn), Tags);
      return { Tags };
    },
    DeleteTags: ({ ResourceArn, TagKeys = [] }: api.DeleteTagsInput) => {
      const { tags } = this.getForTags(ResourceArn);
      refuseRequest(TagKeys.length < 1 || TagKeys.length > MAX_TAGS ? [`TagKeys takes 1 to ${MAX_TAGS} keys.`] : []);
      for (const key of TagKeys) tags.delete(key);
    },
    ListTags: ({ ResourceArn }: api.ListTagsInput): api.ListTagsOutput => ({
      Tags: toPairs(this.getForTags(ResourceArn).tags),
    }),
  };

  private readonly groups = new Map<string, LocalGroup>();

  public constructor(
    private readonly clock: LocalClock,
    private readonly assumptions: Assumptions,
    private readonly location: Omit<GroupArnParts, 'name'>,
  ) {}

  /** The group with this name or ARN, as it is now. */
  public find(nameOrArn = ''): LocalGroup | undefined {
    const group = this.groups.get(nameOrArn.replace(this.arnOf(''), ''));
    group?.finishDueChanges(this.clock.now().getTime());
    return group;
  }

  /** The same, but a missing group is an error. */
  public get(nameOrArn: string | undefined): LocalGroup {
    const group = this.find(nameOrArn);
    if (!group) throw new ServiceError('ResourceNotFound', `There is no feature group named ${nameOrArn}.`);
    return group;
  }

  /** Adds a group whose request has been checked. */
  public add(request: api.CreateFeatureGroupRequest): LocalGroup {
    const name = request.FeatureGroupName ?? '';
    const group = new LocalGroup(name, this.arnOf(name), request, this.clock.now().getTime(), this.assumptions);
    addTags(group, request.Tags);
    this.groups.set(name, group);
    return group;
  }

  /** AWS doesn't say whether names that differ only in case collide, so here they do. */
  public isNameTaken(name: string): boolean {
    return [...this.groups.keys()].some((other) => other.toLowerCase() === name.toLowerCase());
  }

  private arnOf(name: string): string {
    return formatGroupArn({ ...this.location, name });
  }

  private all(): LocalGroup[] {
    return [...this.groups.keys()].map((name) => this.get(name));
  }

  private create(request: api.CreateFeatureGroupRequest): api.CreateFeatureGroupResponse {
    refuseRequest([...createProblems(request), ...catalogProblems(request)]);
    const name = request.FeatureGroupName ?? '';
    const isOwnRole = !request.RoleArn || request.RoleArn.split(':')[4] === this.location.account;
    if (!isOwnRole && this.assumptions.crossAccountRole === 'refused') {
      refuseRequest(['RoleArn is a role of another account, which cannot be passed.']);
    }
    if (this.isNameTaken(name)) {
      throw new ServiceError('ResourceInUse', `A feature group named ${name} already exists.`);
    }
    if (this.all().filter(({ status }) => status === 'Creating').length >= MAX_PARALLEL_CREATIONS) {
      throw new ServiceError('ResourceLimitExceeded', `${MAX_PARALLEL_CREATIONS} feature groups are being created.`);
    }
    return { FeatureGroupArn: this.add(request).arn };
  }

  private update(request: api.UpdateFeatureGroupRequest): api.UpdateFeatureGroupResponse {
    const group = this.get(request.FeatureGroupName);
    const change = changeFor(request, group);
    const failureReason = this.updateFailures.shift() ?? change.failureReason;
    group.startUpdate({ ...change, failureReason }, this.clock.now().getTime());
    return { FeatureGroupArn: group.arn };
  }

  private delete({ FeatureGroupName }: api.DeleteFeatureGroupRequest): void {
    const group = this.get(FeatureGroupName);
    refuseRequest(group.status === 'Creating' ? ['A feature group cannot be deleted while it is Creating.'] : []);
    this.groups.delete(group.name);
  }

  /** The tag operations have no error of their own for a missing group. */
  private getForTags(arn: string | undefined): LocalGroup {
    const group = this.find(arn);
    if (!group) throw new ServiceError('ValidationException', `Resource Not Found: there is no feature group ${arn}.`);
    return group;
  }
}

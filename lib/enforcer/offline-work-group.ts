import { aws_athena as athena, Names, Stack } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import type { Permission, RolePolicies } from '../cdk/role-policies';
import { uniqueInCopies } from '../cdk/stack-copies';
import { DEFAULT_CATALOG } from '../core/glue-names';

const MAX_NAME_LENGTH = 128;

/** The Athena workgroup in which an enforcer deletes from Iceberg tables. */
export class OfflineWorkGroup extends Construct {
  public readonly name: string;

  private readonly permissions: readonly Permission[];
  private readonly stopPermission: Permission;
  private readonly users = new Set<RolePolicies>();

  /** `mayBeCopied` is false if the template fixes a group's name, so that an account can have only one stack from it. */
  public constructor(scope: Construct, id: string, mayBeCopied: boolean) {
    super(scope, id);
    const name = Names.uniqueResourceName(this, {
      maxLength: MAX_NAME_LENGTH,
      separator: '-',
      allowedSpecialCharacters: '-',
    });
    const resource = new athena.CfnWorkGroup(this, 'Resource', {
      name: mayBeCopied ? uniqueInCopies(this, name) : name,
      description: 'Deletes old offline history for a TtlEnforcer',
      // Lets CloudFormation delete a workgroup that has a query history. No table and no file is deleted with it.
      recursiveDeleteOption: true,
      workGroupConfiguration: {
        // Each statement names the group's own folder and key, so that the files that it writes keep that key.
        enforceWorkGroupConfiguration: false,
        engineVersion: { selectedEngineVersion: 'Athena engine version 3' },
      },
    });
    this.name = resource.ref;
    const arn = (type: string, resourceName: string): string =>
      Stack.of(this).formatArn({ service: 'athena', resource: type, resourceName });
    this.stopPermission = { actions: ['athena:StopQueryExecution'], resources: [arn('workgroup', this.name)] };
    this.permissions = [
      {
        actions: [
          'athena:GetQueryExecution',
          'athena:GetWorkGroup',
          'athena:StartQueryExecution',
          'athena:StopQueryExecution',
        ],
        resources: [arn('workgroup', this.name)],
      },
      { actions: ['athena:GetDataCatalog'], resources: [arn('datacatalog', DEFAULT_CATALOG)] },
    ];
  }

  /** Lets one role run statements, and another stop them. */
  public allow(user: RolePolicies, stopper: RolePolicies): void {
    if (this.users.has(user)) return;
    user.add(this.permissions);
    if (this.users.size === 0) stopper.add([this.stopPermission]);
    this.users.add(user);
  }
}

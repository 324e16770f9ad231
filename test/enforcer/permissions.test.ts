import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  App,
  aws_ec2 as ec2,
  aws_iam as iam,
  aws_kms as kms,
  aws_s3 as s3,
  PermissionsBoundary,
  Stack,
} from 'aws-cdk-lib';
import { EnforcementMode, FeatureGroupTtl, Ttl } from '../../lib';
import {
  addGroup,
  addRawGroup,
  arnOf,
  newStack,
  only,
  permissionsOf,
  resourcesOf,
  templateOf,
} from '../support/stacks';
import { EnforcerAccount } from './account';
import { addEnforcer, configOf, enforcerIds } from './construct-support';
import { stackWith } from './scene';

const { REPORT_ONLY } = EnforcementMode;

describe('permissions', () => {
  test("in ENFORCE mode name each group, its key and the enforcer's own resources, and nothing else", () => {
    const stack = newStack();
    const enforcer = addEnforcer(stack);
    enforcer.addFeatureGroup(
      addGroup(stack, { featureGroupName: 'Sessions', encryptionKey: new kms.Key(stack, 'Key') }),
    );
    addGroup(stack, { featureGroupName: 'other' }, 'Other');
    const template = templateOf(stack);
    expect(permissionsOf(template, 'EnforcerOnline')['sagemaker:DeleteRecord']).toEqual([
      arnOf('Sessions'),
      arnOf('sessions'),
    ]);
    expect(
      ['EnforcerOnline', 'EnforcerWorkflowRole', 'EnforcerWorkflowSchedule'].map((role) =>
        permissionsOf(template, role),
      ),
    ).toMatchSnapshot();
    expect(permissionsOf(template, 'FeatureGroupTtlProvider')).not.toHaveProperty('sagemaker:DeleteRecord');
  });

  test('in REPORT_ONLY mode allow no change to a group', () => {
    const actions = Object.keys(permissionsOf(templateOf(stackWith({ mode: REPORT_ONLY })), 'Enforcer'));
    expect(actions.filter((action) => action.startsWith('sagemaker:')).sort()).toEqual([
      'sagemaker:BatchGetRecord',
      'sagemaker:DescribeFeatureGroup',
      'sagemaker:ListRecords',
      'sagemaker:ListTags',
    ]);
  });

  test("include a raw group's key, and the keys of both buckets", () => {
    const stack = newStack();
    const [online, own, reports] = ['Online', 'Own', 'Reports'].map((id) => new kms.Key(stack, id));
    const featureGroup = addRawGroup(stack, { EnableOnlineStore: true, SecurityConfig: { KmsKeyId: online.keyArn } });
    new FeatureGroupTtl(stack, 'Ttl', { featureGroup, ttl: Ttl.days(1) });
    const reportBucket = new s3.Bucket(stack, 'Audit', { encryptionKey: reports });
    addEnforcer(stack, { encryptionKey: own, reportBucket }).addFeatureGroup(featureGroup);
    const permissions = permissionsOf(templateOf(stack), 'EnforcerOnline');
    expect([...new Set(permissions['kms:Decrypt'])].sort()).toEqual(['${Online.Arn}', '${Own.Arn}', '${Reports.Arn}']);
    expect(permissions['s3:PutObject'].filter((arn) => arn.includes('Audit'))).toEqual(['${Audit.Arn}/reports/*']);
  });

  test("of 100 groups with long names and their own keys fit IAM's limits and 40 resources", async () => {
    const stack = newStack();
    const enforcer = addEnforcer(stack);
    for (let index = 0; index < 100; index++) {
      const keyArn = `arn:aws:kms:us-east-1:123456789012:key/${String(index).padStart(36, '0')}`;
      const encryptionKey = kms.Key.fromKeyArn(stack, `Key${index}`, keyArn);
      enforcer.addFeatureGroup(
        addGroup(stack, { featureGroupName: `G${index}`.padEnd(64, 'x'), encryptionKey }, `G${index}`),
      );
    }
    const template = templateOf(stack);
    await new EnforcerAccount().deploy(template);
    expect(configOf(template).targets).toHaveLength(100);
    expect(enforcerIds(template).length).toBeLessThanOrEqual(40);
  });

  test('are all in the report for precreated roles', () => {
    const app = new App();
    const paths = [
      'Enforcer/Online/Role',
      'Enforcer/Workflow/Role',
      'Enforcer/Workflow/ScheduleRole',
      'FeatureGroupTtlProvider/Role',
    ];
    const usePrecreatedRoles = Object.fromEntries(paths.map((path, index) => [`Shop/${path}`, `role-${index}`]));
    iam.Role.customizeRoles(app, { usePrecreatedRoles });
    const stack = new Stack(app, 'Shop');
    addEnforcer(stack).addFeatureGroup(addGroup(stack));
    const { directory } = app.synth();
    const report = readFileSync(join(directory, 'iam-policy-report.json'), 'utf8');
    const needed = Object.keys(permissionsOf(templateOf(stackWith()), 'Enforcer'));
    expect(needed.filter((action) => !report.includes(`"${action}"`))).toEqual([]);
    expect(Object.values<any>(templateOf(stack).Resources).filter(({ Type }) => Type.startsWith('AWS::IAM'))).toEqual(
      [],
    );
  });

  test('work with a boundary and a VPC', () => {
    const stack = new Stack(new App(), 'Shop', { permissionsBoundary: PermissionsBoundary.fromName('Boundary') });
    addEnforcer(stack, { vpc: new ec2.Vpc(stack, 'Vpc') });
    const template = templateOf(stack);
    expect(
      resourcesOf(template, 'AWS::IAM::Role').map(({ Properties }) => 'PermissionsBoundary' in Properties),
    ).toEqual([true, true, true]);
    expect(only(template, 'AWS::Lambda::Function').Properties.VpcConfig.SubnetIds).toHaveLength(2);
    expect(permissionsOf(template, 'EnforcerOnline')).toHaveProperty('ec2:CreateNetworkInterface');
  });
});

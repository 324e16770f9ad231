import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { S3Client } from '@aws-sdk/client-s3';
import { DescribeExecutionCommand, SFNClient } from '@aws-sdk/client-sfn';
import { Aws } from '../../lib/cli/aws';
import { ACCOUNT } from '../support/account';
import { asProcess } from '../support/as-process';
import { eachWorld, type World } from './world';

let world: World;
eachWorld((next) => (world = next));

const NO_KEYS = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };
const ROLE = `arn:aws:iam::${ACCOUNT}:role/Admin`;
const DEVICE = `arn:aws:iam::${ACCOUNT}:mfa/phone`;
const CONFIG = `
[default]
region = sa-east-1
aws_access_key_id = default
aws_secret_access_key = test
[profile prod]
region = eu-north-1
aws_access_key_id = prod
aws_secret_access_key = test
[profile dev]
aws_access_key_id = dev
aws_secret_access_key = test
[profile admin]
source_profile = dev
role_arn = ${ROLE}
mfa_serial = ${DEVICE}
`;

function withProfiles(environment: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const AWS_CONFIG_FILE = join(world.folder, 'config');
  writeFileSync(AWS_CONFIG_FILE, CONFIG);
  return { AWS_CONFIG_FILE, ...environment };
}

/** Runs `work` with the clients that a command would get. */
function connected(options: object, environment: NodeJS.ProcessEnv, work: (aws: Aws) => Promise<unknown>) {
  const env = { ...world.environment, ...withProfiles(environment) };
  return asProcess({ cwd: world.folder, env }, () =>
    Aws.connect(options)
      .then(work)
      .then(() => 0),
  );
}

test.each<[string[], NodeJS.ProcessEnv, string]>([
  [[], {}, 'test'],
  [[], NO_KEYS, 'default'],
  [[], { AWS_PROFILE: '' }, 'test'],
  [[], { ...NO_KEYS, AWS_PROFILE: 'prod' }, 'prod'],
  [[], { ...NO_KEYS, AWS_DEFAULT_PROFILE: 'prod' }, 'prod'],
  [[], { ...NO_KEYS, AWS_PROFILE: 'dev', AWS_DEFAULT_PROFILE: 'prod' }, 'dev'],
  [[], { AWS_SECRET_ACCESS_KEY: '', AWS_PROFILE: 'prod' }, 'prod'],
  [[], { ...NO_KEYS, AMAZON_ACCESS_KEY_ID: 'amazon', AMAZON_SECRET_ACCESS_KEY: 'test' }, 'amazon'],
  [['--profile', 'prod'], { AWS_PROFILE: 'dev' }, 'prod'],
])('%j with %j signs as %s, with no warning', async (args, environment, caller) => {
  expect(await world.run(['status', ...args], withProfiles(environment))).toMatchObject({ code: 0, stderr: '' });
  expect(world.calls).toMatchObject([{ caller }]);
});

test.each<[NodeJS.ProcessEnv, string]>([
  [{ AMAZON_REGION: 'ap-south-1', AWS_DEFAULT_REGION: 'ca-central-1' }, 'ap-south-1'],
  [{ AMAZON_DEFAULT_REGION: 'ap-south-1', AWS_PROFILE: 'prod' }, 'ap-south-1'],
  [{ AWS_DEFAULT_PROFILE: 'prod' }, 'eu-north-1'],
  [{ AWS_PROFILE: 'dev' }, 'sa-east-1'],
])('%j gives the region %s, as in the CDK CLI', async (environment, region) => {
  const { stdout } = await world.run(['status'], withProfiles({ AWS_REGION: undefined, ...environment }));
  expect(stdout).toContain(region);
});

describe.each(['AWS_PROFILE', 'AWS_DEFAULT_PROFILE'])('with keys in the environment and %s', (variable) => {
  test('the keys win, with a warning', async () => {
    const { code, stderr } = await world.run(['status'], withProfiles({ [variable]: 'prod' }));
    expect([code, world.calls[0].caller]).toEqual([0, 'test']);
    expect(stderr).toMatch(new RegExp(`^warning: [^\n]*${variable} is "prod"[^\n]*Pass --profile[^\n]*\n$`));
  });

  test('a deletion is refused, also through a role, until --profile is given', async () => {
    const environment = { [variable]: 'prod' };
    await expect(connected({}, environment, (aws) => aws.announceDeletion())).rejects.toThrow(/ambiguous.*--profile/);
    await expect(
      connected({}, environment, async (aws) => (await aws.assumeRole({ RoleArn: ROLE })).announceDeletion()),
    ).rejects.toThrow(/ambiguous/);
    const { stderr } = await connected({ profile: 'prod' }, environment, (aws) => aws.announceDeletion());
    expect(stderr).toBe(`Account ${ACCOUNT}, region us-east-1, using the profile "prod".\n`);
  });
});

describe("the CDK CLI's own settings", () => {
  const write = (file: string, settings: object) =>
    writeFileSync(join(world.folder, file), `\ufeff${JSON.stringify(settings)}`);

  test("give the profile and the region, and the project's file wins", async () => {
    write('.cdk.json', { profile: 'dev', region: 'ap-south-1' });
    write('cdk.json', { profile: 'prod', region: null });
    const environment = { ...NO_KEYS, AWS_REGION: undefined, AWS_PROFILE: 'prod' };
    const { stderr } = await connected({}, environment, (aws) => aws.announceDeletion());
    expect(stderr).toBe(`Account ${ACCOUNT}, region ap-south-1, using the profile "prod".\n`);
    expect(world.otherCalls).toMatchObject([{ caller: 'prod' }]);
  });

  test.each<[object, NodeJS.ProcessEnv, string, string]>([
    [{ profile: 'prod' }, {}, 'AWS_ACCESS_KEY_ID. Pass --profile', 'prod'],
    [{ profile: 'prod' }, { ...NO_KEYS, AWS_PROFILE: 'dev' }, 'AWS_PROFILE. Pass --profile', 'prod'],
    [{ region: 'eu-west-1' }, {}, 'AWS_REGION. Pass --region', 'test'],
  ])('%j win over %j with a warning, and a deletion needs the option', async (settings, environment, said, caller) => {
    write('cdk.json', settings);
    expect((await world.run(['status'], withProfiles(environment))).stderr).toContain(`ignores ${said}`);
    expect(world.calls).toMatchObject([{ caller }]);
    await expect(connected({}, environment, (aws) => aws.announceDeletion())).rejects.toThrow(said);
    expect(await connected(settings, environment, (aws) => aws.announceDeletion())).toMatchObject({ code: 0 });
  });

  test("are an error if they can't be read", async () => {
    writeFileSync(join(world.folder, 'cdk.json'), '{ "profile": ');
    expect(await world.run(['status'])).toMatchObject({ code: 1, stderr: expect.stringMatching(/cdk.json may name/) });
  });
});

describe('a profile that does not exist, beside a web identity token', () => {
  const environment = () => {
    const AWS_WEB_IDENTITY_TOKEN_FILE = join(world.folder, 'token');
    writeFileSync(AWS_WEB_IDENTITY_TOKEN_FILE, 'token');
    const { answers } = world.account;
    answers.AssumeRoleWithWebIdentity = answers.AssumeRole;
    return { ...NO_KEYS, AWS_WEB_IDENTITY_TOKEN_FILE, AWS_ROLE_ARN: ROLE };
  };

  test('is an error as --profile', async () => {
    const { code, stderr } = await world.run(['status', '--profile', 'typo'], withProfiles(environment()));
    expect([code, stderr, world.calls]).toEqual([1, expect.stringContaining('profile "typo"'), []]);
  });

  test('is a warning as AWS_PROFILE, and refuses a deletion', async () => {
    const variables = { ...environment(), AWS_PROFILE: 'typo' };
    const { code, stderr } = await world.run(['status'], withProfiles(variables));
    expect([code, stderr]).toEqual([0, expect.stringMatching(/^warning: AWS_PROFILE is "typo", but there is no such/)]);
    await expect(connected({}, variables, (aws) => aws.announceDeletion())).rejects.toThrow(/ambiguous/);
  });
});

test("a deletion prints the account in the resource's ARN, without calling STS", async () => {
  const arn = 'arn:aws:sagemaker:us-east-1:999999999999:feature-group/sessions';
  const { stderr } = await connected({}, {}, (aws) => aws.announceDeletion(arn));
  expect(stderr).toBe('Account 999999999999, region us-east-1, using the access keys in the environment.\n');
  expect(world.otherCalls).toEqual([]);
});

describe('a profile with mfa_serial', () => {
  test.each<[string[], NodeJS.ProcessEnv]>([
    [['--profile', 'admin'], {}],
    [[], { ...NO_KEYS, AWS_PROFILE: 'admin' }],
  ])('asks once for the code (%j, %j)', async (args, environment) => {
    await world.createGroup('sessions');
    const { code, stderr } = await world.run(['adopt', 'sessions', ...args], withProfiles(environment), '123 456\n');
    expect([code, stderr.match(/MFA code for \S+: /g)]).toEqual([0, [`MFA code for ${DEVICE}: `]]);
    expect(world.otherCalls.filter(({ operation }) => operation === 'AssumeRole')).toMatchObject([
      { caller: 'dev', input: { SerialNumber: DEVICE, TokenCode: '123456' } },
    ]);
    expect([world.calls.at(-1)!.caller, world.otherCalls.at(-1)!.caller]).toEqual(['assumed', 'assumed']);
  });

  test.each([
    [undefined, /needs an MFA code for .*phone, but there is no terminal/],
    ['', /6 digits/],
    ['12345\n', /6 digits/],
  ])('fails clearly when the user types %j', async (typed, said) => {
    const outcome = await world.run(['status', '--profile', 'admin'], withProfiles(), typed);
    expect(outcome).toMatchObject({ code: 1, stderr: expect.stringMatching(said) });
    expect(world.otherCalls).toEqual([]);
  });
});

test("a CA bundle that can't be read is a warning", async () => {
  expect(await world.run(['status'], { AWS_CA_BUNDLE: 'missing.pem' })).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^warning: The CA bundle can't be read.*missing.pem/),
  });
});

describe('a client of any class', () => {
  test('is made once, with the role and the region, and its errors name the IAM action', async () => {
    world.account.denied.add('DescribeExecution');
    await connected({}, {}, async (home) => {
      const aws = await home.assumeRole({ RoleArn: ROLE }, 'eu-west-1');
      expect(aws.client(SFNClient)).toBe(aws.client(SFNClient));
      expect(aws.client(S3Client, { forcePathStyle: true }).config.forcePathStyle).toBe(true);
      await expect(
        aws.client(SFNClient).send(new DescribeExecutionCommand({ executionArn: 'a' })),
      ).rejects.toMatchObject({
        call: { action: 'states:DescribeExecution', region: 'eu-west-1' },
      });
    });
    expect(world.otherCalls).toMatchObject([
      { operation: 'AssumeRole', caller: 'test', input: { RoleArn: ROLE, RoleSessionName: 'feature-ttl' } },
      { operation: 'DescribeExecution', caller: 'assumed', region: 'eu-west-1' },
    ]);
  });

  test.each([
    [3_600_000, false],
    [60_000, true],
  ])('with a role that expires in %d ms, assumes it again: %s', async (leftMs, isAssumedAgain) => {
    const Expiration = new Date(Date.now() + leftMs).toISOString();
    world.account.answers.AssumeRole = () => ({
      Credentials: { AccessKeyId: 'assumed', SecretAccessKey: 'test', SessionToken: 'test', Expiration },
    });
    await connected({}, {}, async (home) => (await home.assumeRole({ RoleArn: ROLE })).identity());
    expect(world.otherCalls.filter(({ operation }) => operation === 'AssumeRole').length > 1).toBe(isAssumedAgain);
  });
});

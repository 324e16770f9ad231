import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ServiceError } from '../../lib/testing';
import { offlineEnvironment } from '../support/offline';
import { synth, sessions } from './apps';
import { eachWorld, type World } from './world';

let world: World;
eachWorld((next) => (world = next));

const NO_KEYS = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };

async function expectOneLine(args: string[], environment: NodeJS.ProcessEnv, said: RegExp) {
  const { code, stdout, stderr } = await world.run(args, environment);
  expect([code, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(/^error: [^\n]+\n$/);
  expect(stderr).toMatch(said);
}

test.each<[string[], NodeJS.ProcessEnv, RegExp]>([
  [['status'], NO_KEYS, /no usable AWS credentials. Pass --profile/],
  [['status', '--profile', 'typo'], {}, /no usable AWS credentials.*profile "typo"/],
  [['status'], { AWS_REGION: undefined }, /No AWS region is set. Pass --region/],
  [['status', '--region', 'us east 1'], {}, /is not a valid region/],
  [
    ['status'],
    { AWS_ENDPOINT_URL_SAGEMAKER: offlineEnvironment().AWS_ENDPOINT_URL, AWS_MAX_ATTEMPTS: '1' },
    /no response to sagemaker:ListFeatureGroups/,
  ],
  [['status', '--max', '90'], {}, /--max.*no unit. Write 90d/],
  [['status', '--max', '4', 'weeks'], {}, /no unit/],
  [['plan'], {}, /no synthesized app in .*cdk.out. Run "npx cdk synth"/],
  [['adopt', 'Sessions'], {}, /no feature group "Sessions" in us-east-1. Check its spelling and case/],
  [['adopt', 'a b\n\u001b[2J'], {}, /neither the name nor the ARN/],
  [
    ['adopt', 'arn:aws:sagemaker:eu-west-1:123456789012:feature-group/a', '--region', 'us-east-1'],
    {},
    /ARN is in eu-west-1/,
  ],
])('%j with %j gives one line', expectOneLine);

test.each([
  ['AccessDeniedException', /denied to sagemaker:ListFeatureGroups in us-east-1. Allow that action/],
  ['ExpiredTokenException', /expired or wrong.*aws sso login/],
  ['ThrottlingException', /kept throttling/],
  ['Odd', /failed in us-east-1 with Odd: two lines\\u001b\[2J/],
])("the service's %s gives one line", async (name, said) => {
  world.intercept = () => Promise.reject(new ServiceError(name, 'two\nlines\u001b[2J'));
  await expectOneLine(['status'], { AWS_MAX_ATTEMPTS: '1' }, said);
});

test('plan names the CloudFormation action that it may not call', async () => {
  synth(world, (stack) => sessions(stack));
  world.account.denied.add('DescribeStacks');
  await expectOneLine(['plan'], {}, /denied to cloudformation:DescribeStacks/);
});

test('a profile gives the credentials and the region, and --region wins', async () => {
  const AWS_CONFIG_FILE = join(world.folder, 'config');
  writeFileSync(
    AWS_CONFIG_FILE,
    '[profile prod]\nregion = eu-north-1\naws_access_key_id = prod\naws_secret_access_key = test\n',
  );
  const environment = { AWS_CONFIG_FILE, AWS_REGION: undefined };
  expect(await world.run(['status', '--profile', 'prod'], environment)).toMatchObject({
    stdout: expect.stringMatching('eu-north-1'),
    stderr: '',
  });
  expect((await world.run(['--profile', 'prod', 'status', '--region', 'EU-West-2'], environment)).stdout).toMatch(
    'eu-west-2',
  );
  expect(world.calls.map(({ caller }) => caller)).toEqual(['prod', 'prod']);
  expect((await world.run(['status'], { AWS_REGION: undefined, AWS_DEFAULT_REGION: 'ca-central-1' })).stdout).toMatch(
    'ca-central-1',
  );
});

test.each(['plan', 'status', 'sweep', 'adopt'])('%s --help has examples and the exit codes', async (command) => {
  const { code, stdout } = await world.run([command, '--help']);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    new RegExp(`--profile.*Examples:\n  npx --no-install feature-ttl ${command}.*Exit codes`, 's'),
  );
});

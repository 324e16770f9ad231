import { readDeployedLimits, recordLimits } from '../../lib/hosts/enforcer/deployed-limits';
import { days, target } from '../support/enforcer-config';
import { FakeClock } from '../support/fake-clock';
import { FakeS3 } from '../support/fake-s3';
import { awsError } from '../support/in-process';

describe('the record of deployments', () => {
  function setUp() {
    const s3 = new FakeS3(new FakeClock());
    s3.createBucket('b');
    return {
      s3,
      deploy: (id: string, ...targets: object[]) =>
        recordLimits(s3.client, { Bucket: 'b', Targets: JSON.stringify(targets) }, id),
      read: () => readDeployedLimits(s3.client, 'b', 'online/g').then(({ changes }) => changes),
    };
  }

  test('has each change of a limit once, and the removal of a target', async () => {
    const { deploy, read } = setUp();
    expect(await read()).toEqual([]);
    for (const [index, limits] of [[30], [30], [7], [90], [90], [], []].entries()) {
      await deploy(String(index), ...limits.map((count) => target(count)));
    }
    expect(await read()).toEqual([
      { deploymentId: '0', limit: days(30) },
      { deploymentId: '2', limit: days(7) },
      { deploymentId: '3', limit: days(90) },
      { deploymentId: '5' },
    ]);
  });

  test('says that a target which is added later had no limit before', async () => {
    const { deploy, read } = setUp();
    await deploy('a');
    await deploy('b', target(30));
    expect(await read()).toEqual([{ deploymentId: 'b' }, { deploymentId: 'b', limit: days(30) }]);
  });

  test('keeps the last 50 changes', async () => {
    const { deploy, read } = setUp();
    for (let count = 1; count <= 52; count++) await deploy(String(count), target(count));
    const changes = await read();
    expect([changes.length, changes[0].limit, changes.at(-1)!.limit]).toEqual([50, days(3), days(52)]);
  });

  test('starts again if it is damaged, and never because it could not be read', async () => {
    const { s3, deploy, read } = setUp();
    s3.bucket('b').put('deployments/limits.json', '{');
    await deploy('a', target(30));
    s3.beforeCall = () => {
      s3.beforeCall = undefined;
      return Promise.reject(awsError('AccessDenied', 403));
    };
    await expect(deploy('b', target(7))).rejects.toMatchObject({ name: 'AccessDenied' });
    expect(await read()).toEqual([{ deploymentId: 'a', limit: days(30) }]);
  });
});

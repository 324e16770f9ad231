import { readDeployedLimits, recordLimits } from '../../lib/operations/enforce/deployed-limits';
import { applyDeployments, limitOf } from '../../lib/operations/enforce/history';
import { FakeClock } from '../support/fake-clock';
import { FakeS3 } from '../support/fake-s3';
import { awsError } from '../support/in-process';

const target = (Value: number, more = {}): any => ({
  store: 'online',
  name: 'g',
  ttl: { Unit: 'Days', Value },
  ...more,
});
const days = (count: number) => limitOf(target(count));

describe('the record of deployments', () => {
  function setUp() {
    const s3 = new FakeS3(new FakeClock());
    s3.createBucket('b');
    return {
      s3,
      deploy: (id: string, ...targets: object[]) =>
        recordLimits(s3.client, { Bucket: 'b', Targets: JSON.stringify(targets) }, id),
      read: (name = 'g') => readDeployedLimits(s3.client, 'b', `online/${name}`),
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

describe('with a limit of 30 days in force', () => {
  // Each deployment's id is its position, and 0 days stands for the removal of the target.
  test.each<[string, string | undefined, number[], number | undefined]>([
    ['no new deployment', '0', [30], 30],
    ['a shorter limit', '0', [30, 7], 30],
    ['a longer limit', '0', [30, 90], 90],
    ['a longer limit, and the first again', '0', [30, 90, 30], 90],
    ['a removal, and the first limit again', '0', [30, 0, 30], undefined],
    ['changes that a run has seen', '2', [365, 90, 30], 30],
    ['a last seen deployment that is no longer kept', 'earlier', [30], undefined],
    ['a record that is gone', '0', [], undefined],
    ['no record yet', undefined, [], 30],
    ['a first record of the same limit', undefined, [30], 30],
    ['a first record of a shorter limit', undefined, [7], 30],
    ['a first record of a longer limit', undefined, [90], undefined],
    ['a first record of no limit', undefined, [0, 30], undefined],
  ])('what is in force after %s', (_, deploymentId, limits, enforced) => {
    const deployed = limits.map((count, id) => ({ deploymentId: String(id), limit: count ? days(count) : undefined }));
    expect(applyDeployments({ identity: 'x', enforced: days(30), deploymentId }, deployed)).toEqual({
      identity: 'x',
      enforced: enforced && days(enforced),
      deploymentId: deployed.at(-1)?.deploymentId,
    });
  });
});

test('the basis of a limit keeps its stored form, and differs for each selection', () => {
  const selections = [undefined, 'all', [{ attribute: 'type', value: 'session' }]];
  expect(selections.map((items) => limitOf(target(30, { items })).basis)).toEqual([
    '[null,false]',
    '[null,false]',
    '[null,false,[{"attribute":"type","value":"session"}]]',
  ]);
});

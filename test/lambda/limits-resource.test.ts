import { handleLimitsRequest } from '../../lambda/enforcer/limits-resource';
import { stackWith } from '../enforcer/scene';
import { FakeClock } from '../support/fake-clock';
import { FUNCTION_TIMEOUT_MS, settle, useFakeLambda, withResponseUrl } from '../support/fake-lambda';
import { FakeS3 } from '../support/fake-s3';
import { awsError } from '../support/in-process';
import { templateOf } from '../support/stacks';

useFakeLambda();

const sessions = (Value: unknown) => ({ store: 'online', name: 'sessions', ttl: { Unit: 'Days', Value } });

function setUp() {
  const s3 = new FakeS3(new FakeClock());
  s3.createBucket('b');
  const send = async (RequestType: string, RequestId: string, targets: object[]) => {
    const responses: any[] = [];
    const request = { RequestType, RequestId, ResourceProperties: { Bucket: 'b', Targets: JSON.stringify(targets) } };
    const receive = (body: string) => (responses.push(JSON.parse(body)), 200);
    await settle(withResponseUrl(request, receive, (one) => handleLimitsRequest(one, FUNCTION_TIMEOUT_MS, s3.client)));
    expect(responses).toHaveLength(1);
    return responses[0];
  };
  return { s3, send, stored: () => JSON.parse(String(s3.bucket('b').current('deployments/limits.json')!.body)) };
}

test('each change is recorded once, in format 1', async () => {
  const { send, stored } = setUp();
  await send('Create', 'a', [sessions(30)]);
  await send('Update', 'b', [sessions('30')]);
  await send('Update', 'c', []);
  await send('Update', 'd', []);
  await send('Update', 'e', [sessions(1)]);
  expect(await send('Delete', 'f', [])).toMatchObject({ Status: 'SUCCESS' });
  expect(stored()).toEqual({
    formatVersion: 1,
    targets: {
      'online/sessions': [
        { deploymentId: 'a', limit: { seconds: 2_592_000, basis: '[null,false]' } },
        { deploymentId: 'c' },
        { deploymentId: 'e', limit: { seconds: 86_400, basis: '[null,false]' } },
      ],
    },
  });
});

test.each([
  [120, { Status: 'SUCCESS' }],
  [
    200,
    { Status: 'FAILED', Reason: expect.stringMatching(/could not record its limits in the bucket b.*AccessDenied/) },
  ],
])('when access is denied for %d seconds', async (seconds, response) => {
  const { s3, send } = setUp();
  const allowedAt = Date.now() + seconds * 1_000;
  s3.beforeCall = () => (Date.now() < allowedAt ? Promise.reject(awsError('AccessDenied', 403)) : undefined);
  expect(await send('Create', 'a', [sessions(30)])).toMatchObject(response);
});

test('the resource waits for its policy, and is never sent a Delete, which an earlier version could not answer', () => {
  jest.useRealTimers();
  const resources = Object.values<any>(templateOf(stackWith()).Resources);
  expect(resources.find(({ Type }) => Type === 'Custom::TtlEnforcerLimits')).toMatchObject({
    DependsOn: [expect.stringMatching(/^EnforcerOnlineAccessInline/)],
    DeletionPolicy: 'Retain',
    UpdateReplacePolicy: 'Retain',
  });
});

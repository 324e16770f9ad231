import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@smithy/core/client';
import { runInProcess } from '../cli/run-in-process';
import { ACCOUNT, serviceOf, type Account } from './account';
import { SYSTEM_CLOCK, type FakeClock } from './fake-clock';
import { awsError, asSdkAnswer } from './in-process';
import { offlineEnvironment } from './offline';

type Answering = Pick<Account, 'account' | 'region'> & { call(...call: Parameters<Account['call']>): unknown };

export const folder = mkdtempSync(join(tmpdir(), 'feature-ttl-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** Runs the command on `clock`. Each call goes to the account of its credentials, and STS knows only `accounts`. */
export async function runCommand(
  clock: FakeClock,
  accounts: readonly Answering[],
  args: string[],
  { cwd = folder, typed }: Partial<Parameters<typeof runInProcess>[1]> = {},
) {
  const { send } = Client.prototype;
  const connected = new WeakSet<object>();
  // The answer comes from below the command's own middleware, and from above the SDK's retries and the network.
  function sendToAccount(this: any, ...parameters: any) {
    const answer =
      (_next: unknown, { commandName }: any) =>
      async ({ input }: any) => ({
        output: await asSdkAnswer(() => route(accounts, this, commandName.replace(/Command$/, ''), input)),
      });
    if (!connected.has(this)) this.middlewareStack.add(answer, { step: 'initialize', priority: 'low' });
    connected.add(this);
    return send.apply(this, parameters);
  }
  const spies = [
    jest.spyOn(Client.prototype, 'send').mockImplementation(sendToAccount),
    jest.spyOn(SYSTEM_CLOCK, 'sleep').mockImplementation(clock.sleep),
    // The system clock reads this too.
    jest.spyOn(Date, 'now').mockImplementation(clock.now),
  ];
  try {
    return await runInProcess(args, { cwd, typed, env: { ...offlineEnvironment(), HOME: cwd } });
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

async function route(accounts: readonly Answering[], client: any, operation: string, input: any): Promise<unknown> {
  if (serviceOf(client) === 'sts') return callSts(accounts, operation, input);
  const id = (await client.config.credentials()).accessKeyId.replace('test', ACCOUNT);
  const region = await client.config.region();
  const found = accounts.find((one) => one.account === id && one.region === region);
  if (!found) throw awsError('UnrecognizedClientException', 400, 'The region is not enabled.');
  return found.call(serviceOf(client), operation, input, { client });
}

/** The access key of a role is its account. */
function callSts(accounts: readonly Answering[], operation: string, { RoleArn = '', ExternalId = '' }): object {
  if (operation === 'GetCallerIdentity') return { Account: ACCOUNT, Arn: `arn:aws:iam::${ACCOUNT}:user/test` };
  const AccessKeyId = RoleArn.split(':')[4];
  const isTrusted = accounts.some(({ account }) => account === AccessKeyId);
  if (!isTrusted || RoleArn.endsWith('/External') !== (ExternalId === 'agreed')) throw awsError('AccessDenied', 403);
  return { Credentials: { AccessKeyId, SecretAccessKey: 'test' } };
}

/** The JSON, with each target and each overall finding also as a short line. */
export async function runForJson(clock: FakeClock, accounts: readonly Answering[], args: string[]) {
  const { code, stdout, stderr } = await runCommand(clock, accounts, [...args, '--json']);
  if (stdout === '') throw new Error(stderr);
  const json = JSON.parse(stdout);
  const rules = (findings: any[]): string[] => findings.map(({ rule }) => rule);
  const rows = json.targets.map(({ store, name, result, findings }: any) =>
    [`${store}/${name}`, result, ...rules(findings.filter(({ level }: any) => level !== 'note'))].join(' '),
  );
  return { ...json, code, stdout, stderr, rows, overall: rules(json.findings) };
}

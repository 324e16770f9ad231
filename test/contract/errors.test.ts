import { EnforcementMode } from '../../lib';
import type { EnforcerAccount } from '../enforcer/account';
import { awsError } from '../support/in-process';
import { DAY, identifiersIn, MINUTE, quotingError, quotingMessage } from './data';
import { outage } from './faults';
import { EnforcerHost, type Host, type Seen } from './hosts';
import { MAX_ATTEMPTS } from './invariants';
import { HOST_NAMES, OLD_COUNT, setUp } from './setup';
import { templateFor } from './templates';
import { Watch } from './watch';

// An error says what happened, and harms no more than it has to.

const BLAMES_A_BUG = /failed with Error|as a bug/;
const wordsOf = (host: Host & { printed?: string }, { text }: Seen) => host.printed ?? text;

for (const hostName of ['command', 'enforcer'] as const) {
  test(`${hostName}, online: 60 deletions in a row are refused`, async () => {
    const { account, store, host } = await setUp(hostName, 'online', { oldCount: 100 });
    const refused = new Set<string>();
    account.intercept = ({ operation, input }) => {
      if (operation !== 'DeleteRecord') return;
      if (refused.size < 60) refused.add(input.RecordIdentifierValueAsString);
      if (refused.has(input.RecordIdentifierValueAsString)) throw quotingError('ValidationError', 400, input);
    };
    const seen = await host.run();
    expect([seen.isPass, seen.changed, await store.gone()]).toEqual([false, 40, 40]);
    expect(wordsOf(host, seen)).not.toMatch(BLAMES_A_BUG);
    expect(identifiersIn(seen.text)).toEqual([]);
  });
}

for (const hostName of HOST_NAMES) {
  test(`${hostName}, online: a key policy refuses the read of every record`, async () => {
    const { account, store, host } = await setUp(hostName, 'online', { oldCount: 100 });
    account.intercept = ({ operation, input, answerWith }) => {
      if (operation !== 'BatchGetRecord') return;
      const [{ FeatureGroupName, RecordIdentifiersValueAsString: ids }] = input.Identifiers;
      const Errors = ids.map((id: string) => ({
        FeatureGroupName,
        RecordIdentifierValueAsString: id,
        ErrorCode: 'AccessDeniedException',
        ErrorMessage: `The key's policy does not allow kms:Decrypt. ${quotingMessage([id])}`,
      }));
      answerWith(() => ({ Records: [], Errors, UnprocessedIdentifiers: [] }));
    };
    const seen = await host.run();
    expect([seen.isPass, await store.gone(), seen.claims]).toEqual([false, 0, []]);
    expect(wordsOf(host, seen)).not.toMatch(BLAMES_A_BUG);
    expect(identifiersIn(seen.text)).toEqual([]);
  });

  test(`${hostName}, online: an outage of 70 seconds near the end does not discard the scan`, async () => {
    const { account, host } = await setUp(hostName, 'online', { oldCount: 40 });
    let [pages, firstPages, deletions, endsAt] = [0, 0, 0, 0];
    account.intercept = (call) => {
      if (call.operation === 'DeleteRecord') deletions++;
      if (call.operation !== 'ListRecords' || deletions > 0) return;
      if (++pages === 8) endsAt = account.clock.now() + 70_000;
      if (account.clock.now() < endsAt) throw outage(call);
      if (!call.input.NextToken) firstPages++;
    };
    const { isComplete } = await host.run();
    expect([endsAt > 0, isComplete, firstPages]).toEqual([true, true, 1]);
  });
}

for (const hostName of HOST_NAMES) {
  test(`${hostName}, table: the read of its settings stays throttled`, async () => {
    const { account, store, host } = await setUp(hostName, 'table');
    let attempts = 0;
    account.intercept = async ({ operation, client }) => {
      if (operation !== 'DescribeTimeToLive') return;
      attempts += await client!.config.maxAttempts();
      throw awsError('ThrottlingException');
    };
    expect([(await host.run()).isPass, await store.gone()]).toEqual([false, 0]);
    expect(attempts).toBeGreaterThan(1);
    expect(attempts).toBeLessThanOrEqual(MAX_ATTEMPTS);
  });
}

const DAMAGES: Record<string, (body: string) => string> = {
  empty: () => '',
  null: () => 'null',
  'an empty object': () => '{}',
  'cut short': (body) => body.slice(0, body.length / 2),
};

/** Damages the enforcer's files whose keys match, and gives their URIs. */
function damage(account: EnforcerAccount, how: string, isWanted: (key: string, body: string) => boolean): string[] {
  return [...account.s3.buckets].flatMap(([name, bucket]) =>
    bucket.keys().flatMap((key) => {
      const body = String(bucket.current(key)!.body);
      if (!isWanted(key, body)) return [];
      bucket.put(key, Buffer.from(DAMAGES[how](body)));
      return `s3://${name}/${key}`;
    }),
  );
}

/** An enforcer of a group, whose files get damaged, and of a table. */
async function twoTargets() {
  const surroundings = await setUp('enforcer', 'online', { others: ['table'] });
  const { account, host, otherStores } = surroundings;
  // A run that goes round in circles is stopped, and then lacks its reports.
  let invocations = 0;
  account.runtime.aroundInvocation = (_, invoke) => {
    if (++invocations === 200) host.stop();
    return invoke();
  };
  const tableReport = () => new EnforcerHost(account, otherStores[0]).reports().at(-1);
  const expectFinding = (seen: Seen, uris: string[]) => {
    const findings = host.reports().flatMap((report) => report.findings);
    const named = findings.filter(
      ({ rule, text }) => rule === 'file-damaged' && uris.some((uri) => text.includes(uri)),
    );
    expect([seen.isPass, named.length > 0, identifiersIn(seen.text)]).toEqual([false, true, []]);
  };
  return { ...surroundings, tableReport, expectFinding };
}

const REPAIRED = { result: 'pass', figures: { repaired: OLD_COUNT } };
const isGroupState = (key: string) => key.startsWith('state/online/');
const isGroupWork = (key: string) => key.startsWith('work/online/');

for (const how of Object.keys(DAMAGES)) {
  test(`enforcer, damaged files: the state is ${how}`, async () => {
    const { account, host, tableReport, expectFinding } = await twoTargets();
    const uris = damage(account, how, isGroupState);
    expectFinding(await host.run(), uris);
    expect(tableReport()).toMatchObject(REPAIRED);
  });

  test(`enforcer, damaged files: the state of a removed target is ${how}`, async () => {
    const { account, host, tableReport } = await twoTargets();
    expect(damage(account, how, isGroupState)).toHaveLength(1);
    await account.deploy(templateFor(['online', 'table'], EnforcementMode.ENFORCE, ['table']));
    await host.run();
    expect([tableReport(), account.runtime.metric('RunsFinished')]).toMatchObject([REPAIRED, [1, 1]]);
  });

  // All targets share this file, so the table may have to wait again. It still has to be scanned.
  test(`enforcer, damaged files: the deployed limits are ${how}`, async () => {
    const { account, host, tableReport, expectFinding } = await twoTargets();
    const uris = damage(account, how, (key) => key === 'deployments/limits.json');
    const earlier = tableReport()!.scannedAt;
    expectFinding(await host.run(), uris);
    expect(Date.parse(tableReport()!.scannedAt!)).toBeGreaterThan(Date.parse(earlier!));
  });

  test(`enforcer, damaged files: every work file is ${how}`, async () => {
    const surroundings = await twoTargets();
    const { account, host, tableReport, expectFinding } = surroundings;
    const uris: string[] = [];
    new Watch(surroundings, { strike: () => uris.push(...damage(account, how, isGroupWork)) }, 'changing');
    expectFinding(await host.run(), uris);
    expect(tableReport()).toMatchObject(REPAIRED);
  });

  test(`enforcer, damaged files: the list of old records is ${how}`, async () => {
    const { account, host, tableReport, expectFinding } = await twoTargets();
    const uris: string[] = [];
    account.intercept = ({ operation, input }) => {
      if (operation !== 'GetObject' || !isGroupWork(input.Key) || uris.length > 0) return;
      uris.push(...damage(account, how, (key, body) => key === input.Key && identifiersIn(body).length > 0));
    };
    expectFinding(await host.run(), uris);
    expect(tableReport()).toMatchObject(REPAIRED);
  });
}

/** `end` acts on each request for a worker, once a DELETE has outlasted one. */
async function endsWithoutStatement(rule: string, end: (account: EnforcerAccount) => void): Promise<void> {
  const { account, host } = await setUp('enforcer', 'Iceberg');
  const { athena, runtime } = account;
  account.intercept = ({ input }) => {
    if (input.QueryString?.startsWith('DELETE')) athena.statementMs = 30 * DAY;
    // Fewer polls fill an invocation's time.
    if (input.QueryExecutionId && athena.statementMs > DAY) account.clock.advance(MINUTE / 2);
  };
  runtime.aroundInvocation = async (request, invoke) => {
    if (request.action === 'work' && athena.statementMs > DAY) end(account);
    return invoke();
  };
  expect((await host.run()).rules).toContain(rule);
  expect([athena.statements.at(-1), athena.catchUp()]).toEqual([expect.stringMatching(/^DELETE/), []]);
}

test('enforcer, Iceberg: a run that takes too long cancels its statement', () =>
  endsWithoutStatement('run-too-long', ({ clock }) => clock.advance(6.5 * DAY)));

test('enforcer, Iceberg: a target whose workers fail has its statement cancelled', () =>
  endsWithoutStatement('run-failed', () => {
    throw Object.assign(new Error('The function crashed.'), { name: 'Lambda.Unknown' });
  }));

import type { ChildProcess } from 'node:child_process';
import { startRehearsal } from '../deploy/support';
import { writeOfflineStores } from '../rehearsal/offline-writer';
import type { Rehearsal, RehearsalOptions } from '../rehearsal/rehearsal';
import { ACCOUNT, REGION } from '../rehearsal/types';
import { runNode } from '../support/run';

export const optIn = (account = ACCOUNT) => ['--create-in-account', account, '--region', REGION];
export const only = (...steps: string[]) => steps.flatMap((step) => ['--only', step]);
export const SHORT_SNAPSHOTS = ['--snapshot-age', '1'];

/** A rehearsal in which every step of `npm run test:aws` can run. */
export async function startAccount(options?: RehearsalOptions): Promise<Rehearsal> {
  const rehearsal = await startRehearsal({ skipsValidation: true, ...options });
  writeOfflineStores(rehearsal.account.data);
  rehearsal.account.data.athena.statementMs = 0;
  return rehearsal;
}

/** Runs the script, and checks that it was denied nothing and left the account as it found it. */
export async function runScript(rehearsal: Rehearsal, args: string[], onStart?: (script: ChildProcess) => void) {
  const before = await contentsOf(rehearsal);
  // The trial reads failure reasons from the CDK CLI's log, which must work in a pipeline too.
  const env = { ...rehearsal.environment, CI: 'true' };
  const outcome = await runNode(['--import', 'tsx', 'test/aws/run.ts', ...args], { env }, onStart);
  expect(rehearsal.account.violations).toEqual([]);
  expect(rehearsal.enforcers.denied).toEqual([]);
  expect(await contentsOf(rehearsal)).toEqual(before);
  expect(outcome.stderr).not.toContain('remove them by hand');
  return { ...outcome, lines: outcome.stdout.split('\n').map((line) => line.trim()) };
}

async function contentsOf({ account, sagemaker }: Rehearsal) {
  const { s3, tables, athena } = account.data;
  const stores = [s3.buckets, tables, athena.workGroups, athena.tables, athena.parquetTables, athena.textTables];
  return {
    stacks: account.stacks.filter(({ status }) => status !== 'DELETE_COMPLETE').map(({ name }) => name),
    // The imported table is retained, and then deleted with the SDK. `stores` has each table that exists.
    resources: [...account.resources].map(({ type }) => type).filter((type) => type !== 'AWS::DynamoDB::GlobalTable'),
    groups: (await sagemaker.listFeatureGroups({})).FeatureGroupSummaries,
    stores: stores.flatMap((store) => [...store.keys()]),
  };
}

import { duration } from '../core/words';
import { findingsOf } from './scope';

type NoDetails = Record<string, never>;

interface ReportRules {
  'no-enforcer': NoDetails;
  'no-enforcer-in-region': NoDetails;
  'enforcer-too-new': { readonly enforcer: string };
  'state-machine-encrypted': { readonly name: string };
  'no-reports': { readonly location: string };
  'no-report': NoDetails;
  'report-stale': { readonly lastRunAt: string; readonly intervalSeconds: number };
  'report-outdated': NoDetails;
  'report-unreadable': { readonly count: number; readonly uri: string; readonly reason: string };
  'report-too-new': { readonly count: number; readonly uri: string };
  'target-not-enforced': { readonly enforcer: string; readonly isDeployed: boolean };
  'runs-missed': { readonly longestGapSeconds: number; readonly intervalSeconds: number };
  'earlier-findings': { readonly runs: number; readonly rules: readonly string[] };
}

const UPGRADE = 'Upgrade cdk-feature-store-ttl where this command runs.';
const CHECK_SCHEDULE =
  "Check that the enforcer's schedule is enabled, and look at its executions in Step Functions. " +
  '"feature-ttl audit" checks the data now.';

export const reportFinding = findingsOf<ReportRules>({
  'no-enforcer': () => ({
    text: 'No enforcer with a target was found, so there is nothing to report on.',
    fix: 'Check the accounts and regions. For an enforcer that was removed, pass --bucket. "feature-ttl audit" needs no enforcer.',
  }),
  'no-enforcer-in-region': () => ({
    text: 'This account and region has no enforcer, so nothing in it is covered.',
    fix: 'Check it with "feature-ttl audit".',
  }),
  'enforcer-too-new': ({ enforcer }) => ({
    text: `This version can't read the list of targets of the enforcer ${enforcer}.`,
    fix: UPGRADE,
  }),
  'state-machine-encrypted': ({ name }) => ({
    text: `The state machine ${name} is encrypted, and was not read. It is not named like an enforcer's.`,
    fix: 'If it is an enforcer, allow kms:Decrypt on its key.',
  }),
  'no-reports': ({ location }) => ({
    text: `${location} has no report from this period.`,
    fix: "Check the bucket's name, or pass a longer --since.",
  }),
  'no-report': () => ({
    text: 'The enforcer has no readable report on this target from this period.',
    fix: `If the target is new, wait for the next run. ${CHECK_SCHEDULE}`,
  }),
  'report-stale': ({ lastRunAt, intervalSeconds }) => ({
    text: `The last run started at ${lastRunAt}, but runs should be at most ${duration(intervalSeconds)} apart.`,
    fix: CHECK_SCHEDULE,
  }),
  'report-outdated': () => ({
    text: "The target's limit or the enforcer's mode has changed since the last run.",
    fix: 'Wait for the next run, or start one.',
  }),
  'report-unreadable': ({ count, uri, reason }) => ({
    text: `Stored reports that could not be read: ${count}. One is ${uri} (${reason}).`,
    fix: 'Check that you may read the object and use its key. If it is damaged, restore an earlier version of it.',
  }),
  'report-too-new': ({ count, uri }) => ({
    text: `Stored reports in a newer format: ${count}. One is ${uri}.`,
    fix: UPGRADE,
  }),
  'target-not-enforced': ({ enforcer, isDeployed }) => ({
    text:
      (isDeployed
        ? `It is no longer a target of ${enforcer}.`
        : `The enforcer ${enforcer} was not found in the accounts and regions that were read.`) +
      ' The reports say nothing about the time after the last run.',
    fix: 'If it still exists, add it to an enforcer, or check it with "feature-ttl audit".',
  }),
  'runs-missed': ({ longestGapSeconds, intervalSeconds }) => ({
    text:
      `There was no run for ${duration(longestGapSeconds)}, but runs should be at most ${duration(intervalSeconds)} ` +
      'apart. In that time, data may have stayed longer than the worst case.',
  }),
  'earlier-findings': ({ runs, rules }) => ({
    text: `Earlier runs in this period that did not pass: ${runs} (${rules.join(', ')}).`,
  }),
});

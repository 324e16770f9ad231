import { findingsOf, notChecked, note } from '../core/finding';
import { show } from '../core/problems';
import { duration, listSome } from '../core/words';
import type { Failure } from '../engine/errors';
import { FIXES } from '../engine/rules';

type Unread = { readonly count: number; readonly uri: string };
type FailedRuns = { readonly runs: number; readonly rules: readonly string[] };

const UPGRADE = 'Upgrade cdk-feature-store-ttl where this command runs.';
const CHECK_SCHEDULE =
  "Check that the enforcer's schedule is enabled, and look at its executions in Step Functions. " +
  '"feature-ttl audit" checks the data now.';

export const REPORT_RULES = {
  'read-failed': notChecked<Failure & { subject: string }>(
    'A role, a listing or a state machine could not be read.',
    ({ subject, ...failure }) => ({
      text: `${subject} could not be read. AWS's SDK reported ${failure.error}${failure.message ? `: ${failure.message}` : '.'}`,
      fix:
        failure.kind === 'unavailable'
          ? "Check the region's name and the network, and run the command again."
          : FIXES[failure.kind],
    }),
  ),
  'filter-unmatched': notChecked<{ filter: string; enforcers?: readonly string[] }>(
    'A filter matches nothing.',
    ({ filter, enforcers = [] }) => ({
      text: `Nothing that could be listed matches ${show(filter)}.${enforcers.length > 0 ? ` The enforcers are ${listSome(enforcers, 50)}.` : ''}`,
      fix: 'Check its spelling, the accounts and the regions.',
    }),
  ),
  'no-enforcer': notChecked(
    'No enforcer with a target in this period was found, so there is nothing to report on.',
    'Check the period, the accounts and the regions. For an enforcer that was removed, pass --bucket. "feature-ttl audit" needs no enforcer.',
  ),
  'erasure-stale': notChecked<{ enforcer: string }>(
    'An enforcer has written no receipts for longer than its schedule allows, or no longer erases.',
    ({ enforcer }) => ({
      text: `No recent run of the enforcer ${enforcer} has worked on erasure requests.`,
      fix: 'Check its schedule, its subjects and its last execution. "feature-ttl run --wait" starts a run.',
    }),
  ),
  'erasures-open': note<{ enforcer: string; count: number }>('Erasure requests are open.', ({ enforcer, count }) => ({
    text: `Open erasure requests in the enforcer ${enforcer}: ${count}.`,
    fix: '"feature-ttl report --erasure REFERENCE" shows one.',
  })),
  'no-enforcer-in-region': note(
    'This account and region has no enforcer, so nothing in it is covered.',
    'Check it with "feature-ttl audit".',
  ),
  'enforcer-too-new': notChecked<{ enforcer: string }>('A newer version deployed it.', ({ enforcer }) => ({
    text: `This version can't read the list of targets of the enforcer ${enforcer}.`,
    fix: UPGRADE,
  })),
  'state-machine-encrypted': note<{ name: string }>('Another state machine is encrypted.', ({ name }) => ({
    text: `The state machine ${name} is encrypted, and was not read. It is not named like an enforcer's.`,
    fix: 'If it is an enforcer, allow kms:Decrypt on its key.',
  })),
  'no-reports': notChecked<{ location: string }>('A `--bucket` has no report.', ({ location }) => ({
    text: `${location} has no report from this period.`,
    fix: "Check the bucket's name, or pass a longer --since.",
  })),
  'no-report': notChecked(
    'The enforcer has no readable report on this target from this period.',
    `If the target is new, wait for the next run. ${CHECK_SCHEDULE}`,
  ),
  'report-stale': notChecked<{ lastRunAt: string; intervalSeconds: number }>(
    'No run has finished for as long as makes the alarm `MissedRun` fire.',
    ({ lastRunAt, intervalSeconds }) => ({
      text: `The last run started at ${lastRunAt}, but runs should be at most ${duration(intervalSeconds)} apart.`,
      fix: CHECK_SCHEDULE,
    }),
  ),
  'last-run-failed': notChecked<{ status: string; startedAt: string }>(
    "The enforcer's latest execution failed, timed out or was stopped.",
    ({ status, startedAt }) => ({
      text: `The enforcer's latest run, which started at ${startedAt}, ended with the status ${status}.`,
      fix: 'Open the execution in Step Functions to see why. "feature-ttl run --wait" starts another.',
    }),
  ),
  'report-outdated': notChecked(
    "The target's limit or the enforcer's mode has changed since the last run.",
    'Wait for the next run, or start one with "feature-ttl run --wait".',
  ),
  'report-unreadable': notChecked<Unread & { reason: string }>(
    "A report is damaged or can't be read.",
    ({ count, uri, reason }) => ({
      text: `Stored reports that could not be read: ${count}. One is ${uri} (${reason}).`,
      fix: 'Check that you may read the object and use its key. If it is damaged, restore an earlier version of it.',
    }),
  ),
  'report-too-new': notChecked<Unread>('A report has a newer format.', ({ count, uri }) => ({
    text: `Stored reports in a newer format: ${count}. One is ${uri}.`,
    fix: UPGRADE,
  })),
  'target-not-enforced': notChecked<{ enforcer: string; isDeployed: boolean }>(
    'The target has reports in the period, but no enforcer has it now.',
    ({ enforcer, isDeployed }) => ({
      text:
        (isDeployed
          ? `It is no longer a target of ${enforcer}.`
          : `The enforcer ${enforcer} was not found in the accounts and regions that were read.`) +
        ' The reports say nothing about the time after the last run.',
      fix: 'If it still exists, add it to an enforcer, or check it with "feature-ttl audit".',
    }),
  ),
  'runs-missed': note<{ longestGapSeconds: number; intervalSeconds: number }>(
    'Two runs were too far apart.',
    ({ longestGapSeconds, intervalSeconds }) => ({
      text:
        `There was no run for ${duration(longestGapSeconds)}, but runs should be at most ${duration(intervalSeconds)} ` +
        'apart. In that time, data may have stayed longer than the worst case.',
    }),
  ),
  'earlier-findings': note<FailedRuns>('Earlier runs did not pass.', ({ runs, rules }) => ({
    text: `Earlier runs in this period that did not pass: ${runs} (${rules.join(', ')}).`,
  })),
};

export const reportFinding = findingsOf(REPORT_RULES);

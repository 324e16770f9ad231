import { findingsOf, notChecked, note, problem, ruleOf, type Count } from '../../../core/finding';
import { show } from '../../../core/problems';
import { count as countOf } from '../../../core/words';

const LIFTED = 'The last legal hold was lifted, or the state that would show one was lost.';

export const REQUEST_RULES = {
  'erasure-request-refused': problem<{ receivedAt: string; uri: string; problem: string }>(
    'A request is not in the documented form, or has a subject that no target has.',
    ({ receivedAt, uri, problem }) => ({
      text: `The request that was written at ${receivedAt} is refused, so no run will erase anyone in it. ${problem}`,
      fix: `Find its file in ${uri} by that time, and delete it. Then submit it again, corrected.`,
    }),
  ),
  'erasure-requests-waiting': problem<Count>('The open requests are more than one run can hold.', ({ count }) => ({
    text: `${countOf(count, 'request')} can't be read until earlier ones have closed.`,
    fix: 'If that is too late, use "feature-ttl erase --delete" for those people.',
  })),
  'erasure-late': problem<{ dueAt: string; expectedAt: string }>(
    'A request will not be complete within `erasureDeadline`, unless something changes.',
    ({ dueAt, expectedAt }) => ({
      text: `The request is due at ${dueAt}. As things stand, it will not be complete before ${expectedAt}.`,
      fix: 'Its receipt says which store it is waiting for.',
    }),
  ),
  'erasure-returned': ruleOf('problem', 'note')<Count<{ unit: string }>>(
    'The people were found again after an erasure. For the first late rows in an offline store, this is a note.',
    ({ count, unit }) => ({
      text: `The people were found again after an erasure, in ${countOf(count, unit)}.`,
      fix: 'Check that no writer still sends their data. Once the request has closed, nothing looks for them.',
    }),
  ),
  'erasure-resumes': problem<Count<{ at: string }>>(
    'An erasure waits, because a legal hold was lifted, or the state that would show one was lost.',
    ({ at, count }) => ({
      text: `${LIFTED} From ${at}, a run can erase the people of ${countOf(count, 'open request')}, and that can't be undone.`,
      fix: 'If that is right, do nothing. Otherwise place the hold again before that time.',
    }),
  ),
  'erasure-will-wait': note('A legal hold has ended, and no run has warned of an erasure since.', () => ({
    text: `${LIFTED} Before the enforcer erases anything there, its waiting period starts.`,
  })),
  'erasure-work-files': notChecked(
    'The work files of an earlier run may still name the people.',
    'They go when that run has ended, or after 8 days at the latest.',
  ),
  'erasure-target-removed': notChecked<{ subject: string }>(
    'A store that may still have the people is no longer a target.',
    ({ subject }) => ({
      text: `It is no longer a target for the subject ${show(subject)}, and no look had shown that the people are gone for good.`,
      fix: 'Add it again. If it no longer exists, withdraw the request by deleting its file, and submit it again.',
    }),
  ),
  'erasure-target-changed': notChecked(
    'The people may still be in an attribute or a folder that is no longer looked in.',
    'Change the subject back, or erase them there yourself. Then withdraw the request, and submit it again.',
  ),
  'erasure-no-subjects': problem<{ uri: string }>('Requests are open, but no target has subjects.', ({ uri }) => ({
    text: `There are erasure requests in ${uri}, but no target has subjects, so nothing reads them.`,
    fix: 'Add the subjects again. Or delete the files, which hold identifiers.',
  })),
  'erasure-not-run': ruleOf('not-checked', 'note')(
    'The last run could not read the erasure requests, or did not finish its work on them.',
    'Open its execution in Step Functions to see the error. The next run tries again.',
  ),
};

export const requestFinding = findingsOf(REQUEST_RULES);

import { findingsOf, notChecked, note, problem, ruleOf, type Finding } from '../core/finding';
import { AWS_TTL_GOES_ON, isHeld } from '../core/legal-hold';
import { resultOf, type StoreKind, type TargetReport, type WorstCase } from '../core/report';
import { duration, wholeDays } from '../core/words';
import { BACKLOG_RULES } from './backlog-rules';
import { underHold } from './held';
import { dateRanges, dateText } from './wording';

type Promised<More = object> = { readonly promiseSeconds: number } & More;
type Days = { readonly days: readonly string[] };

const ENFORCE = 'It needs an enforcer in ENFORCE mode. goneWithin in a TtlPolicy gives the longest limit that fits.';

const SHORTEN = 'Shorten the limit or the setting that adds the time, or make a longer promise.';
const SINCE = 'To judge only the time after those days, pass the next date as --since.';
const WAIT = 'Nothing needs to change. To judge only the time after that date, pass it as --since.';

export const PROMISE_RULES = {
  'promise-broken': problem<Promised<{ oldest: string }>>(
    'Data older than the promise was found.',
    ({ promiseSeconds, oldest }) => ({
      text: `Data from ${dateText(oldest)} was found, which is older than the promise of ${duration(promiseSeconds)}.`,
      fix: 'If it was written when it was already old, make the writer leave out such data. Otherwise see the other findings.',
    }),
  ),
  'promise-at-risk': ruleOf('problem', 'not-checked')<Promised<{ store: StoreKind; worstCase: WorstCase }>>(
    'The worst case is longer than the promise, or has no bound. It is `not-checked` if an audit could not look for enforcers.',
    ({ promiseSeconds, worstCase: { seconds, until, text } }) => ({
      text: `The promise is ${duration(promiseSeconds)}, but data can stay ${seconds === null ? 'for ever.' : `for ${wholeDays(seconds)}:`} ${text}`,
      fix: seconds === null ? ENFORCE : until ? WAIT : SHORTEN,
    }),
  ),
  'promise-not-checked': notChecked<Promised>('The worst case is not known.', ({ promiseSeconds }) => ({
    text: `The worst case is not known, so the promise of ${duration(promiseSeconds)} could not be checked.`,
    fix: "See the target's notes.",
  })),
  'promise-not-kept': problem<Days>('A run in the period found data older than the promise.', ({ days }) => ({
    text: `Data older than the promise was found on ${dateRanges(days)}.`,
    fix: `Nothing can change that now. ${SINCE}`,
  })),
  'promise-not-proven': ruleOf('not-checked', 'note')<Days>(
    "For a part of the period, no run shows that the promise was kept. It is a note if the target's own findings say why.",
    ({ days }) => ({
      text: `No run shows that the promise was kept on ${dateRanges(days)}.`,
      fix: `Runs were missing then, had findings, or had a longer worst case. ${SINCE}`,
    }),
  ),
  'promise-held': note<Days>('For a part of the period, the target was under a legal hold.', ({ days }) => ({
    text: `It was under a legal hold on ${dateRanges(days)}, so that time doesn't count as kept. ${AWS_TTL_GOES_ON}`,
  })),
};

export const promiseFinding = findingsOf(PROMISE_RULES);

/** The time of the oldest data that was found, if that was older than the promise at `foundAt`. */
export function oldestPastPromise(
  { figures }: TargetReport,
  promiseSeconds: number,
  foundAt: string,
): string | undefined {
  const oldest = figures?.oldestFoundTime ?? figures?.oldestEventTime;
  return oldest && Date.parse(foundAt) - Date.parse(oldest) > promiseSeconds * 1_000 ? oldest : undefined;
}

/** For a report whose figures were found at `foundAt`. */
export function ageFindings(target: TargetReport, foundAt: string): Finding[] {
  const { promiseSeconds = Infinity, limitSeconds } = target;
  const oldest = oldestPastPromise(target, promiseSeconds, foundAt);
  // Judged by the promise itself, the store's own findings say this.
  const isSaid = limitSeconds === promiseSeconds && target.findings.some(({ rule }) => BACKLOG_RULES.includes(rule));
  return oldest && !isSaid ? [promiseFinding('promise-broken', { promiseSeconds, oldest })] : [];
}

/** It adds nothing where another finding already says why there is no worst case, or why it is too long. */
export function worstCaseFindings({ store, promiseSeconds, worstCase, findings }: TargetReport): Finding[] {
  if (promiseSeconds === undefined || isHeld(findings)) return [];
  const result = resultOf(findings);
  if (!worstCase) return result === 'pass' ? [promiseFinding('promise-not-checked', { promiseSeconds })] : [];
  const isSaid =
    worstCase.seconds === null ? result === 'finding' : findings.some(({ rule }) => rule === 'ttl-over-limit');
  const fits = (worstCase.seconds ?? Infinity) <= promiseSeconds;
  return fits || isSaid ? [] : [promiseFinding('promise-at-risk', { store, promiseSeconds, worstCase })];
}

export function withFindings(target: TargetReport, found: readonly Finding[]): TargetReport {
  const findings = underHold(found);
  return { ...target, result: resultOf(findings), findings };
}

/** Without what its enforcer said about its own promise, so that it can be judged by any. */
export function withoutPromiseFindings(target: TargetReport): TargetReport {
  return withFindings(
    target,
    target.findings.filter(({ rule }) => !(rule in PROMISE_RULES)),
  );
}

/** An exempt target neither passes nor fails, but what its enforcer found is still shown. */
export function asExempt(target: TargetReport, exemption: string): TargetReport {
  const findings = target.findings.map((finding) => ({ ...finding, level: 'note' as const }));
  return { ...target, result: 'exempt', exemption, promiseSeconds: undefined, findings };
}

/** The promise that the user gave on the command line, which replaces a deployed one. */
export interface Maximums {
  readonly maxSeconds?: number;
  /** By default `maxSeconds`, so that no store is left out. */
  readonly offlineMaxSeconds?: number;
}

export function maximumFor(store: StoreKind, { maxSeconds, offlineMaxSeconds }: Maximums): number | undefined {
  return store === 'offline' ? (offlineMaxSeconds ?? maxSeconds) : maxSeconds;
}

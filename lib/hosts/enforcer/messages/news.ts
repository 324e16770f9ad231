import type { EnforcerConfig, EnforcerTarget } from '../../../core/enforcer-config';
import type { Finding } from '../../../core/finding';
import { DAY_MS } from '../../../core/time';
import { EXPECTED_UNDER_HOLD } from '../../../reports/held';
import type { Announcement } from '../history';
import type { TargetState } from '../target-files';
import { endOfWait, reminderTime } from '../waiting-period';
import type { Told } from './sent-messages';

/** How long an unchanged finding is not repeated. */
const REPEAT_MS = 7 * DAY_MS;

/** The notice takes the place of these. */
const NOTICE_RULES = ['deletions-start', 'notice-not-sent'];
/** The next run deals with these. If it can't, another rule says so. */
const FOR_INFORMATION = ['target-busy', 'run-stopped', 'count-incomplete'];
/** These tell of something that happened. A run that lacks them doesn't show that anything was fixed. */
const EVENTS = [...FOR_INFORMATION, 'ttl-drift-repaired', 'promise-broken', 'file-damaged'];
/** A run with one of these has not seen everything, so it can't say that a finding has gone. */
const INCOMPLETE = [...FOR_INFORMATION, 'check-failed', 'run-failed', 'run-too-long', 'file-damaged'];

/** The notice of deletions. `isLast` is true if no other will follow before they start. */
export interface Notice {
  readonly announced: Announcement;
  readonly startsAt: number;
  readonly isReminder: boolean;
  readonly isLast: boolean;
  readonly wasHeld?: boolean;
}

/** What a topic has not yet been told about one target. */
export interface TargetNews {
  readonly target: EnforcerTarget;
  readonly notice?: Notice;
  /** A limit whose notice was sent, and that is no longer waiting. */
  readonly endedWait?: { readonly limitSeconds: number; readonly isInForce: boolean };
  /** Present if a legal hold was placed or lifted. `now` has those that apply. */
  readonly holds?: { readonly now: readonly string[]; readonly lifted: readonly string[] };
  /** The new ones, and those that have lasted for another week. */
  readonly findings: readonly Finding[];
  readonly goneRules: readonly string[];
  readonly outcome: NonNullable<TargetState['outcome']>;
  /** What the topic knows once a message with this news was accepted at that time. */
  toldAt(time: number): Told;
}

/** `state` has the outcome of the run that is ending. */
export function newsOf(
  target: EnforcerTarget,
  { history, outcome }: Pick<TargetState, 'history'> & Pick<TargetNews, 'outcome'>,
  told: Told = { findings: {} },
  config: EnforcerConfig,
  now: number,
): TargetNews {
  const open = outcome.findings.filter(({ rule }) => !NOTICE_RULES.includes(rule));
  const findings = open.filter(({ rule }) => isDueAgain(told.findings[rule], now));
  const isComplete = outcome.isScanned === true && open.every(({ rule }) => !INCOMPLETE.includes(rule));
  // Only a scan sees old data, so the runs in between don't show that a writer has stopped sending it.
  const isStillTrue = (rule: string, toldAt: number): boolean =>
    open.some((finding) => finding.rule === rule) || (rule === 'promise-broken' && !isDueAgain(toldAt, now));
  // An event that happens again after a run without it is news again.
  const stillOpen = Object.entries(told.findings).filter(([rule, at]) => !isComplete || isStillTrue(rule, at));
  // What a hold turns into a note has not gone.
  const unsaid = [...EVENTS, ...(history.holds ? EXPECTED_UNDER_HOLD : [])];
  const goneRules = Object.keys(told.findings).filter(
    (rule) => !unsaid.includes(rule) && stillOpen.every(([other]) => other !== rule),
  );

  const { announced, enforced, holds, wasHeld } = history;
  const earlier = told.notice?.announcedAt === announced?.at ? told.notice : undefined;
  const notice = announced && noticeOf(announced, earlier, config, now);
  const ended = !announced && told.notice?.isQuiet === false ? told.notice : undefined;
  return {
    target,
    notice: notice && { ...notice, wasHeld },
    holds: holdNews(holds, told.holds),
    endedWait: ended && { limitSeconds: ended.limitSeconds, isInForce: enforced?.seconds === ended.limitSeconds },
    findings,
    goneRules,
    outcome,
    toldAt: (time) => ({
      findings: Object.fromEntries([...stillOpen, ...findings.map(({ rule }) => [rule, time] as const)]),
      notice: notice ? recordOf(notice, earlier?.at ?? time) : earlier,
      holds,
    }),
  };
}

export function hasNews({ notice, endedWait, holds, findings, goneRules }: TargetNews): boolean {
  return (notice ?? endedWait ?? holds) !== undefined || findings.length + goneRules.length > 0;
}

export function needsPerson({ notice, findings }: TargetNews): boolean {
  const deletes = notice !== undefined && notice.announced.count?.backlog !== 0;
  return deletes || findings.some(isUrgent);
}

export function isUrgent({ rule }: Finding): boolean {
  return !FOR_INFORMATION.includes(rule);
}

/** Whether a finding is sent that was last sent at `toldAt`, or never. */
export function isDueAgain(toldAt: number | undefined, now: number): boolean {
  return toldAt === undefined || now - toldAt >= REPEAT_MS;
}

function holdNews(now: readonly string[] = [], told: readonly string[] = []): TargetNews['holds'] {
  const lifted = told.filter((reference) => !now.includes(reference));
  return lifted.length > 0 || now.length > told.length ? { now, lifted } : undefined;
}

/** One when the wait starts, and if it would delete anything, one more before it ends. */
function noticeOf(
  announced: Announcement,
  earlier: Told['notice'],
  config: EnforcerConfig,
  now: number,
): Notice | undefined {
  const noticedAt = announced.topics ? (announced.noticedAt ?? earlier?.at ?? now) : undefined;
  const startsAt = Number(endOfWait({ ...announced, noticedAt }, config));
  if (!earlier) return { announced, startsAt, isReminder: false, isLast: announced.isQuiet === true };
  const isTime = !earlier.isLast && now >= reminderTime(startsAt, config) && announced.count?.backlog !== 0;
  return isTime ? { announced, startsAt, isReminder: true, isLast: true } : undefined;
}

function recordOf({ announced, isLast }: Notice, at: number): Told['notice'] {
  return {
    announcedAt: announced.at,
    limitSeconds: announced.limit.seconds,
    at,
    isLast,
    isQuiet: announced.isQuiet === true,
  };
}

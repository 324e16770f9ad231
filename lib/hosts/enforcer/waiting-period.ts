import type { EnforcerConfig } from '../../core/enforcer-config';
import type { Finding } from '../../core/finding';
import { reportTime, type StoreFigures, type StoreKind } from '../../core/report';
import { runFinding } from '../../engine/rules';
import { applyLimit, type Announcement, type History, type Limit, type Wait } from './history';

/** When SNS had accepted the notice of a wait for every topic, if it has. */
export type NoticeLookup = (wait: Wait) => Promise<number | undefined>;

export function newWait(now: number, { topics, waitingPeriodSeconds: waitSeconds }: EnforcerConfig): Wait {
  return { at: now, ...(topics && { topics: [...topics], waitSeconds }) };
}

/** An earlier run's wait, with the time of its notice. Undefined if it has to start again. */
export async function goOnWaiting<Earlier extends Wait>(
  wait: Earlier | undefined,
  config: EnforcerConfig,
  findNotice: NoticeLookup,
): Promise<Earlier | undefined> {
  if (!wait || needsNewNotice(wait, config)) return undefined;
  return lacksNotice(wait) ? { ...wait, noticedAt: await findNotice(wait) } : wait;
}

/** The history at the start of a run that may delete. An announced limit applies once its wait is over. */
export async function applyWaitingPeriod(
  earlier: History,
  limit: Limit,
  config: EnforcerConfig,
  now: number,
  findNotice: NoticeLookup,
): Promise<History> {
  const history = applyLimit(earlier, limit);
  const announced = await goOnWaiting(history.announced, config, findNotice);
  const isOver = announced && !announced.isQuiet && now >= (endOfWait(announced, config) ?? Infinity);
  return isOver ? { ...history, enforced: limit, announced: undefined } : { ...history, announced };
}

/** The history once a run has counted all that a waiting limit would delete. The count began at `countedAt`. */
export function applyCount(
  history: History,
  limit: Limit,
  { backlog, unit }: StoreFigures,
  config: EnforcerConfig,
  { countedAt, now }: { countedAt: number; now: number },
): History {
  const { announced } = history;
  const count = { backlog, unit };
  if (announced && !announced.isQuiet) return { ...history, announced: { ...announced, count } };
  const fresh = { ...newWait(now, config), limit, count };
  if (backlog > 0) return { ...history, announced: fresh };
  // Nobody was paged, so only a count after the wait shows that nobody had to be.
  const quiet = announced ?? { ...fresh, isQuiet: true };
  const isOver = config.waitingPeriodSeconds === 0 || countedAt >= Number(endOfWait(quiet, config));
  return isOver ? { ...history, enforced: limit, announced: undefined } : { ...history, announced: quiet };
}

/** No topic may learn of deletions too late, or be given a date that no longer holds. */
function needsNewNotice(announced: Wait, { topics, waitingPeriodSeconds }: EnforcerConfig): boolean {
  // With no topic left, the alarm has to announce the limit again.
  if (!topics) return lacksNotice(announced);
  return (
    topics.some((topic) => !announced.topics?.includes(topic)) || waitingPeriodSeconds < Number(announced.waitSeconds)
  );
}

function lacksNotice({ topics, noticedAt }: Wait): boolean {
  return topics !== undefined && noticedAt === undefined;
}

/** Undefined while the wait has not started. */
export function endOfWait(announced: Wait, { waitingPeriodSeconds }: EnforcerConfig): number | undefined {
  return lacksNotice(announced) ? undefined : (announced.noticedAt ?? announced.at) + waitingPeriodSeconds * 1_000;
}

/** The first run from this time on counts again, and reminds of the deletions. A later one might be too late. */
export function reminderTime(end: number, { intervalSeconds }: EnforcerConfig): number {
  return end - intervalSeconds * 1_500;
}

/** Whether a waiting limit needs a new count, when the last one began at `countedAt`. */
export function isCountDue(
  announced: Announcement | undefined,
  countedAt: number,
  config: EnforcerConfig,
  now: number,
): boolean {
  if (!announced) return true;
  const end = endOfWait(announced, config) ?? Infinity;
  return [reminderTime(end, config), end].some((time) => countedAt < time && time <= now);
}

/** What the report of a run says about a limit that it could not use. `isNew` is true if this run announced it. */
export function waitReport(
  store: StoreKind,
  { seconds: limitSeconds }: Limit,
  { announced, wasHeld }: History,
  isNew: boolean,
  config: EnforcerConfig,
): { finding: Finding; deletionsStartAt?: string } {
  const waiting = { limitSeconds, ...(wasHeld && { wasHeld }) };
  if (!announced) return { finding: runFinding('wait-not-started', waiting) };
  // The notice follows at the end of the run, so for a new announcement this is the earliest time.
  const end = endOfWait(isNew ? { ...announced, topics: undefined } : announced, config);
  if (end === undefined) return { finding: runFinding('notice-not-sent', waiting) };
  const details = { ...waiting, at: reportTime(end), store, ...announced.count };
  const level = announced.count?.backlog === 0 ? 'note' : 'problem';
  return { finding: runFinding('deletions-start', details, level), deletionsStartAt: details.at };
}

import { stackNameOf, targetKey, type EnforcerConfig, type EnforcerTarget } from '../../../core/enforcer-config';
import { missedRunHours, type Run } from '../../../core/enforcer-protocol';
import { reportTime } from '../../../core/report';
import { HOUR_MS } from '../../../core/time';
import { mapConcurrently } from '../../../engine/concurrency';
import { runFinding } from '../../../engine/rules';
import { timeText } from '../../../reports/wording';
import { enforcerOf, runId, type Invocation } from '../run';
import { TargetFiles } from '../target-files';
import { hasNews, needsPerson, newsOf, type TargetNews } from './news';
import type { Draft, TopicRecord } from './sent-messages';
import { blockOf, bodyOf, subjectOf, type Sender } from './text';

/** SNS takes 256 KB, with the attributes. The rest is for the lines around the targets. */
const MAX_NEWS_BYTES = 200_000;
const READ_CONCURRENCY = 8;

type TargetEnd = readonly [target: EnforcerTarget, state: Parameters<typeof newsOf>[1]];

/** The message about the targets that have a limit. */
export async function targetsDraft(invocation: Invocation, run: Run, targetKeys: readonly string[]): Promise<Draft> {
  const { config } = invocation;
  // A deployment may have added or removed targets during the run.
  const targets = config.targets.filter((target) => targetKeys.includes(targetKey(target)));
  const ends = await mapConcurrently(targets, READ_CONCURRENCY, (target) => endOf(invocation, run, target));
  const sender = { ...enforcerOf(run), stack: stackNameOf(config) };
  const present = config.targets.map(targetKey);

  return (before, now) => {
    const all = ends.map(([target, state]) => newsOf(target, state, before.targets[targetKey(target)], config, now));
    const { fitting, leftOut } = fit(all.filter(hasNews), sender);
    const parts = { news: fitting, leftOut: leftOut.length, remarks: remarksOf(before, config, now) };
    const kept = Object.entries(before.targets).filter(([key]) => present.includes(key));
    return {
      message:
        fitting.length + parts.remarks.length > 0
          ? { subject: subjectOf(parts, sender), body: bodyOf(parts, sender), isUrgent: fitting.some(needsPerson) }
          : undefined,
      toldAt: (time) => {
        const told = all
          .filter((news) => !leftOut.includes(news))
          .map((news) => [targetKey(news.target), news.toldAt(time)] as const);
        return { lastRunAt: time, targets: Object.fromEntries([...kept, ...told]) };
      },
    };
  };
}

async function endOf(invocation: Invocation, run: Run, target: EnforcerTarget): Promise<TargetEnd> {
  const { value: state } = await new TargetFiles(invocation, targetKey(target), run).readState();
  const { history = {}, outcome, holder, lastRunId = '' } = { ...state };
  if (outcome && lastRunId >= runId(run)) return [target, { history, outcome }];
  const isBusy = holder !== undefined && runId(holder) !== runId(run);
  const why = isBusy ? runFinding('target-busy', { runId: runId(holder) }) : runFinding('run-failed', {});
  return [target, { history, outcome: { findings: [why], deleted: 0, repaired: 0 } }];
}

/** What needs a person comes first, and among that the notices, because a waiting period starts with its notice. */
function fit(news: readonly TargetNews[], sender: Sender): { fitting: TargetNews[]; leftOut: TargetNews[] } {
  const rank = (one: TargetNews): number => (needsPerson(one) ? Number(!one.notice) : 2);
  const [fitting, leftOut]: [TargetNews[], TargetNews[]] = [[], []];
  let bytes = 0;
  for (const one of news.toSorted((a, b) => rank(a) - rank(b))) {
    bytes += Buffer.byteLength(blockOf(one, sender));
    (bytes <= MAX_NEWS_BYTES ? fitting : leftOut).push(one);
  }
  return { fitting, leftOut };
}

function remarksOf({ lastRunAt, targets }: TopicRecord, config: EnforcerConfig, now: number): string[] {
  if (lastRunAt === undefined) return [];
  const present = new Set(config.targets.map(targetKey));
  const removed = Object.entries(targets)
    .filter(
      ([key, { findings, notice }]) =>
        !present.has(key) && (notice?.isQuiet === false || Object.keys(findings).length > 0),
    )
    .map(
      ([key]) => `${key} is no longer a target. The enforcer deletes nothing there, and no longer checks its findings.`,
    );
  const wasMissed = now - lastRunAt > missedRunHours(config.intervalSeconds) * HOUR_MS;
  const resumed = `The enforcer is running again. Before this run, none had finished since ${timeText(reportTime(lastRunAt))}.`;
  return [...(wasMissed ? [resumed] : []), ...removed];
}

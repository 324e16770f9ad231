import { PublishCommand } from '@aws-sdk/client-sns';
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
import { readSentMessages, writeSentMessages, type TopicRecord } from './sent-messages';
import { blockOf, bodyOf, subjectOf, type Sender } from './text';

/** SNS takes 256 KB, with the attributes. The rest is for the lines around the targets. */
const MAX_NEWS_BYTES = 200_000;
const READ_CONCURRENCY = 8;

type TargetEnd = readonly [target: EnforcerTarget, state: Parameters<typeof newsOf>[1]];

/** Sends each topic one message, if the run has news for it. After a crash, a message can be sent twice. */
export async function sendMessages(invocation: Invocation, run: Run, targetKeys: readonly string[]): Promise<void> {
  const { config, s3 } = invocation;
  if (!config.topics) return;
  // A deployment may have added or removed targets during the run.
  const targets = config.targets.filter((target) => targetKeys.includes(targetKey(target)));
  const ends = await mapConcurrently(targets, READ_CONCURRENCY, (target) => endOf(invocation, run, target));
  const earlier = await readSentMessages(s3, config);
  const records: Record<string, TopicRecord> = {};
  const errors: unknown[] = [];
  // One topic that refuses must not silence the others.
  for (const topic of config.topics) {
    const record = await tell(invocation, run, topic, ends, earlier[topic]).catch((error) => void errors.push(error));
    const kept = record ?? earlier[topic];
    if (kept) records[topic] = kept;
  }
  await writeSentMessages(s3, config, records);
  if (errors.length > 0) throw errors[0];
}

export async function publishMessage(
  { sns, config }: Invocation,
  TopicArn: string,
  { subject: Subject, body: Message, isUrgent }: { subject: string; body: string; isUrgent: boolean },
): Promise<void> {
  const MessageAttributes = {
    severity: { DataType: 'String', StringValue: isUrgent ? 'action-needed' : 'information' },
    stack: { DataType: 'String', StringValue: stackNameOf(config) },
  };
  await sns.send(new PublishCommand({ TopicArn, Subject, Message, MessageAttributes }));
}

async function endOf(invocation: Invocation, run: Run, target: EnforcerTarget): Promise<TargetEnd> {
  const { value: state } = await new TargetFiles(invocation, targetKey(target), run).readState();
  const { history = {}, outcome, holder, lastRunId = '' } = { ...state };
  if (outcome && lastRunId >= runId(run)) return [target, { history, outcome }];
  const isBusy = holder !== undefined && runId(holder) !== runId(run);
  const why = isBusy ? runFinding('target-busy', { runId: runId(holder) }) : runFinding('run-failed', {});
  return [target, { history, outcome: { findings: [why], deleted: 0, repaired: 0 } }];
}

async function tell(
  invocation: Invocation,
  run: Run,
  topic: string,
  ends: readonly TargetEnd[],
  before: TopicRecord | undefined,
): Promise<TopicRecord> {
  const { config, clock } = invocation;
  const sender = { ...enforcerOf(run), stack: stackNameOf(config) };
  const all = ends.map(([target, state]) =>
    newsOf(target, state, before?.targets[targetKey(target)], config, clock.now()),
  );
  const { fitting, leftOut } = fit(all.filter(hasNews), sender);
  const remarks = before ? remarksOf(before, config, clock.now()) : [];
  if (fitting.length + remarks.length > 0) {
    const parts = { news: fitting, leftOut: leftOut.length, remarks };
    const message = { subject: subjectOf(parts, sender), body: bodyOf(parts, sender) };
    await publishMessage(invocation, topic, { ...message, isUrgent: fitting.some(needsPerson) });
  }
  const acceptedAt = clock.now();
  const targets = all
    .filter((news) => !leftOut.includes(news))
    .map((news) => [targetKey(news.target), news.toldAt(acceptedAt)] as const);
  const present = config.targets.map(targetKey);
  const kept = Object.entries(before?.targets ?? {}).filter(([key]) => present.includes(key));
  return { lastRunAt: acceptedAt, targets: Object.fromEntries([...kept, ...targets]) };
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

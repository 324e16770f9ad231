import * as v from 'valibot';
import { stackNameOf } from '../../../core/enforcer-config';
import { STATE_PREFIX, type Run } from '../../../core/enforcer-protocol';
import { commandLine, listSome } from '../../../core/words';
import { linesOf } from '../../../reports/wording';
import { JsonBucket } from '../json-bucket';
import { REPEAT_MS } from '../messages/news';
import { publishMessage } from '../messages/send';
import { subjectLine, toText } from '../messages/text';
import { enforcerOf, runId, type Invocation } from '../run';
import { readOutcome, type ErasureOutcome } from './outcome';
import { RequestFiles } from './request-files';
import { requestFinding } from './rules';

const SENT_KEY = `${STATE_PREFIX}erasure-messages.json`;

/** SNS takes 256 KB. The rest follows after the next run. */
const MAX_FINDINGS = 50;
/** The next run deals with these. */
const FOR_INFORMATION = ['run-stopped'];

/** For each topic, when each open finding was last sent. If it is lost, they are sent again. */
const SENT = v.object({ formatVersion: v.literal(1), topics: v.record(v.string(), v.record(v.string(), v.number())) });

/** Sends each topic one message, if the run has news of erasure requests. */
export async function sendErasureMessages(invocation: Invocation, run: Run, hasTargets: boolean): Promise<void> {
  const { config, s3, clock } = invocation;
  const bucket = new JsonBucket(s3, config.workBucket);
  const { account, region } = enforcerOf(run);
  const outcome = await outcomeOf(invocation, run, hasTargets);
  if (!outcome || !config.topics) return;

  const { findings, completed } = outcome;
  const earlier = (await bucket.read(SENT_KEY, SENT)).value?.topics ?? {};
  const [stack, now] = [stackNameOf(config), clock.now()];
  const topics = { ...earlier };
  const results = await Promise.allSettled(
    config.topics.map(async (topic) => {
      const told = earlier[topic] ?? {};
      const news = findings.filter((one) => now - (told[nameOf(one)] ?? -Infinity) >= REPEAT_MS).slice(0, MAX_FINDINGS);
      const isUrgent = news.some(({ rule }) => !FOR_INFORMATION.includes(rule));
      const reference = news.find((one) => one.reference)?.reference ?? completed[0];
      const lines = [
        ...[`Account ${account}, region ${region}, stack ${stack}`, ''],
        ...news.flatMap((finding) => linesOf(finding, '- ')),
        ...(completed.length > 0 ? [`- Complete: ${listSome(completed, MAX_FINDINGS)}.`] : []),
        '',
        `To see more: ${commandLine('report', ...(reference ? [`--erasure=${reference}`] : []), '--region', region)}`,
      ];
      if (news.length + completed.length > 0) {
        const subject = subjectLine(isUrgent, `erasure requests in ${stack}`);
        await publishMessage(invocation, topic, { subject, body: toText(lines), isUrgent });
      }
      const open = findings.map((one) => [nameOf(one), news.includes(one) ? now : told[nameOf(one)]] as const);
      topics[topic] = Object.fromEntries(open.flatMap(([name, at]) => (at === undefined ? [] : [[name, at]])));
    }),
  );
  await bucket.write(SENT_KEY, { formatVersion: 1, topics });
  const refused = results.find((result) => result.status === 'rejected');
  if (refused) throw refused.reason;
}

/** If no step of this run has worked on the open requests, nothing else would raise the alarm. */
async function outcomeOf(
  invocation: Invocation,
  run: Run,
  hasTargets: boolean,
): Promise<Pick<ErasureOutcome, 'findings' | 'completed'> | undefined> {
  const outcome = await readOutcome(invocation);
  if (hasTargets && outcome && outcome.runId >= runId(run)) return outcome;
  const files = new RequestFiles(invocation);
  if (!hasTargets && (!outcome || (await files.list()).length === 0)) return undefined;
  const finding = hasTargets
    ? requestFinding('erasure-not-run', {})
    : requestFinding('erasure-no-subjects', { uri: files.uri });
  invocation.publish({ Enforcer: enforcerOf(run).name }, { Findings: 1 });
  return { findings: [{ ...finding, about: '' }], completed: [] };
}

function nameOf({ rule, about }: ErasureOutcome['findings'][number]): string {
  return `${rule} ${about}`;
}
